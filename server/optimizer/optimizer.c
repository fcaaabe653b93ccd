#include "optimizer/optimizer.h"

#include "optimizer/cost_planner.h"
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

const Rel *optimizer_normalize(Context *cx, const Rel *plan)
{
    return plan ? rel_select(cx, outer_joins_to_inner(cx, rules_normalize(cx, plan)), plan->columns) : NULL;
}

const Rel *optimizer_optimize(Context *cx, const Rel *plan)
{
    if (!plan)
        return NULL;
    const Rel *filtered = rel_select(cx, share_aggregates(cx, push_filters(cx, plan)), plan->columns);
    return plan_by_cost(cx, trim_fields(cx, filtered));
}
