/* Calls and casts: the nodes that a kernel computes. */
#include "expr/lookup.h"
#include "expr/node.h"
#include "function/cast.h"
#include "function/decimal.h"

bool node_start_call(Context *cx, const Expr *expr, Call *call)
{
    bool is_cast = expr->kind == EXPR_CAST;
    const Function *function = is_cast ? cast_function(expr->operands[0]->type, expr->type) : expr->function;
    if (!call_init(cx, call, function, expr->type, expr->operand_count))
        return false;
    call->mode = is_cast ? expr->cast : CAST_EXPLICIT;
    for (size_t i = 0; i < expr->operand_count; i++)
        call->arguments[i].type = expr->operands[i]->type;
    return true;
}

/* The value of a call or cast of constants. The node itself if it is no such thing, or raises an error. */
static const Expr *node_fold(Context *cx, const Expr *expr)
{
    if (!expr || failed(cx))
        return NULL;
    if (expr->kind == EXPR_CALL &&
        function_has(expr->function, FUNCTION_VOLATILE | FUNCTION_SESSION | FUNCTION_CATCHES))
        return expr;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (expr->operands[i]->kind != EXPR_CONSTANT)
            return expr;
    Call call;
    Vector result, *arguments = scratch_array(cx, &cx->arena, Vector, expr->operand_count);
    if (!arguments || !node_start_call(cx, expr, &call))
        return NULL;
    for (size_t i = 0; i < expr->operand_count; i++)
        arguments[i] = vector_constant(physical_of(expr->operands[i]->type), &expr->operands[i]->constant);
    if (call_apply(&call, &cx->arena, arguments, 1, &result))
        return expr_constant(cx, expr->type, vector_get(&result, 0));
    if (!failed_on_data(cx))
        return NULL;
    context_clear_error(cx); /* the error belongs to the rows that reach it, if any do */
    return expr;
}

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

/* The tables have `date + interval` and `interval * number`, but not their mirror images. */
static bool is_mirrored(const char *name, Type left, Type right)
{
    if (strcmp(name, "+") == 0)
        return (type_is_datetime(right) && (!type_is_datetime(left) || left.id == TYPE_TIME)) ||
               (type_is_interval(left) && type_is_text(right));
    return strcmp(name, "*") == 0 && type_is_interval(right);
}

const Expr *expr_call(Context *cx, const char *name, const Expr *const *operands, size_t count)
{
    if (!operands_present(operands, count))
        return NULL;
    if (!function_exists(name))
        return fail(cx, SQLSTATE_SYNTAX, "function %.128s not found", name);
    const Expr *swapped[2];
    if (count == 2 && is_mirrored(name, operands[0]->type, operands[1]->type)) {
        swapped[0] = operands[1];
        swapped[1] = operands[0];
        operands = swapped;
    }
    Resolution call;
    if (!resolve_overload(cx, name, operands, count, &call))
        return NULL;
    const Function *function = call.overload->scalar;
    if (function->bind && !(function->bind(&call.binding) && convert_operands(&call)))
        return NULL;
    if (function->expand)
        return function->expand(cx, function, call.operands, count);
    return node_fold(cx,
                     node_new(cx, (Expr){EXPR_CALL, call.binding.result, .function = function}, call.operands, count));
}

const Expr *expr_binary(Context *cx, const char *name, const Expr *left, const Expr *right)
{
    return expr_call(cx, name, (const Expr *[]){left, right}, 2);
}
