#include "optimizer/null_rejection.h"

typedef bool (*Proof)(const Expr *expr, ColumnSet nulls);

static bool holds_for_any(const Expr *expr, ColumnSet nulls, Proof proof)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (proof(expr->operands[i], nulls))
            return true;
    return false;
}

static bool holds_for_all(const Expr *expr, ColumnSet nulls, Proof proof)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!proof(expr->operands[i], nulls))
            return false;
    return true;
}

static bool holds_for_reachable_results(const Expr *expr, ColumnSet nulls, Proof proof)
{
    for (size_t i = 0; i + 1 < expr->operand_count; i += 2)
        if (!expr_rejects_nulls(expr->operands[i], nulls) && !proof(expr->operands[i + 1], nulls))
            return false;
    return proof(expr->operands[expr->operand_count - 1], nulls);
}

bool expr_is_null_when(const Expr *expr, ColumnSet nulls)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr->constant.is_null;
    case EXPR_COLUMN:
        return column_set_has(nulls, expr->column);
    case EXPR_CALL:
        return function_is_strict(expr->function) && holds_for_any(expr, nulls, expr_is_null_when);
    case EXPR_COMPARE:
        return expr->comparison != COMPARE_DISTINCT && expr->comparison != COMPARE_NOT_DISTINCT &&
               holds_for_any(expr, nulls, expr_is_null_when);
    case EXPR_CAST:
    case EXPR_NOT:
    case EXPR_IN:
        return expr_is_null_when(expr->operands[0], nulls);
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_COALESCE:
        return holds_for_all(expr, nulls, expr_is_null_when);
    case EXPR_CASE:
        return holds_for_reachable_results(expr, nulls, expr_is_null_when);
    default:
        return false;
    }
}

bool expr_rejects_nulls(const Expr *condition, ColumnSet nulls)
{
    switch (condition->kind) {
    case EXPR_CONSTANT:
        return !expr_is_true_constant(condition);
    case EXPR_AND:
        return holds_for_any(condition, nulls, expr_rejects_nulls);
    case EXPR_OR:
    case EXPR_COALESCE:
        return holds_for_all(condition, nulls, expr_rejects_nulls);
    case EXPR_CASE:
        return holds_for_reachable_results(condition, nulls, expr_rejects_nulls);
    case EXPR_NOT: {
        const Expr *operand = condition->operands[0];
        return expr_is_null_when(operand->kind == EXPR_IS_NULL ? operand->operands[0] : operand, nulls);
    }
    default:
        return expr_is_null_when(condition, nulls);
    }
}
