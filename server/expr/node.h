/* node.h: what the builders of expressions share. Other floors use expr.h. */
#pragma once
#include "expr/expr.h"
#include "function/call.h"

/* False if a builder has failed to make one of them. */
bool operands_present(const Expr *const *operands, size_t count);

/* A copy of `node` over a copy of the operands, with its nullability worked out. */
const Expr *node_new(Context *cx, Expr node, const Expr *const *operands, size_t count);

static inline bool is_case_result(size_t place, size_t count)
{
    return place % 2 == 1 || place == count - 1;
}

/* The items of an IN are constants, which no walk cares about. */
static inline size_t walked_operands(const Expr *expr)
{
    return expr->kind == EXPR_IN ? 1 : expr->operand_count;
}

static inline bool node_is_predicate(const Expr *expr)
{
    return (expr->kind >= EXPR_COMPARE && expr->kind <= EXPR_IS_NULL) || expr->kind == EXPR_IN;
}

/* These two look at the node alone, not into its operands. */
bool node_equal(const Expr *a, const Expr *b);
uint64_t node_hash(const Expr *expr);

/* Sets up the kernel of an EXPR_CALL or an EXPR_CAST. */
MUST_USE bool node_start_call(Context *cx, const Expr *expr, Call *call);

/* The value of a call or cast of constants. The node itself if it is no such thing, or raises an error. */
const Expr *node_fold(Context *cx, const Expr *expr);

const Expr *expr_convert(Context *cx, const Expr *operand, Type type, CastMode mode);

/* An implicit cast. It adds no node where the value already has the right form, so the result may have a narrower
 * type than was asked for. */
const Expr *expr_coerce(Context *cx, const Expr *operand, Type type);
