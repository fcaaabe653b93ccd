#include "optimizer/cost_planner.h"

#include "optimizer/join_order.h"
#include "optimizer/rules/aggregate_below_joins.h"
#include "optimizer/rules/rules.h"
#include "optimizer/rules/sets_from_finest_groups.h"
#include "optimizer/tree.h"

static const Rel *plan_node(Estimator *estimator, const Rel *rel);

/* Planning may reorder columns. */
static const Rel *plan_keeping_columns(Estimator *estimator, const Rel *rel)
{
    const Rel *planned = plan_node(estimator, rel), *selected = rel_select(estimator->cx, planned, rel->columns);
    return selected == planned ? planned : estimate_node(estimator, selected, planned->estimated_rows);
}

static const Rel *plan_inputs(Estimator *estimator, const Rel *rel)
{
    Context *cx = estimator->cx;
    const Rel **inputs = scratch_array(cx, &cx->arena, const Rel *, rel->input_count);
    for (size_t i = 0; i < rel->input_count && !failed(cx); i++) {
        const Rel *input = rel->inputs[i];
        inputs[i] =
            rel_takes_by_position(rel, i) ? plan_keeping_columns(estimator, input) : plan_node(estimator, input);
        if (i == 0 && (rel->kind == REL_WITH || rel->kind == REL_RECURSIVE))
            list_push(cx, &estimator->buffers, (BufferEstimate){rel->buffer.id, inputs[0]});
    }
    return failed(cx) ? NULL : rel_with_inputs(cx, rel, inputs);
}

static const Rel *plan_joins(Estimator *estimator, const Rel *top)
{
    JoinGraph graph;
    if (!context_check(estimator->cx) || !join_graph_build(estimator, top, plan_node, &graph))
        return NULL;
    return join_order_assemble(estimator, &graph, join_graph_search(estimator->cx, &graph));
}

static const Rel *plan_aggregate_of_joins(Estimator *estimator, const Rel *aggregate)
{
    JoinGraph graph;
    if (!join_graph_build(estimator, aggregate->inputs[0], plan_node, &graph))
        return NULL;
    const JoinOrder *joins = join_graph_search(estimator->cx, &graph);
    const Rel *early = joins ? aggregate_below_joins(estimator, aggregate, &graph, joins) : NULL;
    if (early != aggregate)
        return early;
    const Rel *input = join_order_assemble(estimator, &graph, joins);
    return estimate_node(estimator, rel_with_input(estimator->cx, aggregate, input), 0);
}

static const Rel *apply_late_rules(Context *cx, const Rel *rel)
{
    if (rel->kind == REL_AGGREGATE)
        return remove_dependent_keys(cx, rel);
    if (rel->kind == REL_WINDOW)
        return window_as_join(cx, rel);
    if (rel->kind != REL_LIMIT)
        return rel;
    const Rel *pushed = limit_below_union(cx, rel);
    return pushed == rel ? limit_below_join(cx, rel) : pushed;
}

static const Rel *plan_node(Estimator *estimator, const Rel *rel)
{
    Context *cx = estimator->cx;
    if (!(rel = apply_late_rules(cx, rel)))
        return NULL;
    if (starts_join_graph(cx, rel))
        return plan_joins(estimator, rel);
    if (rel->kind == REL_AGGREGATE && starts_join_graph(cx, rel->inputs[0]))
        return sets_from_finest_groups(estimator, plan_aggregate_of_joins(estimator, rel));
    if (rel->input_count && !(rel = plan_inputs(estimator, rel)))
        return NULL;
    if (rel_is_join(rel, JOIN_FULL) && rel->inputs[0]->estimated_rows < rel->inputs[1]->estimated_rows)
        rel = rel_join(cx, JOIN_FULL, rel->inputs[1], rel->inputs[0], rel->join.condition);
    return sets_from_finest_groups(estimator, estimate_node(estimator, rel, 0));
}

const Rel *plan_by_cost(Context *cx, const Rel *plan)
{
    return plan ? plan_keeping_columns(&(Estimator){.cx = cx}, plan) : NULL;
}
