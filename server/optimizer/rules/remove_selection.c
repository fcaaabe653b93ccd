/* Project(x) => x, if it only selects columns. Nodes read columns by id, and trim_fields drops those that none reads.
 */
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

const Rel *remove_selection(Context *cx, const Rel *project)
{
    (void)cx;
    for (size_t i = 0; i < project->columns.count; i++)
        if (!expr_is_column(project->exprs[i], project->columns.items[i].id))
            return project;
    return project->inputs[0];
}
