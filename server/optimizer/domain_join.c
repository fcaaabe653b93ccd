#include "optimizer/domain_join.h"

#include "optimizer/substitute.h"
#include "optimizer/tree.h"

enum {
    MAX_KEYS_WITH_SETS = 64
};

/* A buffer whose rows now end with the domain's values. */
typedef struct WideBuffer {
    uint32_t id, width; /* the width that it had */
} WideBuffer;

typedef struct Pushing {
    const OuterDomain *domain;
    ColumnSet outer;
    LIST(WideBuffer) buffers;
} Pushing;

/* A plan, and the columns of it that hold the domain's value. */
typedef struct DomainPlan {
    const Rel *rel;
    ColumnList values;
} DomainPlan;

static DomainPlan push(Context *cx, const Rel *rel, Pushing *pushing);

const Expr *aggregate_or_empty(Context *cx, const AggregateCall *call, Column result)
{
    const Aggregate *aggregate = call->aggregate;
    const Expr *column = expr_column(cx, result.id, type_with_nullable(result.type, true));
    if (!aggregate->function->never_null)
        return column;
    States states = {arena_array(cx, char, aggregate->state_size), aggregate->state_size};
    Vector value;
    if (!states.base || !vector_new(cx, &cx->arena, physical_of(aggregate->type), 1, true, &value) ||
        !aggregate->function->finish(&(AggregateRun){cx, aggregate, &cx->arena}, states, 1, &value))
        return NULL;
    const Expr *empty = expr_constant(cx, aggregate->type, vector_get(&value, 0));
    return expr_coalesce(cx, (const Expr *[]){column, empty}, 2);
}

static const WideBuffer *find_wide_buffer(const Pushing *pushing, uint32_t id)
{
    for (size_t i = 0; i < pushing->buffers.count; i++)
        if (pushing->buffers.items[i].id == id)
            return &pushing->buffers.items[i];
    return NULL;
}

static bool needs_domain(Context *cx, const Rel *rel, const Pushing *pushing)
{
    if (rel->kind == REL_BUFFER_SCAN)
        return find_wide_buffer(pushing, rel->buffer.id) != NULL;
    if (rel_reads_any(cx, rel, pushing->outer) || (pushing->domain->is_guarded && rel_can_fail(cx, rel)))
        return true;
    for (size_t i = 0; i < rel->input_count; i++)
        if (needs_domain(cx, rel->inputs[i], pushing))
            return true;
    return false;
}

static DomainPlan read_domain(Context *cx, const OuterDomain *domain)
{
    ColumnList values = columns_like(cx, domain->columns);
    const Rel *rows = rel_buffer_scan(cx, domain->buffer, values, domain->positions);
    if (rows && domain->is_guarded)
        rows = rel_filter(cx, rows, column_expr(cx, values.items[values.count - 1]));
    return (DomainPlan){rel_distinct(cx, rows, values), values};
}

static DomainPlan cross_with_domain(Context *cx, const Rel *rel, const Pushing *pushing)
{
    DomainPlan domain = read_domain(cx, pushing->domain);
    return (DomainPlan){rel_join(cx, JOIN_INNER, rel, domain.rel, expr_boolean(cx, true)), domain.values};
}

/* The node, reading these columns in place of the outer ones. */
static const Rel *reading(Context *cx, const Rel *rel, ColumnList values, const Pushing *pushing)
{
    return failed(cx) ? NULL : rel_substitute(cx, rel, substitution_of_columns(cx, pushing->domain->columns, values));
}

/* The original's columns by position, then the values. */
static const Rel *positional(Context *cx, const Rel *original, DomainPlan plan)
{
    return rel_select(cx, plan.rel, columns_joined(cx, original->columns, plan.values));
}

static DomainPlan over_project(Context *cx, const Rel *project, DomainPlan input)
{
    Projection projection = {project->columns, {(const Expr **)project->exprs, project->columns.count}};
    projection_pass(cx, &projection, input.values);
    return (DomainPlan){projection_finish(cx, &projection, input.rel), input.values};
}

