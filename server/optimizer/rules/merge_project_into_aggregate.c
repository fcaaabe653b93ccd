/* Aggregate(Project(x)) => Aggregate(x), if the projection can be inlined. */
#include "optimizer/inlining.h"
#include "optimizer/rules/rules.h"

const Rel *merge_project_into_aggregate(Context *cx, const Rel *aggregate)
{
    const Rel *project = aggregate->inputs[0];
    if (project->kind != REL_PROJECT || !can_inline(cx, aggregate, project))
        return aggregate;
    return inline_input(cx, aggregate);
}
