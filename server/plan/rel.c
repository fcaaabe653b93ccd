#include "plan/rel.h"

Column column_new(Context *cx, Type type, const char *name)
{
    return (Column){context_new_id(cx), type, name};
}

const Expr *column_expr(Context *cx, Column column)
{
    return expr_column(cx, column.id, column.type);
}

ExprList column_exprs(Context *cx, ColumnList columns)
{
    const Expr **exprs = scratch_array(cx, &cx->arena, const Expr *, columns.count);
    if (!exprs)
        return (ExprList){0};
    for (size_t i = 0; i < columns.count; i++)
        exprs[i] = column_expr(cx, columns.items[i]);
    return (ExprList){.items = exprs, .count = failed(cx) ? 0 : columns.count};
}

ColumnList columns_like(Context *cx, ColumnList columns)
{
    ColumnList copies = {0};
    for (size_t i = 0; i < columns.count; i++)
        list_push(cx, &copies, column_new(cx, columns.items[i].type, columns.items[i].name));
    return copies;
}

ColumnList columns_for(Context *cx, ExprList exprs)
{
    ColumnList columns = {0};
    for (size_t i = 0; i < exprs.count && !failed(cx); i++)
        list_push(cx, &columns, column_new(cx, exprs.items[i]->type, NULL));
    return columns;
}

ptrdiff_t column_find(ColumnList columns, ColumnId id)
{
    for (size_t i = 0; i < columns.count; i++)
        if (columns.items[i].id == id)
            return (ptrdiff_t)i;
    return -1;
}

bool expr_contains(const Expr *expr, ExprKind kind)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (expr_contains(expr->operands[i], kind))
            return true;
    return expr->kind == kind;
}

/* With no spare capacity, whoever pushes to a node's list gets a copy. */
static ColumnList frozen(ColumnList columns)
{
    return (ColumnList){.items = columns.items, .count = columns.count};
}

static ColumnList concatenate(Context *cx, ColumnList first, ColumnList second)
{
    Column *items = scratch_array(cx, &cx->arena, Column, first.count + second.count);
    if (!items)
        return (ColumnList){0};
    for (size_t i = 0; i < first.count; i++)
        items[i] = first.items[i];
    for (size_t i = 0; i < second.count; i++)
        items[first.count + i] = second.items[i];
    return (ColumnList){.items = items, .count = first.count + second.count};
}

static ColumnList last_columns(ColumnList columns, size_t count)
{
    return (ColumnList){.items = count ? columns.items + columns.count - count : NULL, .count = count};
}

static ColumnList join_columns(Context *cx, const Rel *join)
{
    JoinKind kind = join->join.kind;
    ColumnList left = join->inputs[0]->columns, right = join->inputs[1]->columns;
    if (kind == JOIN_SEMI || kind == JOIN_ANTI)
        return left;
    if (kind == JOIN_RIGHT_SEMI || kind == JOIN_RIGHT_ANTI)
        return right;
    if (kind == JOIN_MARK)
        return concatenate(cx, left, last_columns(join->columns, 1));
    ColumnList columns = concatenate(cx, left, right);
    bool pads_left = kind == JOIN_RIGHT || kind == JOIN_FULL, pads_right = kind != JOIN_INNER && kind != JOIN_RIGHT;
    for (size_t i = 0; i < columns.count; i++)
        columns.items[i].type.nullable |= i < left.count ? pads_left : pads_right;
    return columns;
}

/* `rel` has its inputs, and its columns end with those that it defines. */
static ColumnList output_columns(Context *cx, const Rel *rel)
{
    switch (rel->kind) {
    case REL_FILTER:
    case REL_SORT:
    case REL_LIMIT:
        return rel->inputs[0]->columns;
    case REL_WITH:
        return rel->inputs[1]->columns;
    case REL_JOIN:
        return join_columns(cx, rel);
    case REL_WINDOW:
        return concatenate(cx, rel->inputs[0]->columns, last_columns(rel->columns, rel->window.call_count));
    default:
        return frozen(rel->columns);
    }
}

static const Rel *make(Context *cx, const Rel *node, const Rel *const *inputs, size_t input_count)
{
    for (size_t i = 0; i < input_count; i++)
        if (!inputs[i])
            return NULL;
    if (failed(cx))
        return NULL;
    Rel *rel = arena_copy(cx, node, 1, sizeof *node);
    if (!rel)
        return NULL;
    rel->inputs = input_count ? arena_copy(cx, inputs, input_count, sizeof(const Rel *)) : NULL;
    rel->input_count = input_count;
    if (failed(cx))
        return NULL;
    rel->columns = output_columns(cx, rel);
    return failed(cx) ? NULL : rel;
}

const Rel *rel_scan(Context *cx, const RelScan *scan)
{
    size_t count = scan->spec.output_count;
    Column *columns = scratch_array(cx, &cx->arena, Column, count);
    if (!columns)
        return NULL;
    for (size_t i = 0; i < count; i++)
        columns[i] = (Column){scan->spec.columns[i].id, scan->spec.columns[i].type, scan->column_names[i]};
    return make(cx, &(Rel){.kind = REL_SCAN, .columns = {columns, count}, .scan = *scan}, NULL, 0);
}

const Rel *rel_remote(Context *cx, const Source *source, const Rel *plan)
{
    return plan ? make(cx, &(Rel){.kind = REL_REMOTE, .columns = plan->columns, .remote = {source, plan}}, NULL, 0)
                : NULL;
}