/* A row for each value of the domain and, with grouping sets, each empty set, whose number is then the last column. */
static DomainPlan rows_due(Context *cx, const RelAggregate *aggregate, const OuterDomain *domain)
{
    DomainPlan due = read_domain(cx, domain);
    if (!aggregate->sets)
        return due;
    ExprList numbers = {0};
    ColumnList column = {0};
    for (size_t i = 0; i < aggregate->set_count; i++)
        if (aggregate->sets[i] == 0)
            list_push(cx, &numbers, expr_bigint(cx, (int64_t)i));
    list_push(cx, &column, column_new(cx, type_with_nullable(type_of(TYPE_BIGINT), false), NULL));
    const Rel *sets = rel_values(cx, column, numbers.items, numbers.count);
    return (DomainPlan){rel_join(cx, JOIN_INNER, due.rel, sets, expr_boolean(cx, true)),
                        columns_joined(cx, due.values, column)};
}

static const Expr *either_side(Context *cx, Column first, Column second)
{
    first.type.nullable = second.type.nullable = true;
    return expr_coalesce(cx, (const Expr *[]){column_expr(cx, first), column_expr(cx, second)}, 2);
}

/* An empty grouping set has a row for every value, even one without input. `grouped` has the values, then a column
 * for each of the original's. */
static DomainPlan add_empty_groups(Context *cx, const Rel *original, DomainPlan grouped, const OuterDomain *domain)
{
    const RelAggregate *aggregate = &original->aggregate;
    DomainPlan due = rows_due(cx, aggregate, domain);
    if (failed(cx))
        return (DomainPlan){0};
    size_t width = domain->columns.count, count = original->columns.count;
    Column *own = grouped.rel->columns.items + width;
    ColumnList identity = columns_joined(cx, grouped.values, (ColumnList){own + count - 1, aggregate->sets != NULL});
    const Rel *join = rel_join(cx, aggregate->sets ? JOIN_FULL : JOIN_LEFT, due.rel, grouped.rel,
                               columns_match(cx, due.values, identity));
    Projection projection = {0};
    for (size_t i = 0; i < count; i++) {
        const Expr *expr;
        if (i < aggregate->keys.count)
            expr = column_expr(cx, own[i]);
        else if (i < aggregate->keys.count + aggregate->call_count)
            expr = aggregate_or_empty(cx, &aggregate->calls[i - aggregate->keys.count], own[i]);
        else
            expr = either_side(cx, own[i], due.values.items[width]);
        projection_add(cx, &projection, original->columns.items[i], expr);
    }
    for (size_t i = 0; i < width; i++) {
        Column value = due.values.items[i];
        if (aggregate->sets)
            projection_add(cx, &projection, column_new(cx, value.type, value.name),
                           either_side(cx, value, grouped.values.items[i]));
        else
            projection_add(cx, &projection, value, column_expr(cx, value));
    }
    const Rel *rel = projection_finish(cx, &projection, join);
    return rel ? (DomainPlan){rel, {rel->columns.items + count, width}} : (DomainPlan){0};
}

static DomainPlan over_aggregate(Context *cx, const Rel *rel, DomainPlan input, const OuterDomain *domain)
{
    RelAggregate aggregate = rel->aggregate;
    size_t width = input.values.count;
    if (aggregate.sets && aggregate.keys.count + width > MAX_KEYS_WITH_SETS)
        return (DomainPlan){fail(cx, SQLSTATE_LIMIT_EXCEEDED,
                                 "grouping sets in a sub-query have more than %d keys and "
                                 "outer columns",
                                 MAX_KEYS_WITH_SETS),
                            {0}};
    aggregate.keys = column_exprs(cx, input.values);
    exprs_append(cx, &aggregate.keys, rel->aggregate.keys);
    bool has_empty_set = rel_is_total(rel);
    ColumnList values = input.values;
    if (aggregate.sets) {
        LIST(uint64_t) sets = {0};
        for (size_t i = 0; i < aggregate.set_count; i++) {
            has_empty_set |= aggregate.sets[i] == 0;
            list_push(cx, &sets, (aggregate.sets[i] << (width - 1) << 1) | (UINT64_MAX >> (64 - width)));
        }
        aggregate.sets = sets.items;
        values = columns_like(cx, values);
    }
    ColumnList own = has_empty_set ? columns_like(cx, rel->columns) : rel->columns;
    DomainPlan grouped = {rel_aggregate(cx, input.rel, &aggregate, columns_joined(cx, values, own)), values};
    return has_empty_set ? add_empty_groups(cx, rel, grouped, domain) : grouped;
}

