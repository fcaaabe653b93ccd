/* A SINGLE join is a LEFT join if no row can have two matches. A LEFT join on TRUE is an INNER one if the right input
 * has exactly one row. */
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"
#include "optimizer/unique_keys.h"

const Rel *join_on_one_row(Context *cx, const Rel *join)
{
    const Expr *condition = join->join.condition;
    if (join->join.kind == JOIN_SINGLE && join_matches_at_most_one(cx, join, 1))
        return rel_join(cx, JOIN_LEFT, join->inputs[0], join->inputs[1], condition);
    if (join->join.kind == JOIN_LEFT && expr_is_true_constant(condition) && rel_has_exactly_one_row(join->inputs[1]))
        return rel_join(cx, JOIN_INNER, join->inputs[0], join->inputs[1], condition);
    return join;
}
