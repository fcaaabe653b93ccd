/* Aggregate(Join(x, y)) => Aggregate(Join(Aggregate(x), y)): x is first grouped by the columns that the joins and the
 * keys read of it, and the partial results are rolled up above. A row that a join repeats is then counted as often.
 *   (1) Every call can be split, reads only x, and cannot fail, since it now sees rows that join nothing.
 *   (2) If x is padded, every call skips the padded rows: COUNT(*) does not.
 *   (3) x has a key to group by, or an empty x would yield a row.
 *   (4) It is clearly cheaper. */
#include "optimizer/rules/aggregate_below_joins.h"

#include "optimizer/join_order.h"
#include "optimizer/null_rejection.h"
#include "optimizer/stages.h"

#define LEAST_ROWS 1000.0 /* below this a second search costs more than it can save */
#define MOST_GROUPS_PER_ROW 0.5
#define MOST_RELATIVE_COST 0.8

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

static double total_cost(Estimator *estimator, const RelAggregate *aggregate, const JoinOrder *joins)
{
    double groups = estimate_groups(estimator, aggregate->keys, joins->rows);
    return join_order_cost(joins) + aggregate_cost(aggregate, joins->rows, groups);
}

const Rel *aggregate_below_joins(Estimator *estimator, const Rel *aggregate, const JoinGraph *graph,
                                 const JoinOrder *joins)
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
        !stages_split_calls(cx, aggregate, &stages))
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
    const JoinOrder *early_joins = join_graph_search(cx, &early);
    if (!early_joins)
        return NULL;
    if (total_cost(estimator, &aggregate->aggregate, early_joins) >
        total_cost(estimator, &aggregate->aggregate, joins) * MOST_RELATIVE_COST)
        return aggregate;
    return stages_roll_up(estimator, aggregate, aggregate->aggregate.keys, &stages,
                          join_order_assemble(estimator, &early, early_joins));
}
