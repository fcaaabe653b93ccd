/* simplify_logic.h: the part of simplification that looks across the operands of an AND or an OR. */
#pragma once
#include "expr/expr.h"

/* The operands of the AND or OR of terms that are each simplified already. None stand for its neutral constant. */
ExprList simplify_terms(Context *cx, ExprKind junction, ExprList terms, bool is_condition);
/* The same, as one expression. */
const Expr *simplify_junction(Context *cx, ExprKind junction, ExprList terms, bool is_condition);
