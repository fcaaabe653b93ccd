/* The making of a node, and the leaves. */
#include "expr/node.h"

#include "shared/type_table.h"
#include "shared/utf8.h"

bool operands_present(const Expr *const *operands, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!operands || !operands[i])
            return false;
    return true;
}

static bool may_be_null(const Expr *expr)
{
    size_t nullable = 0;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (expr->kind != EXPR_CASE || is_case_result(i, expr->operand_count))
            nullable += expr->operands[i]->type.nullable;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr->constant.is_null;
    case EXPR_COLUMN:
    case EXPR_PARAMETER:
    case EXPR_SUBQUERY:
        return expr->type.nullable;
    case EXPR_CALL:
        return nullable > 0 || function_has(expr->function, FUNCTION_GIVES_NULL);
    case EXPR_CAST:
        return nullable > 0 || expr->cast == CAST_TRY;
    case EXPR_COMPARE:
        return nullable > 0 && expr->comparison < COMPARE_NOT_DISTINCT;
    case EXPR_IS_NULL:
        return false;
    case EXPR_COALESCE:
        return nullable == expr->operand_count;
    default:
        return nullable > 0;
    }
}

const Expr *node_new(Context *cx, Expr node, const Expr *const *operands, size_t count)
{
    if (!operands_present(operands, count))
        return NULL;
    Expr *expr = allocate_in(cx, &cx->arena, 1, sizeof(Expr) + count * sizeof(const Expr *));
    if (!expr)
        return NULL;
    *expr = node;
    expr->operands = count ? memcpy(expr + 1, operands, count * sizeof(const Expr *)) : NULL;
    expr->operand_count = count;
    expr->type.nullable = may_be_null(expr);
    return expr;
}

const Expr *expr_constant(Context *cx, Type type, Value value)
{
    return node_new(cx, (Expr){EXPR_CONSTANT, type, .constant = value.is_null ? NULL_VALUE : value}, NULL, 0);
}

const Expr *expr_null(Context *cx, Type type)
{
    return expr_constant(cx, type, NULL_VALUE);
}

const Expr *expr_boolean(Context *cx, bool value)
{
    return expr_constant(cx, type_of(TYPE_BOOLEAN), (Value){.integer = value});
}

const Expr *expr_bigint(Context *cx, int64_t value)
{
    return expr_constant(cx, type_of(TYPE_BIGINT), (Value){.integer = value});
}

const Expr *expr_text(Context *cx, String value)
{
    Type type = {TYPE_VARCHAR, .precision = (uint32_t)utf8_length(value)};
    type.precision = MAX(type.precision, 1);
    return expr_constant(cx, type, (Value){.string = value});
}

const Expr *expr_column(Context *cx, ColumnId column, Type type)
{
    return node_new(cx, (Expr){EXPR_COLUMN, type, .column = column}, NULL, 0);
}

const Expr *expr_parameter(Context *cx, uint32_t index, Type type)
{
    return node_new(cx, (Expr){EXPR_PARAMETER, type, .parameter = index}, NULL, 0);
}

const Expr *expr_subquery(Context *cx, SubqueryKind kind, const Rel *query, const Expr *test, Type type)
{
    if (!query)
        return NULL;
    return node_new(cx, (Expr){EXPR_SUBQUERY, type, .subquery = {kind, query}}, &test, kind == SUBQUERY_SOME);
}
