#include "optimizer/tree.h"

#include "optimizer/substitute.h"

bool rel_takes_by_position(const Rel *rel, size_t input)
{
    return rel->kind == REL_SET || rel->kind == REL_RECURSIVE || (rel->kind == REL_WITH && input == 0);
}

const Rel *rel_map_inputs(Context *cx, const Rel *rel, RelRewriter rewriter, void *argument)
{
    if (!rel)
        return NULL;
    const Rel *pair[2];
    const Rel **inputs =
        rel->input_count <= COUNT_OF(pair) ? pair : scratch_array(cx, &cx->arena, const Rel *, rel->input_count);
    if (!inputs)
        return NULL;
    for (size_t i = 0; i < rel->input_count; i++) {
        inputs[i] = rewriter(cx, rel->inputs[i], argument);
        if (inputs[i] != rel->inputs[i] && rel_takes_by_position(rel, i))
            inputs[i] = rel_select(cx, inputs[i], rel->inputs[i]->columns);
        if (!inputs[i])
            return NULL;
    }
    return rel_with_inputs(cx, rel, inputs);
}

const Rel *rel_with_input(Context *cx, const Rel *rel, const Rel *input)
{
    return rel_with_inputs(cx, rel, &input);
}

const Rel *join_rebuilt(Context *cx, const Rel *join, JoinKind kind, const Rel *left, const Rel *right,
                        const Expr *condition)
{
    if (kind != JOIN_MARK)
        return rel_join(cx, kind, left, right, condition);
    return rel_mark_join(cx, left, right, condition, join->join.mark_test,
                         join->columns.items[join->columns.count - 1]);
}

static bool columns_are_same(ColumnList a, ColumnList b)
{
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++) {
        const char *first = a.items[i].name, *second = b.items[i].name;
        if (a.items[i].id != b.items[i].id || (first != second && (!first || !second || strcmp(first, second) != 0)))
            return false;
    }
    return true;
}

const Rel *rel_select(Context *cx, const Rel *input, ColumnList columns)
{
    if (!input || columns_are_same(input->columns, columns))
        return input;
    if (rel_is_empty(input))
        return rel_empty(cx, columns);
    if (input->kind != REL_PROJECT)
        return rel_rename(cx, input, columns, columns);
    ExprList exprs = {0};
    for (size_t i = 0; i < columns.count; i++)
        list_push(cx, &exprs, input->exprs[column_find(input->columns, columns.items[i].id)]);
    return rel_project(cx, input->inputs[0], columns, exprs.items);
}

const Rel *rel_rename(Context *cx, const Rel *input, ColumnList from, ColumnList to)
{
    ExprList exprs = column_exprs(cx, from);
    for (size_t i = 0; i < exprs.count; i++)
        exprs.items[i] = expr_in_place_of(cx, exprs.items[i], to.items[i].type);
    return rel_project(cx, input, to, exprs.items);
}

const Rel *rel_extend(Context *cx, const Rel *input, const Expr *expr, Column *column)
{
    if (!input || !expr)
        return NULL;
    *column = column_new(cx, expr->type, NULL);
    Projection projection = {0};
    projection_pass(cx, &projection, input->columns);
    projection_add(cx, &projection, *column, expr);
    return projection_finish(cx, &projection, input);
}

const Rel *rel_number_rows(Context *cx, const Rel *input, ExprList partition, SortKeyList order, Column *number)
{
    static const WindowCall row_number = {
        .function = WINDOW_ROW_NUMBER,
        .frame = {.unit = FRAME_ROWS, .start = {BOUND_UNBOUNDED}, .end = {BOUND_CURRENT_ROW}},
    };
    *number = column_new(cx, type_with_nullable(type_of(TYPE_BIGINT), false), NULL);
    return rel_window(cx, input, &(RelWindow){partition, order, &row_number, 1}, (ColumnList){number, 1});
}

