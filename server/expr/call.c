/* Builds calls of scalar functions and operators. */
#include "expr/lookup.h"
#include "expr/node.h"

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
