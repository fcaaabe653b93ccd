/* Filter(Filter(x)) => Filter(x), with the inner conjuncts first, so that they still shield those that can fail.
 * A filter on TRUE goes. */
#include "optimizer/rules/rules.h"
#include "optimizer/simplify_logic.h"
#include "optimizer/tree.h"

const Rel *merge_filters(Context *cx, const Rel *filter)
{
    const Rel *inner = filter->inputs[0];
    if (expr_is_true_constant(filter->condition))
        return inner;
    if (inner->kind != REL_FILTER)
        return filter;
    const Expr *both[] = {inner->condition, filter->condition};
    return rel_filter(cx, inner->inputs[0], simplify_junction(cx, EXPR_AND, (ExprList){both, 2}, true));
}