const Rel *rel_distinct(Context *cx, const Rel *input, ColumnList columns)
{
    return rel_aggregate(cx, input, &(RelAggregate){.keys = column_exprs(cx, columns)}, columns);
}

const Rel *rel_empty(Context *cx, ColumnList columns)
{
    return rel_values(cx, columns, NULL, 0);
}

void projection_add(Context *cx, Projection *projection, Column column, const Expr *expr)
{
    column.type.nullable |= expr && expr->type.nullable;
    list_push(cx, &projection->columns, column);
    list_push(cx, &projection->exprs, expr);
}

void projection_pass(Context *cx, Projection *projection, ColumnList columns)
{
    for (size_t i = 0; i < columns.count; i++)
        projection_add(cx, projection, columns.items[i], column_expr(cx, columns.items[i]));
}

const Rel *projection_finish(Context *cx, const Projection *projection, const Rel *input)
{
    return rel_project(cx, input, projection->columns, projection->exprs.items);
}

const uint32_t *all_positions(Context *cx, size_t count)
{
    uint32_t *positions = scratch_array(cx, &cx->arena, uint32_t, count);
    for (uint32_t i = 0; positions && i < count; i++)
        positions[i] = i;
    return positions;
}

ColumnList columns_joined(Context *cx, ColumnList first, ColumnList second)
{
    first.capacity = 0;
    for (size_t i = 0; i < second.count; i++)
        list_push(cx, &first, second.items[i]);
    return first;
}

const Expr *columns_match(Context *cx, ColumnList left, ColumnList right)
{
    ExprList terms = {0};
    for (size_t i = 0; i < left.count && !failed(cx); i++) {
        Column a = left.items[i], b = right.items[i];
        Comparison comparison = a.type.nullable && b.type.nullable ? COMPARE_NOT_DISTINCT : COMPARE_EQUAL;
        list_push(cx, &terms, expr_compare(cx, comparison, column_expr(cx, a), column_expr(cx, b)));
    }
    return conjunction(cx, terms);
}

const Rel *values_as_union(Context *cx, const Rel *values)
{
    RelList rows = {0};
    size_t count = values->values.row_count;
    for (size_t i = 0; i < count; i++) {
        ColumnList columns = count == 1 ? values->columns : columns_like(cx, values->columns);
        const Rel *unit = rel_values(cx, (ColumnList){0}, NULL, 1);
        list_push(cx, &rows, rel_project(cx, unit, columns, values->values.cells + i * columns.count));
    }
    if (failed(cx))
        return NULL;
    return count == 1 ? rows.items[0] : rel_set(cx, SET_UNION, true, rows, values->columns);
}

const Rel *join_unmatched(Context *cx, const Rel *join, const Rel *preserved)
{
    Projection projection = {0};
    ColumnSet own = column_set_of(cx, preserved->columns);
    for (size_t i = 0; i < join->columns.count; i++) {
        Column column = join->columns.items[i];
        if (column_set_has(own, column.id))
            projection_add(cx, &projection, column, column_expr(cx, column));
        else if (join->join.kind == JOIN_MARK)
            projection_add(cx, &projection, column, expr_boolean(cx, false));
        else
            projection_add(cx, &projection, column, expr_null(cx, column.type));
    }
    return projection_finish(cx, &projection, preserved);
}

TopRows top_rows_of(Context *cx, const Rel *limit)
{
    const Rel *input = limit->inputs[0];
    TopRows top = input->kind == REL_SORT ? (TopRows){input, input->inputs[0], 0} : (TopRows){NULL, input, 0};
    if (__builtin_add_overflow(limit->limit.offset, limit->limit.count, &top.count) ||
        (top.sort && rel_is_volatile(cx, top.sort)))
        top.count = NO_LIMIT;
    return top;
}

const Rel *top_rows_over(Context *cx, const Rel *limit, const Rel *source)
{
    const Rel *input = limit->inputs[0];
    return rel_with_input(cx, limit, input->kind == REL_SORT ? rel_with_input(cx, input, source) : source);
}