static DomainPlan over_window(Context *cx, const Rel *rel, DomainPlan input)
{
    RelWindow window = rel->window;
    window.partition = column_exprs(cx, input.values);
    exprs_append(cx, &window.partition, rel->window.partition);
    ColumnList results = {rel->columns.items + rel->columns.count - window.call_count, window.call_count};
    return (DomainPlan){rel_window(cx, input.rel, &window, results), input.values};
}

/* The limit holds for each value: rows are numbered within it, in the order of a sort below. */
static DomainPlan over_limit(Context *cx, RelLimit limit, DomainPlan input)
{
    bool is_sorted = input.rel->kind == REL_SORT;
    Column number;
    const Rel *numbered =
        rel_number_rows(cx, is_sorted ? input.rel->inputs[0] : input.rel, column_exprs(cx, input.values),
                        is_sorted ? input.rel->order : (SortKeyList){0}, &number);
    int64_t skipped = (int64_t)MIN(limit.offset, (uint64_t)INT64_MAX);
    int64_t last = skipped + (int64_t)MIN(limit.count, (uint64_t)(INT64_MAX - skipped));
    const Expr *row = column_expr(cx, number);
    const Expr *kept = expr_compare(cx, COMPARE_LESS_EQUAL, row, expr_bigint(cx, last));
    if (skipped)
        kept = expr_both(cx, expr_compare(cx, COMPARE_GREATER, row, expr_bigint(cx, skipped)), kept);
    return (DomainPlan){rel_filter(cx, numbered, kept), input.values};
}

static DomainPlan push_into_unary(Context *cx, const Rel *rel, Pushing *pushing)
{
    DomainPlan input = push(cx, rel->inputs[0], pushing);
    if (!(rel = reading(cx, rel, input.values, pushing)))
        return (DomainPlan){0};
    switch (rel->kind) {
    case REL_PROJECT:
        return over_project(cx, rel, input);
    case REL_AGGREGATE:
        return over_aggregate(cx, rel, input, pushing->domain);
    case REL_WINDOW:
        return over_window(cx, rel, input);
    case REL_LIMIT:
        return over_limit(cx, rel->limit, input);
    default:
        return (DomainPlan){rel_with_input(cx, rel, input.rel), input.values};
    }
}

static DomainPlan merge_values(Context *cx, const Rel *full_join, ColumnList left, ColumnList right)
{
    if (!full_join)
        return (DomainPlan){0};
    Projection projection = {0};
    projection_pass(cx, &projection, full_join->columns);
    for (size_t i = 0; i < left.count; i++)
        projection_add(cx, &projection, column_new(cx, left.items[i].type, left.items[i].name),
                       either_side(cx, left.items[i], right.items[i]));
    const Rel *rel = projection_finish(cx, &projection, full_join);
    return rel ? (DomainPlan){rel, {rel->columns.items + full_join->columns.count, left.count}} : (DomainPlan){0};
}

/* A side that the join preserves needs the domain even if it does not read it. */
static DomainPlan push_into_join(Context *cx, const Rel *join, Pushing *pushing)
{
    JoinKind kind = join->join.kind;
    DomainPlan left = {join->inputs[0], {0}}, right = {join->inputs[1], {0}};
    if (kind == JOIN_FULL || needs_domain(cx, right.rel, pushing))
        right = push(cx, right.rel, pushing);
    if (kind != JOIN_INNER || right.values.count == 0 || needs_domain(cx, left.rel, pushing))
        left = push(cx, left.rel, pushing);
    ColumnList values = left.values.count ? left.values : right.values;
    if (!(join = reading(cx, join, values, pushing)))
        return (DomainPlan){0};
    const Expr *condition = join->join.condition;
    if (left.values.count && right.values.count)
        condition = expr_both(cx, columns_match(cx, left.values, right.values), condition);
    join = join_rebuilt(cx, join, kind, left.rel, right.rel, condition);
    return kind == JOIN_FULL ? merge_values(cx, join, left.values, right.values) : (DomainPlan){join, values};
}

