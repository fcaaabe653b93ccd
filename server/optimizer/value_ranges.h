/* value_ranges.h: merges terms that compare one expression, their subject, with constants. The terms are simplified,
 * and the merged term takes the place of the first. The list given may be changed. */
#pragma once
#include "expr/expr.h"

/* The subject of `x <op> constant` or of an IN; otherwise NULL. */
const Expr *term_subject(const Expr *term);
/* The constants that such a term compares its subject with. */
ExprList constants_of(const Expr *term);
/* Those of the first constants that are among the second. O(n log n). */
ExprList common_values(Context *cx, ExprList first, ExprList second);
/* An IN, an equality for one constant, or FALSE for none. */
const Expr *expr_one_of(Context *cx, const Expr *subject, ExprList constants);

/* x = 1 OR x = 2 => x IN (1, 2); and x <> 1 AND x <> 2 => NOT x IN (1, 2). */
ExprList gather_value_lists(Context *cx, ExprKind junction, ExprList terms);
/* For the conjuncts of a condition: keeps the tightest bounds, or the listed values within them. A contradiction gives
 * FALSE alone. */
ExprList intersect_ranges(Context *cx, ExprList conjuncts);
