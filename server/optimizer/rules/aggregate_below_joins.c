/* Aggregate(Join(x, y)) => Aggregate(Join(Aggregate(x), y)): x is first grouped by the columns that the joins and the
 * keys read of it, and the partial results are rolled up above. A row that a join repeats is then counted as often.
 *   (1) Every call can be split, reads only x, and cannot fail, since it now sees rows that join nothing.
 *   (2) If x is padded, every call skips the padded rows: COUNT(*) does not.
 *   (3) x has a key to group by, or an empty x would yield a row.
 *   (4) It is clearly cheaper. */
#include "optimizer/rules/aggregate_below_joins.h"

#include "expr/split.h"
#include "optimizer/join_order.h"
#include "optimizer/null_rejection.h"
#include "optimizer/tree.h"

#define LEAST_ROWS 1000.0 /* below this a second search costs more than it can save */
#define MOST_GROUPS_PER_ROW 0.5
#define MOST_RELATIVE_COST 0.8

typedef struct Stages {
    LIST(AggregateCall) partials, rollups;
    ColumnList partial_columns, rollup_columns;
    Projection finish;
} Stages;

static bool can_run_on(const Expr *expr, const Relation *relation)
{
    return !expr || (expr_reads_only(expr, relation->columns) && expr_is_movable(expr));
}

static bool call_fits(const AggregateCall *call, const Relation *relation)
{
    const Aggregate *aggregate = call->aggregate;
    for (size_t i = 0; i < aggregate->argument_count; i++)
        if (!can_run_on(call->arguments[i], relation))
            return false;
    if (!can_run_on(call->filter, relation) || (call->distinct && !aggregate->function->ignores_duplicates))
        return false;
    return !relation->join || (aggregate->argument_count && expr_is_null_when(call->arguments[0], relation->columns));
}

/* The largest relation that meets (1) and (2), or -1. */
static ptrdiff_t choose_relation(const RelAggregate *aggregate, const JoinGraph *graph)
{
    ptrdiff_t chosen = -1;
    double most_rows = LEAST_ROWS;
    for (size_t r = 0; r < graph->relations.count; r++) {
        const Relation *relation = &graph->relations.items[r];
        bool fits =
            relation->rel->estimated_rows >= most_rows && (!relation->join || rel_is_join(relation->join, JOIN_LEFT));
        for (size_t i = 0; fits && i < aggregate->call_count; i++)
            fits = call_fits(&aggregate->calls[i], relation);
        if (fits) {
            chosen = (ptrdiff_t)r;
            most_rows = relation->rel->estimated_rows;
        }
    }
    return chosen;
}

static ColumnList columns_read_later(Context *cx, const RelAggregate *aggregate, const JoinGraph *graph, const Rel *rel)
{
    ColumnSet read = {0};
    for (size_t i = 0; i < aggregate->keys.count; i++)
        column_set_add_reads(cx, &read, aggregate->keys.items[i]);
    for (size_t i = 0; i < graph->predicates.count; i++)
        column_set_add_reads(cx, &read, graph->predicates.items[i].expr);
    for (size_t i = 0; i < graph->classes.count; i++)
        for (size_t m = 0; m < graph->classes.items[i].members.count; m++)
            column_set_add_reads(cx, &read, graph->classes.items[i].members.items[m].expr);
    for (size_t i = 0; i < graph->relations.count; i++)
        if (graph->relations.items[i].join)
            rel_add_reads(cx, graph->relations.items[i].join, &read);
    return columns_within(cx, rel->columns, read);
}

/* The rolled-up value of the part. */
static const Expr *add_part(Context *cx, Stages *stages, const SplitPart *part)
{
    for (size_t i = 0; i < stages->partials.count; i++)
        if (aggregate_call_equal(&stages->partials.items[i], &part->partial))
            return column_expr(cx, stages->rollup_columns.items[i]);
    Column partial = column_new(cx, type_with_nullable(part->partial.aggregate->type, true), NULL);
    AggregateCall rollup;
    if (!split_part_rollup(cx, part, column_expr(cx, partial), &rollup))
        return NULL;
    Column rolled_up = column_new(cx, rollup.aggregate->type, NULL);
    list_push(cx, &stages->partials, part->partial);
    list_push(cx, &stages->partial_columns, partial);
    list_push(cx, &stages->rollups, rollup);
    list_push(cx, &stages->rollup_columns, rolled_up);
    return column_expr(cx, rolled_up);
}

