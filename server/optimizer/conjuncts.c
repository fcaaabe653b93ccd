#include "optimizer/conjuncts.h"

ExprList conjuncts_of(const Expr *const *slot)
{
    const Expr *expr = *slot;
    if (!expr || expr_is_true_constant(expr))
        return (ExprList){0};
    if (expr->kind == EXPR_AND)
        return (ExprList){.items = (const Expr **)expr->operands, .count = expr->operand_count};
    return (ExprList){.items = (const Expr **)slot, .count = 1};
}

void exprs_append(Context *cx, ExprList *list, ExprList more)
{
    for (size_t i = 0; i < more.count; i++)
        list_push(cx, list, more.items[i]);
}

ExprList failing_last(Context *cx, ExprList conjuncts)
{
    if (failed(cx))
        return (ExprList){0};
    size_t first = 0;
    while (first + 1 < conjuncts.count && !expr_can_fail(conjuncts.items[first]))
        first++;
    if (first + 1 >= conjuncts.count)
        return conjuncts;
    ExprList safe = {conjuncts.items, first, 0}, failing = {0};
    for (size_t i = first; i < conjuncts.count; i++)
        list_push(cx, expr_can_fail(conjuncts.items[i]) ? &failing : &safe, conjuncts.items[i]);
    exprs_append(cx, &safe, failing);
    return safe;
}

const Expr *conjunction(Context *cx, ExprList conjuncts)
{
    return failed(cx) ? NULL : expr_and(cx, conjuncts.items, conjuncts.count);
}

const Expr *expr_both(Context *cx, const Expr *first, const Expr *second)
{
    if (!first || !second)
        return NULL;
    if (expr_is_true_constant(first) || expr_is_true_constant(second))
        return expr_is_true_constant(first) ? second : first;
    return expr_and(cx, (const Expr *[]){first, second}, 2);
}

const Rel *rel_filter_all(Context *cx, const Rel *input, ExprList conjuncts)
{
    if (failed(cx))
        return NULL;
    return conjuncts.count ? rel_filter(cx, input, conjunction(cx, conjuncts)) : input;
}
