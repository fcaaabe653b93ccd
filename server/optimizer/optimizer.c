#include "optimizer/optimizer.h"

#include "optimizer/cost_planner.h"
#include "optimizer/decorrelate.h"
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

const Rel *optimizer_normalize(Context *cx, const Rel *plan)
{
    if (!plan)
        return NULL;
    const Rel *normal = separate_buffer_ids(cx, rules_normalize(cx, plan));
    return rel_select(cx, outer_joins_to_inner(cx, normal), plan->columns);
}

const Rel *optimizer_optimize(Context *cx, const Rel *plan)
{
    if (!plan)
        return NULL;
    const Rel *filtered = rel_select(cx, share_aggregates(cx, push_filters(cx, plan)), plan->columns);
    return plan_by_cost(cx, trim_fields(cx, filtered));
}
