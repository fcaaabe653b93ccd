/* Leaves, and the nodes that need no lookup: logic, CASE and COALESCE. */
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

static bool is_case_result(size_t place, size_t count)
{
    return place % 2 == 1 || place == count - 1;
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

static const Expr *as_condition(Context *cx, const Expr *operand)
{
    if (!operand || operand->type.id == TYPE_BOOLEAN)
        return operand;
    if (operand->type.id != TYPE_NULL && !(operand->kind == EXPR_CONSTANT && type_is_text(operand->type)))
        return fail(cx, SQLSTATE_SYNTAX, "a condition must be BOOLEAN, not %s", TYPE_TEXT(operand->type));
    return expr_cast(cx, operand, type_of(TYPE_BOOLEAN));
}

static const Expr *connect(Context *cx, ExprKind kind, const Expr *const *operands, size_t count)
{
    if (!operands_present(operands, count))
        return NULL;
    if (count < 2)
        return count ? as_condition(cx, operands[0]) : expr_boolean(cx, kind == EXPR_AND);
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += operands[i]->kind == kind ? operands[i]->operand_count : 1;
    const Expr **flat = scratch_array(cx, &cx->arena, const Expr *, total), **next = flat;
    if (!flat)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (operands[i]->kind == kind)
            next = mempcpy(next, operands[i]->operands, operands[i]->operand_count * sizeof *next);
        else
            *next++ = as_condition(cx, operands[i]);
    }
    return node_new(cx, (Expr){kind, type_of(TYPE_BOOLEAN)}, flat, total);
}

const Expr *expr_and(Context *cx, const Expr *const *operands, size_t count)
{
    return connect(cx, EXPR_AND, operands, count);
}

const Expr *expr_or(Context *cx, const Expr *const *operands, size_t count)
{
    return connect(cx, EXPR_OR, operands, count);
}

const Expr *expr_not(Context *cx, const Expr *operand)
{
    operand = as_condition(cx, operand);
    return node_new(cx, (Expr){EXPR_NOT, type_of(TYPE_BOOLEAN)}, &operand, 1);
}

const Expr *expr_is_null(Context *cx, const Expr *operand)
{
    return node_new(cx, (Expr){EXPR_IS_NULL, type_of(TYPE_BOOLEAN)}, &operand, 1);
}

const Expr *expr_is_true(Context *cx, const Expr *operand)
{
    operand = as_condition(cx, operand);
    if (operand && !operand->type.nullable)
        return operand;
    return expr_coalesce(cx, (const Expr *[]){operand, expr_boolean(cx, false)}, 2);
}

/* A CASE or a COALESCE, with its results in their common type. */
static const Expr *choose(Context *cx, ExprKind kind, const Expr *const *operands, size_t count)
{
    if (!operands_present(operands, count))
        return NULL;
    if (count == 1)
        return operands[0];
    Type type = type_of(TYPE_NULL);
    for (size_t i = 0; i < count; i++)
        if ((kind == EXPR_COALESCE || is_case_result(i, count)) && !type_common(type, operands[i]->type, &type))
            return fail(cx, SQLSTATE_SYNTAX, "%s cannot give both %s and %s", kind == EXPR_CASE ? "CASE" : "COALESCE",
                        TYPE_TEXT(type), TYPE_TEXT(operands[i]->type));
    const Expr **converted = scratch_array(cx, &cx->arena, const Expr *, count);
    for (size_t i = 0; converted && i < count; i++) {
        bool is_result = kind == EXPR_COALESCE || is_case_result(i, count);
        converted[i] = is_result ? expr_cast(cx, operands[i], type) : as_condition(cx, operands[i]);
    }
    return node_new(cx, (Expr){kind, type}, converted, count);
}

const Expr *expr_case(Context *cx, const Expr *const *operands, size_t count)
{
    return choose(cx, EXPR_CASE, operands, count);
}

const Expr *expr_coalesce(Context *cx, const Expr *const *operands, size_t count)
{
    return choose(cx, EXPR_COALESCE, operands, count);
}

const Expr *expr_with_operands(Context *cx, const Expr *expr, const Expr *const *operands)
{
    if (!expr || !operands_present(operands, expr->operand_count))
        return NULL;
    if (expr->kind == EXPR_AND || expr->kind == EXPR_OR)
        return connect(cx, expr->kind, operands, expr->operand_count);
    if (expr->kind == EXPR_COMPARE)
        return expr_compare(cx, expr->comparison, operands[0], operands[1]);
    return node_new(cx, *expr, operands, expr->operand_count);
}
