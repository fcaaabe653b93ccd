/* Questions about whole trees. */
#include "base/hash.h"
#include "expr/node.h"

/* What a node holds besides its operands, as a number. Constants apart, nodes of one kind differ if this does. */
static uint64_t detail_of(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_COLUMN:
        return expr->column;
    case EXPR_PARAMETER:
        return expr->parameter;
    case EXPR_CALL:
        return (uintptr_t)expr->function;
    case EXPR_CAST:
        return expr->cast;
    case EXPR_COMPARE:
        return expr->comparison;
    case EXPR_SUBQUERY:
        return (uintptr_t)expr->subquery.query + expr->subquery.kind;
    default:
        return 0;
    }
}

bool node_equal(const Expr *a, const Expr *b)
{
    if (a->kind != b->kind || a->operand_count != b->operand_count || detail_of(a) != detail_of(b))
        return false;
    if (a->kind != EXPR_COLUMN && !type_equal(a->type, b->type))
        return false;
    return a->kind != EXPR_CONSTANT || value_compare(physical_of(a->type), a->constant, b->constant) == 0;
}

uint64_t node_hash(const Expr *expr)
{
    if (expr->kind == EXPR_CONSTANT)
        return value_hash(physical_of(expr->type), expr->constant);
    return hash_word(detail_of(expr) << 4 | expr->kind);
}

bool expr_equal(const Expr *a, const Expr *b)
{
    if (a == b)
        return true;
    if (!a || !b || !node_equal(a, b))
        return false;
    for (size_t i = 0; i < a->operand_count; i++)
        if (!expr_equal(a->operands[i], b->operands[i]))
            return false;
    return true;
}

uint64_t expr_hash(const Expr *expr)
{
    uint64_t hash = node_hash(expr);
    for (size_t i = 0; i < expr->operand_count; i++)
        hash = hash_word(hash_combine(hash, expr_hash(expr->operands[i])));
    return hash;
}

static bool calls_function_with(const Expr *expr, FunctionFlag flag)
{
    if (expr->kind == EXPR_CALL && function_has(expr->function, flag))
        return true;
    for (size_t i = 0; i < walked_operands(expr); i++)
        if (calls_function_with(expr->operands[i], flag))
            return true;
    return false;
}

bool expr_is_volatile(const Expr *expr)
{
    return calls_function_with(expr, FUNCTION_VOLATILE);
}

bool expr_reads_session(const Expr *expr)
{
    return calls_function_with(expr, FUNCTION_SESSION);
}

bool node_can_fail(const Expr *expr)
{
    if (expr->kind == EXPR_CAST)
        return cast_can_fail(expr->operands[0]->type, expr->type, expr->cast);
    if (expr->kind == EXPR_SUBQUERY)
        return expr->subquery.kind == SUBQUERY_SCALAR;
    if (expr->kind != EXPR_CALL || !function_has(expr->function, FUNCTION_FAILS))
        return false;
    if (expr->function->is_safe_with) {
        const Expr *last = expr->operands[expr->operand_count - 1];
        return last->kind != EXPR_CONSTANT ||
               !(last->constant.is_null || expr->function->is_safe_with(last->type, last->constant, expr->type));
    }
    bool has_room = expr->type.id == TYPE_DECIMAL && expr->type.precision < DECIMAL_MAX_PRECISION;
    return !(has_room && function_has(expr->function, FUNCTION_FITS));
}

bool expr_can_fail(const Expr *expr)
{
    if (expr->kind == EXPR_CALL && function_has(expr->function, FUNCTION_CATCHES))
        return false;
    for (size_t i = 0; i < walked_operands(expr); i++)
        if (expr_can_fail(expr->operands[i]))
            return true;
    return node_can_fail(expr);
}

bool expr_collect_columns(Context *cx, const Expr *expr, ColumnIdList *columns)
{
    if (expr->kind == EXPR_COLUMN) {
        for (size_t i = 0; i < columns->count; i++)
            if (columns->items[i] == expr->column)
                return true;
        return list_push(cx, columns, expr->column);
    }
    for (size_t i = 0; i < walked_operands(expr); i++)
        if (!expr_collect_columns(cx, expr->operands[i], columns))
            return false;
    return true;
}

bool expr_collect_conjuncts(Context *cx, const Expr *expr, ExprList *conjuncts)
{
    if (!expr)
        return false;
    if (expr->kind != EXPR_AND)
        return expr_is_true_constant(expr) || list_push(cx, conjuncts, expr);
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!expr_collect_conjuncts(cx, expr->operands[i], conjuncts))
            return false;
    return true;
}