static DomainPlan push_into_union(Context *cx, const Rel *set, Pushing *pushing)
{
    RelList inputs = {0};
    for (size_t i = 0; i < set->input_count && !failed(cx); i++) {
        const Rel *input = positional(cx, set->inputs[i], push(cx, set->inputs[i], pushing));
        list_push(cx, &inputs, input);
    }
    ColumnList values = columns_like(cx, pushing->domain->columns);
    return (DomainPlan){rel_set(cx, SET_UNION, true, inputs, columns_joined(cx, set->columns, values)), values};
}

static const Rel *widen_buffer(Context *cx, const Rel *owner, Pushing *pushing)
{
    const Rel *source = owner->inputs[0];
    const Rel *wide = positional(cx, source, push(cx, source, pushing));
    list_push(cx, &pushing->buffers, (WideBuffer){owner->buffer.id, (uint32_t)source->columns.count});
    return wide;
}

static DomainPlan push_into_with(Context *cx, const Rel *with, Pushing *pushing)
{
    const Rel *definition = with->inputs[0];
    if (needs_domain(cx, definition, pushing))
        definition = widen_buffer(cx, with, pushing);
    DomainPlan body = push(cx, with->inputs[1], pushing);
    return (DomainPlan){rel_with(cx, with->buffer.id, definition, body.rel), body.values};
}

static DomainPlan push_into_recursion(Context *cx, const Rel *rel, Pushing *pushing)
{
    const Rel *seed = widen_buffer(cx, rel, pushing);
    const Rel *step = positional(cx, rel->inputs[1], push(cx, rel->inputs[1], pushing));
    ColumnList values = columns_like(cx, pushing->domain->columns);
    ColumnList columns = columns_joined(cx, rel->columns, values);
    return (DomainPlan){rel_recursive(cx, rel->buffer.id, rel->buffer.all, seed, step, columns), values};
}

static DomainPlan read_wide_buffer(Context *cx, const Rel *scan, const Pushing *pushing)
{
    ColumnList values = columns_like(cx, pushing->domain->columns);
    LIST(uint32_t) positions = {(uint32_t *)scan->buffer.positions, scan->columns.count, 0};
    for (uint32_t i = 0; i < values.count; i++)
        list_push(cx, &positions, find_wide_buffer(pushing, scan->buffer.id)->width + i);
    ColumnList columns = columns_joined(cx, scan->columns, values);
    return (DomainPlan){rel_buffer_scan(cx, scan->buffer.id, columns, positions.items), values};
}

static DomainPlan push(Context *cx, const Rel *rel, Pushing *pushing)
{
    if (failed(cx))
        return (DomainPlan){0};
    if (rel->kind == REL_SCAN || !needs_domain(cx, rel, pushing))
        return cross_with_domain(cx, rel, pushing);
    switch (rel->kind) {
    case REL_VALUES:
        return push(cx, values_as_union(cx, rel), pushing);
    case REL_JOIN:
        return push_into_join(cx, rel, pushing);
    case REL_SET:
        return push_into_union(cx, rel, pushing);
    case REL_WITH:
        return push_into_with(cx, rel, pushing);
    case REL_RECURSIVE:
        return push_into_recursion(cx, rel, pushing);
    case REL_BUFFER_SCAN:
        return read_wide_buffer(cx, rel, pushing);
    default:
        return push_into_unary(cx, rel, pushing);
    }
}

const Rel *query_over_domain(Context *cx, const Rel *query, const OuterDomain *domain, ColumnList *values)
{
    Pushing pushing = {.domain = domain, .outer = column_set_of(cx, domain->columns)};
    DomainPlan plan = push(cx, query, &pushing);
    *values = plan.values;
    return failed(cx) ? NULL : plan.rel;
}
