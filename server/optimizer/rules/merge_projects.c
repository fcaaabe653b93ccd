/* Project(Project(x)) => Project(x), if the inner one can be inlined. */
#include "optimizer/inlining.h"
#include "optimizer/rules/rules.h"

const Rel *merge_projects(Context *cx, const Rel *project)
{
    const Rel *inner = project->inputs[0];
    return inner->kind == REL_PROJECT && can_inline(cx, project, inner) ? inline_input(cx, project) : project;
}
