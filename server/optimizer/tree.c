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

typedef struct Search {
    ExprTest test;
    void *argument;
    bool found;
} Search;

static const Expr *search_in(Context *cx, const Expr *expr, void *argument)
{
    (void)cx;
    Search *search = argument;
    search->found = search->found || search->test(expr, search->argument);
    return expr;
}

bool rel_any_expr(Context *cx, const Rel *rel, ExprTest test, void *argument)
{
    Search search = {test, argument, false};
    rel_map_exprs(cx, rel, search_in, &search);
    return search.found;
}

bool tree_any_expr(Context *cx, const Rel *rel, ExprTest test, void *argument)
{
    if (rel_any_expr(cx, rel, test, argument))
        return true;
    for (size_t i = 0; i < rel->input_count; i++)
        if (tree_any_expr(cx, rel->inputs[i], test, argument))
            return true;
    return false;
}

static bool test_can_fail(const Expr *expr, void *unused)
{
    (void)unused;
    return expr_can_fail(expr);
}

bool rel_can_fail(Context *cx, const Rel *rel)
{
    return rel_is_join(rel, JOIN_SINGLE) || rel_any_expr(cx, rel, test_can_fail, NULL);
}

bool tree_can_fail(Context *cx, const Rel *rel)
{
    for (size_t i = 0; i < rel->input_count; i++)
        if (tree_can_fail(cx, rel->inputs[i]))
            return true;
    return rel_can_fail(cx, rel);
}

static bool test_is_volatile(const Expr *expr, void *unused)
{
    (void)unused;
    return expr_is_volatile(expr);
}

bool rel_is_volatile(Context *cx, const Rel *rel)
{
    return rel_any_expr(cx, rel, test_is_volatile, NULL);
}

bool tree_is_volatile(Context *cx, const Rel *rel)
{
    return tree_any_expr(cx, rel, test_is_volatile, NULL);
}

static bool test_reads_any(const Expr *expr, void *columns)
{
    return expr_reads_any(expr, *(const ColumnSet *)columns);
}

bool rel_reads_any(Context *cx, const Rel *rel, ColumnSet columns)
{
    return rel_any_expr(cx, rel, test_reads_any, &columns);
}

bool tree_reads_any(Context *cx, const Rel *rel, ColumnSet columns)
{
    return tree_any_expr(cx, rel, test_reads_any, &columns);
}

static const Expr *add_reads(Context *cx, const Expr *expr, void *columns)
{
    column_set_add_reads(cx, columns, expr);
    return expr;
}

bool rel_add_reads(Context *cx, const Rel *rel, ColumnSet *columns)
{
    return rel_map_exprs(cx, rel, add_reads, columns) != NULL;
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

ColumnList columns_fresh(Context *cx, ColumnList columns)
{
    ColumnList fresh = {0};
    for (size_t i = 0; i < columns.count; i++)
        list_push(cx, &fresh, column_new(cx, columns.items[i].type, columns.items[i].name));
    return fresh;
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

ExprList conjuncts_of(const Expr *const *slot)
{
    const Expr *expr = *slot;
    if (!expr || expr_is_true_constant(expr))
        return (ExprList){0};
    if (expr->kind == EXPR_AND)
        return (ExprList){.items = (const Expr **)expr->operands, .count = expr->operand_count};
    return (ExprList){.items = (const Expr **)slot, .count = 1};
}

void exprs_append(Context *cx, ExprList *list, ExprList more)
{
    for (size_t i = 0; i < more.count; i++)
        list_push(cx, list, more.items[i]);
}

ExprList failing_last(Context *cx, ExprList conjuncts)
{
    if (failed(cx))
        return (ExprList){0};
    size_t first = 0;
    while (first + 1 < conjuncts.count && !expr_can_fail(conjuncts.items[first]))
        first++;
    if (first + 1 >= conjuncts.count)
        return conjuncts;
    ExprList safe = {conjuncts.items, first, 0}, failing = {0};
    for (size_t i = first; i < conjuncts.count; i++)
        list_push(cx, expr_can_fail(conjuncts.items[i]) ? &failing : &safe, conjuncts.items[i]);
    exprs_append(cx, &safe, failing);
    return safe;
}

const Expr *conjunction(Context *cx, ExprList conjuncts)
{
    return failed(cx) ? NULL : expr_and(cx, conjuncts.items, conjuncts.count);
}

const Expr *expr_both(Context *cx, const Expr *first, const Expr *second)
{
    if (!first || !second)
        return NULL;
    if (expr_is_true_constant(first) || expr_is_true_constant(second))
        return expr_is_true_constant(first) ? second : first;
    return expr_and(cx, (const Expr *[]){first, second}, 2);
}

const Rel *rel_filter_all(Context *cx, const Rel *input, ExprList conjuncts)
{
    if (failed(cx))
        return NULL;
    return conjuncts.count ? rel_filter(cx, input, conjunction(cx, conjuncts)) : input;
}

const Rel *values_as_union(Context *cx, const Rel *values)
{
    RelList rows = {0};
    size_t count = values->values.row_count;
    for (size_t i = 0; i < count; i++) {
        ColumnList columns = count == 1 ? values->columns : columns_fresh(cx, values->columns);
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
