/* Join(Project(x), y) => Project(Join(x, y)), on either side, so that the joins within x can be ordered with this one.
 *   (1) The projection only renames columns, or x is a join. Over a table it is cheaper where it is.
 *   (2) On a side that is padded it only renames: other expressions need not be NULL for NULL columns.
 *   (3) It is not volatile, and what the join's condition reads of it cannot fail. */
#include "optimizer/inlining.h"
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/simplify.h"
#include "optimizer/tree.h"

/* A column of an enclosing query is a constant here, and no renaming. */
static bool only_renames(Context *cx, const Rel *project)
{
    ColumnSet input = column_set_of(cx, project->inputs[0]->columns);
    for (size_t i = 0; i < project->columns.count; i++)
        if (project->exprs[i]->kind != EXPR_COLUMN || !column_set_has(input, project->exprs[i]->column))
            return false;
    return true;
}

static bool can_lift(Context *cx, const Rel *join, size_t side)
{
    const Rel *project = join->inputs[side];
    if (project->kind != REL_PROJECT)
        return false;
    if (only_renames(cx, project))
        return true;
    const Rel *source = project->inputs[0];
    if (source->kind == REL_FILTER)
        source = source->inputs[0];
    bool is_preserved = join->join.kind == JOIN_INNER || (side == 0 && join->join.kind != JOIN_FULL);
    if (source->kind != REL_JOIN || !is_preserved || rel_is_volatile(cx, project))
        return false;
    ColumnSet failing = {0};
    for (size_t i = 0; i < project->columns.count; i++)
        if (expr_can_fail(project->exprs[i]))
            column_set_add(cx, &failing, project->columns.items[i].id);
    return !rel_reads_any(cx, join, failing) && can_inline(cx, join, project);
}

static const Rel *lift(Context *cx, const Rel *join, size_t side)
{
    const Rel *project = join->inputs[side], *inputs[] = {join->inputs[0], join->inputs[1]};
    inputs[side] = project->inputs[0];
    const Rel *lower = rel_with_inputs(cx, rel_substitute(cx, join, substitution_of_project(project)), inputs);
    Projection projection = {0};
    for (size_t i = 0; i < join->columns.count; i++) {
        Column column = join->columns.items[i];
        ptrdiff_t place = column_find(project->columns, column.id);
        const Expr *expr = place < 0 ? column_expr(cx, column) : project->exprs[place];
        if (place >= 0 && expr->kind == EXPR_COLUMN)
            expr = expr_column(cx, expr->column, type_with_nullable(expr->type, column.type.nullable));
        projection_add(cx, &projection, column, expr);
    }
    return projection_finish(cx, &projection, rules_apply(cx, rel_simplified(cx, lower)));
}

const Rel *project_above_join(Context *cx, const Rel *join)
{
    for (size_t side = 0; side < 2; side++)
        if (can_lift(cx, join, side))
            return lift(cx, join, side);
    return join;
}
