/* Limit(Project(x)) => Project(Limit(x)), which computes only the rows kept and brings the limit next to a sort.
 * A sort between them moves along, if it reads nothing that the projection computes. */
#include "optimizer/inlining.h"
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

static bool reads_computed_column(Context *cx, const Rel *sort, const Rel *project)
{
    ColumnSet computed = {0};
    for (size_t i = 0; i < project->columns.count; i++)
        if (project->exprs[i]->kind != EXPR_COLUMN)
            column_set_add(cx, &computed, project->columns.items[i].id);
    return rel_reads_any(cx, sort, computed);
}

const Rel *limit_below_project(Context *cx, const Rel *limit)
{
    TopRows top = top_rows_of(cx, limit);
    const Rel *project = top.source;
    if (project->kind != REL_PROJECT || (top.sort && reads_computed_column(cx, top.sort, project)))
        return limit;
    const Rel *input = top.sort ? rules_apply(cx, inline_input(cx, top.sort)) : project->inputs[0];
    return rel_with_input(cx, project, rules_apply(cx, rel_with_input(cx, limit, input)));
}
