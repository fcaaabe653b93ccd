/* Sets up the kernel of a call or a cast, and applies it at once to constants. */
#include "expr/node.h"
#include "function/cast.h"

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

const Expr *node_fold(Context *cx, const Expr *expr)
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
