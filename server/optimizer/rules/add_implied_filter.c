/* A conjunct that cannot enter an input may still imply a filter that can. The conjunct stays where it is.
 *   (1) (a1 AND b1) OR (a2 AND b2) implies a1 OR a2, if every alternative says something of the input.
 *   (2) One that reads only the input, but can fail, implies $ATTEMPT of itself, which keeps the rows that fail. */
#include "optimizer/rules/rules.h"
#include "optimizer/simplify_logic.h"
#include "optimizer/tree.h"

/* NULL if it implies nothing. */
static const Expr *implied(Context *cx, const Expr *expr, ColumnSet columns)
{
    if (expr_reads_only(expr, columns) && expr_is_movable(expr))
        return expr;
    if (expr->kind != EXPR_AND && expr->kind != EXPR_OR)
        return NULL;
    ExprList parts = {0};
    for (size_t i = 0; i < expr->operand_count; i++) {
        const Expr *part = implied(cx, expr->operands[i], columns);
        if (part)
            list_push(cx, &parts, part);
        else if (expr->kind == EXPR_OR)
            return NULL;
    }
    return parts.count ? simplify_junction(cx, expr->kind, parts, true) : NULL;
}

void add_implied_filter(Context *cx, const Expr *conjunct, ColumnSet columns, ExprList *conjuncts)
{
    const Expr *filter = NULL;
    if (!expr_reads_only(conjunct, columns))
        filter = conjunct->kind == EXPR_OR ? implied(cx, conjunct, columns) : NULL;
    else if (expr_reads_any(conjunct, columns) && !expr_is_volatile(conjunct))
        filter = expr_call(cx, "$ATTEMPT", &conjunct, 1);
    exprs_append(cx, conjuncts, conjuncts_of(&filter));
}
