/* Builds logic, CASE and COALESCE. */
#include "expr/node.h"
#include "shared/type_table.h"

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
