#include "optimizer/inlining.h"

#include "optimizer/simplify.h"
#include "optimizer/tree.h"

enum {
    MAX_COPIED_NODES = 256
};

typedef struct Uses {
    const Rel *project;
    bool *is_read; /* for each of its columns */
    size_t copied_nodes;
} Uses;

static size_t node_count(const Expr *expr)
{
    size_t count = 1;
    for (size_t i = 0; i < expr->operand_count; i++)
        count += node_count(expr->operands[i]);
    return count;
}

static bool forbids_inlining(const Expr *expr, void *argument)
{
    Uses *uses = argument;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (forbids_inlining(expr->operands[i], uses))
            return true;
    ptrdiff_t place = expr->kind == EXPR_COLUMN ? column_find(uses->project->columns, expr->column) : -1;
    if (place < 0)
        return false;
    const Expr *definition = uses->project->exprs[place];
    if (!uses->is_read[place]) {
        uses->is_read[place] = true;
        return expr_is_volatile(definition);
    }
    uses->copied_nodes += node_count(definition) - 1;
    return uses->copied_nodes > MAX_COPIED_NODES;
}

bool can_inline(Context *cx, const Rel *reader, const Rel *project)
{
    Uses uses = {project, arena_array(cx, bool, project->columns.count), 0};
    return uses.is_read && !rel_any_expr(cx, reader, forbids_inlining, &uses);
}

const Rel *inline_input(Context *cx, const Rel *reader)
{
    const Rel *project = reader->inputs[0];
    const Rel *inlined = rel_substitute(cx, reader, substitution_of_project(project));
    return rel_simplified(cx, rel_with_input(cx, inlined, project->inputs[0]));
}