const Rel *rel_values(Context *cx, ColumnList columns, const Expr *const *cells, size_t row_count)
{
    return make(cx, &(Rel){.kind = REL_VALUES, .columns = columns, .values = {cells, row_count}}, NULL, 0);
}

const Rel *rel_filter(Context *cx, const Rel *input, const Expr *condition)
{
    if (!condition)
        return NULL;
    if (expr_is_true_constant(condition))
        return input;
    return make(cx, &(Rel){.kind = REL_FILTER, .condition = condition}, &input, 1);
}

const Rel *rel_project(Context *cx, const Rel *input, ColumnList columns, const Expr *const *exprs)
{
    if (failed(cx))
        return NULL;
    const Expr *const *kept = columns.count ? arena_copy(cx, exprs, columns.count, sizeof(const Expr *)) : NULL;
    return make(cx, &(Rel){.kind = REL_PROJECT, .columns = columns, .exprs = kept}, &input, 1);
}

static const Rel *make_join(Context *cx, RelJoin join, const Rel *left, const Rel *right, ColumnList mark)
{
    if (!join.condition)
        return NULL;
    return make(cx, &(Rel){.kind = REL_JOIN, .columns = mark, .join = join}, (const Rel *[]){left, right}, 2);
}

const Rel *rel_join(Context *cx, JoinKind kind, const Rel *left, const Rel *right, const Expr *condition)
{
    return make_join(cx, (RelJoin){.kind = kind, .condition = condition}, left, right, (ColumnList){0});
}

const Rel *rel_lateral_join(Context *cx, JoinKind kind, const Rel *left, const Rel *right, const Expr *condition)
{
    RelJoin join = {.kind = kind, .condition = condition, .is_lateral = true};
    return make_join(cx, join, left, right, (ColumnList){0});
}

const Rel *rel_mark_join(Context *cx, const Rel *left, const Rel *right, const Expr *condition, const Expr *test,
                         Column mark)
{
    RelJoin join = {.kind = JOIN_MARK, .condition = condition, .mark_test = test};
    return make_join(cx, join, left, right, (ColumnList){.items = &mark, .count = 1});
}

const Rel *rel_aggregate(Context *cx, const Rel *input, const RelAggregate *aggregate, ColumnList columns)
{
    return make(cx, &(Rel){.kind = REL_AGGREGATE, .columns = columns, .aggregate = *aggregate}, &input, 1);
}

const Rel *rel_window(Context *cx, const Rel *input, const RelWindow *window, ColumnList results)
{
    return make(cx, &(Rel){.kind = REL_WINDOW, .columns = results, .window = *window}, &input, 1);
}

const Rel *rel_sort(Context *cx, const Rel *input, SortKeyList order)
{
    return make(cx, &(Rel){.kind = REL_SORT, .order = order}, &input, 1);
}

const Rel *rel_limit(Context *cx, const Rel *input, uint64_t offset, uint64_t count)
{
    return make(cx, &(Rel){.kind = REL_LIMIT, .limit = {offset, count}}, &input, 1);
}

const Rel *rel_set(Context *cx, SetKind kind, bool all, RelList inputs, ColumnList columns)
{
    return make(cx, &(Rel){.kind = REL_SET, .columns = columns, .set = {kind, all}}, inputs.items, inputs.count);
}

const Rel *rel_with(Context *cx, uint32_t buffer, const Rel *definition, const Rel *body)
{
    return make(cx, &(Rel){.kind = REL_WITH, .buffer.id = buffer}, (const Rel *[]){definition, body}, 2);
}

const Rel *rel_recursive(Context *cx, uint32_t buffer, bool all, const Rel *seed, const Rel *step, ColumnList columns)
{
    Rel node = {.kind = REL_RECURSIVE, .columns = columns, .buffer = {.id = buffer, .all = all}};
    return make(cx, &node, (const Rel *[]){seed, step}, 2);
}

const Rel *rel_buffer_scan(Context *cx, uint32_t buffer, ColumnList columns, const uint32_t *positions)
{
    Rel node = {.kind = REL_BUFFER_SCAN, .columns = columns, .buffer = {.id = buffer, .positions = positions}};
    return make(cx, &node, NULL, 0);
}

const Rel *rel_with_inputs(Context *cx, const Rel *rel, const Rel *const *inputs)
{
    if (!rel)
        return NULL;
    for (size_t i = 0; i < rel->input_count; i++)
        if (inputs[i] != rel->inputs[i])
            return make(cx, rel, inputs, rel->input_count);
    return rel;
}

const char *set_kind_name(SetKind kind)
{
    static const char *const names[] = {"UNION", "INTERSECT", "EXCEPT"};
    return names[kind];
}

const char *window_function_name(WindowFunction function)
{
    static const char *const names[] = {
        [WINDOW_ROW_NUMBER] = "ROW_NUMBER",
        [WINDOW_RANK] = "RANK",
        [WINDOW_DENSE_RANK] = "DENSE_RANK",
        [WINDOW_NTILE] = "NTILE",
        [WINDOW_PERCENT_RANK] = "PERCENT_RANK",
        [WINDOW_CUME_DIST] = "CUME_DIST",
        [WINDOW_LAG] = "LAG",
        [WINDOW_LEAD] = "LEAD",
        [WINDOW_FIRST_VALUE] = "FIRST_VALUE",
        [WINDOW_LAST_VALUE] = "LAST_VALUE",
        [WINDOW_NTH_VALUE] = "NTH_VALUE",
    };
    return names[function];
}
