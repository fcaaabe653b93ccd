/* conjuncts.h: a condition as a list of terms, and tests of single terms. The builders pass a failure on. */
#pragma once
#include "plan/rel.h"

/* FALSE or NULL. */
static inline bool expr_is_never_true(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && !expr_is_true_constant(expr);
}

static inline bool expr_is_comparison(const Expr *expr, Comparison comparison)
{
    return expr->kind == EXPR_COMPARE && expr->comparison == comparison;
}

/* Neither fails nor is volatile, so it may be evaluated on any rows, any number of times. */
static inline bool expr_is_movable(const Expr *expr)
{
    return !expr_can_fail(expr) && !expr_is_volatile(expr);
}

/* A view of the operands of an AND, or else of the expression itself; none for TRUE. `slot` must outlive it. */
ExprList conjuncts_of(const Expr *const *slot);
void exprs_append(Context *cx, ExprList *list, ExprList more);
/* In the order of evaluation: those that can fail come last. Once so ordered they stay right when a substitution makes
 * more of them able to fail. */
ExprList failing_last(Context *cx, ExprList conjuncts);
/* Their AND. */
const Expr *conjunction(Context *cx, ExprList conjuncts);
const Expr *expr_both(Context *cx, const Expr *first, const Expr *second);
const Rel *rel_filter_all(Context *cx, const Rel *input, ExprList conjuncts);
