/* Limit(Project(x)) => Project(Limit(x)), which brings the limit next to a sort and computes only the rows kept. */
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

const Rel *limit_below_project(Context *cx, const Rel *limit)
{
    const Rel *project = limit->inputs[0];
    if (project->kind != REL_PROJECT)
        return limit;
    return rel_with_input(cx, project, rules_apply(cx, rel_with_input(cx, limit, project->inputs[0])));
}
