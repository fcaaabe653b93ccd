/* Builds casts. */
#include "expr/node.h"
#include "function/decimal.h"
#include "shared/type_table.h"

/* The type of CAST(operand AS DECIMAL). */
static Type fitting_decimal(const Expr *operand)
{
    unsigned precision, scale;
    if (type_is_exact_numeric(operand->type))
        return type_as_decimal(operand->type);
    if (operand->kind == EXPR_CONSTANT && type_is_text(operand->type) && !operand->constant.is_null &&
        parse_gave_value(measure_decimal(operand->constant.string, &precision, &scale)))
        return type_decimal(precision, scale);
    return type_decimal(DECIMAL_MAX_PRECISION, QUOTIENT_SCALE);
}

const Expr *expr_convert(Context *cx, const Expr *operand, Type type, CastMode mode)
{
    if (!operand)
        return NULL;
    if (type.id == TYPE_DECIMAL && type.precision == 0)
        type = fitting_decimal(operand);
    if (type_equal(operand->type, type))
        return operand;
    if (!cast_exists(operand->type, type))
        return fail(cx, SQLSTATE_SYNTAX, "cannot convert %s to %s", TYPE_TEXT(operand->type), TYPE_TEXT(type));
    if (operand->kind == EXPR_PARAMETER && operand->type.id == TYPE_NULL)
        return expr_parameter(cx, operand->parameter, type_with_nullable(type, true));
    if (operand->type.id == TYPE_NULL)
        return expr_null(cx, type);
    if (cast_is_lossless(operand->type, type))
        mode = CAST_EXPLICIT; /* all modes agree, and equal casts should look equal */
    if (operand->kind == EXPR_CONSTANT && cast_is_free(operand->type, type))
        return expr_constant(cx, type, operand->constant);
    return node_fold(cx, node_new(cx, (Expr){EXPR_CAST, type, .cast = mode}, &operand, 1));
}

const Expr *expr_cast(Context *cx, const Expr *operand, Type type)
{
    return expr_convert(cx, operand, type, CAST_EXPLICIT);
}

const Expr *expr_try_cast(Context *cx, const Expr *operand, Type type)
{
    return expr_convert(cx, operand, type, CAST_TRY);
}

const Expr *expr_assign(Context *cx, const Expr *operand, Type type)
{
    return expr_convert(cx, operand, type, CAST_ASSIGN);
}

const Expr *expr_coerce(Context *cx, const Expr *operand, Type type)
{
    bool has_form = operand && operand->type.id != TYPE_NULL && cast_is_free(operand->type, type);
    return has_form ? operand : expr_cast(cx, operand, type);
}