static bool split_calls(Context *cx, const Rel *rel, Stages *stages)
{
    const RelAggregate *aggregate = &rel->aggregate;
    for (size_t i = 0; i < aggregate->call_count; i++) {
        AggregateSplit split;
        if (!aggregate_split(cx, &aggregate->calls[i], &split) || split.count == 0)
            return false;
        const Expr *parts[SPLIT_MAX_PARTS];
        for (size_t p = 0; p < split.count && !failed(cx); p++)
            parts[p] = add_part(cx, stages, &split.parts[p]);
        if (failed(cx))
            return false;
        projection_add(cx, &stages->finish, rel->columns.items[aggregate->keys.count + i],
                       aggregate_split_finish(cx, &split, parts));
    }
    return !failed(cx);
}

static double total_cost(Estimator *estimator, const RelAggregate *aggregate, const JoinPlan *joins)
{
    double groups = estimate_groups(estimator, aggregate->keys, joins->rows);
    return join_plan_cost(joins) + aggregate_cost(aggregate, joins->rows, groups);
}

static const Rel *roll_up(Estimator *estimator, const Rel *rel, Stages *stages, const Rel *input)
{
    Context *cx = estimator->cx;
    RelAggregate aggregate = rel->aggregate;
    ColumnList keys = {rel->columns.items, aggregate.keys.count};
    ColumnList set_number = {rel->columns.items + rel->columns.count - 1, aggregate.sets != NULL};
    aggregate.calls = stages->rollups.items;
    aggregate.call_count = stages->rollups.count;
    ColumnList columns = columns_joined(cx, columns_joined(cx, keys, stages->rollup_columns), set_number);
    projection_pass(cx, &stages->finish, columns_joined(cx, keys, set_number));
    const Rel *grouped = estimate_node(estimator, rel_aggregate(cx, input, &aggregate, columns), 0);
    return estimate_node(estimator, projection_finish(cx, &stages->finish, grouped), 0);
}

const Rel *aggregate_below_joins(Estimator *estimator, const Rel *aggregate, const JoinGraph *graph,
                                 const JoinPlan *joins)
{
    Context *cx = estimator->cx;
    ptrdiff_t chosen = rel_is_volatile(cx, aggregate) ? -1 : choose_relation(&aggregate->aggregate, graph);
    if (chosen < 0)
        return aggregate;
    const Rel *source = graph->relations.items[chosen].rel;
    ColumnList keys = columns_read_later(cx, &aggregate->aggregate, graph, source);
    RelAggregate partial = {.keys = column_exprs(cx, keys)};
    double rows = source->estimated_rows;
    Stages stages = {0};
    if (failed(cx) || keys.count == 0 || estimate_groups(estimator, partial.keys, rows) > rows * MOST_GROUPS_PER_ROW ||
        !split_calls(cx, aggregate, &stages))
        return failed(cx) ? NULL : aggregate;
    partial.calls = stages.partials.items;
    partial.call_count = stages.partials.count;
    const Rel *grouped = estimate_node(
        estimator, rel_aggregate(cx, source, &partial, columns_joined(cx, keys, stages.partial_columns)), 0);
    JoinGraph early = *graph;
    early.relations.items = arena_copy(cx, graph->relations.items, graph->relations.count, sizeof(Relation));
    if (failed(cx))
        return NULL;
    early.relations.items[chosen].rel = grouped;
    early.relations.items[chosen].matches_per_row *= grouped->estimated_rows / rows;
    const JoinPlan *early_joins = join_graph_search(cx, &early);
    if (!early_joins)
        return NULL;
    if (total_cost(estimator, &aggregate->aggregate, early_joins) >
        total_cost(estimator, &aggregate->aggregate, joins) * MOST_RELATIVE_COST)
        return aggregate;
    return roll_up(estimator, aggregate, &stages, join_plan_assemble(estimator, &early, early_joins));
}
