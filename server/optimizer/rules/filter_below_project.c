/* Filter(Project(x)) => Project(Filter(x)), if the projection can be inlined. The condition sees the same rows. */
#include "optimizer/inlining.h"
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

const Rel *filter_below_project(Context *cx, const Rel *filter)
{
    const Rel *project = filter->inputs[0];
    if (project->kind != REL_PROJECT || !can_inline(cx, filter, project))
        return filter;
    return rel_with_input(cx, project, rules_apply(cx, inline_input(cx, filter)));
}
