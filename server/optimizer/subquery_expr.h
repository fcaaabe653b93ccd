/* subquery_expr.h: replaces the sub-queries of an expression by columns of joins that are added to its input.
 * `*input` is in normal form before and after, and becomes NULL on failure. */
#pragma once
#include "optimizer/column_set.h"
#include "plan/rel.h"

static inline bool expr_has_subquery(const Expr *expr)
{
    return expr_contains(expr, EXPR_SUBQUERY);
}

const Expr *replace_subqueries(Context *cx, const Expr *expr, const Rel **input);
/* The rows of the input for which the conjunct is TRUE, by a semi or anti join where it is one. `lateral` has the
 * columns of a join's other side, if the input depends on one. */
const Rel *filter_by_subqueries(Context *cx, const Rel *input, const Expr *conjunct, ColumnSet lateral);
