/* Filter(Sort(x)) => Sort(Filter(x)). */
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

const Rel *filter_below_sort(Context *cx, const Rel *filter)
{
    const Rel *sort = filter->inputs[0];
    if (sort->kind != REL_SORT)
        return filter;
    return rel_with_input(cx, sort, rules_apply(cx, rel_with_input(cx, filter, sort->inputs[0])));
}
