/* Builds an expression again over other operands. */
#include "expr/node.h"

const Expr *expr_with_operands(Context *cx, const Expr *expr, const Expr *const *operands)
{
    if (!expr || !operands_present(operands, expr->operand_count))
        return NULL;
    if (expr->kind == EXPR_AND || expr->kind == EXPR_OR)
        return (expr->kind == EXPR_AND ? expr_and : expr_or)(cx, operands, expr->operand_count);
    if (expr->kind == EXPR_COMPARE)
        return expr_compare(cx, expr->comparison, operands[0], operands[1]);
    return node_new(cx, *expr, operands, expr->operand_count);
}

const Expr *expr_rewrite(Context *cx, const Expr *expr, ExprRewriter rewriter, void *argument)
{
    const Expr *replacement = expr ? rewriter(cx, expr, argument) : NULL;
    if (replacement != expr || !expr)
        return replacement;
    const Expr **operands = NULL;
    for (size_t i = 0; i < walked_operands(expr); i++) {
        const Expr *operand = expr_rewrite(cx, expr->operands[i], rewriter, argument);
        if (!operand)
            return NULL;
        if (operand == expr->operands[i])
            continue;
        if (!operands && !(operands = arena_copy(cx, expr->operands, expr->operand_count, sizeof *operands)))
            return NULL;
        operands[i] = operand;
    }
    return operands ? expr_with_operands(cx, expr, operands) : expr;
}
