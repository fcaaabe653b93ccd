#include "optimizer/simplify.h"

#include "expr/evaluator.h"
#include "optimizer/simplify_logic.h"
#include "optimizer/substitute.h"
#include "optimizer/tree.h"
#include "optimizer/value_ranges.h"

static const Expr *simplify(Context *cx, const Expr *expr, bool is_condition);

static bool is_null_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->constant.is_null;
}

/* The list is the expression's own array if no operand changed. */
static ExprList simplified_operands(Context *cx, const Expr *expr, bool are_conditions)
{
    ExprList operands = {(const Expr **)expr->operands, expr->operand_count};
    size_t count = expr->kind == EXPR_IN ? 1 : expr->operand_count;
    for (size_t i = 0; i < count; i++) {
        const Expr *operand = simplify(cx, expr->operands[i], are_conditions);
        if (operand == expr->operands[i])
            continue;
        if (operands.items == (const Expr **)expr->operands)
            operands.items = arena_copy(cx, expr->operands, expr->operand_count, sizeof(const Expr *));
        if (failed(cx))
            return (ExprList){0};
        operands.items[i] = operand;
    }
    return operands;
}

static const Expr *with_simplified_operands(Context *cx, const Expr *expr)
{
    ExprList operands = simplified_operands(cx, expr, false);
    if (failed(cx))
        return NULL;
    return operands.items == (const Expr **)expr->operands ? expr : expr_with_operands(cx, expr, operands.items);
}

static bool is_foldable(const Expr *expr)
{
    if (expr->kind == EXPR_CONSTANT || expr->kind == EXPR_SUBQUERY)
        return false;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (expr->operands[i]->kind != EXPR_CONSTANT)
            return false;
    return !expr_is_volatile(expr);
}

static const Expr *fold(Context *cx, const Expr *expr)
{
    Value value;
    if (evaluate_constant(cx, expr, &value))
        return expr_constant(cx, type_with_nullable(expr->type, value.is_null), value);
    if (failed_with(cx, SQLSTATE_OUT_OF_MEMORY))
        return NULL;
    context_clear_error(cx);
    return expr;
}

static const Expr *simplify_call(Context *cx, const Expr *call)
{
    for (size_t i = 0; i < call->operand_count; i++)
        if (is_null_constant(call->operands[i]) && function_is_strict(call->function))
            return expr_null(cx, call->type);
    return call;
}

static const Expr *simplify_null_test(Context *cx, const Expr *test)
{
    const Expr *operand = test->operands[0];
    return operand->type.nullable || expr_can_fail(operand) ? test : expr_boolean(cx, false);
}

static bool is_case_result(const Expr *expr, size_t operand)
{
    return operand % 2 == 1 || operand + 1 == expr->operand_count;
}

/* CASE WHEN p THEN 1 ELSE 0 END = 1, as BI tools spell p: the comparison moves into the constant results. */
static const Expr *compare_inside_case(Context *cx, const Expr *comparison)
{
    const Expr *choice = comparison->operands[0];
    for (size_t i = 0; i < choice->operand_count; i++)
        if (is_case_result(choice, i) && choice->operands[i]->kind != EXPR_CONSTANT)
            return comparison;
    ExprList operands = {0};
    for (size_t i = 0; i < choice->operand_count; i++) {
        const Expr *operand = choice->operands[i];
        if (is_case_result(choice, i))
            operand = expr_compare(cx, comparison->comparison, operand, comparison->operands[1]);
        list_push(cx, &operands, operand);
    }
    return failed(cx) ? NULL : simplify(cx, expr_case(cx, operands.items, operands.count), true);
}

static const Expr *simplify_null_safe(Context *cx, const Expr *expr, bool is_condition)
{
    const Expr *left = expr->operands[0], *right = expr->operands[1];
    bool is_equality = expr->comparison == COMPARE_NOT_DISTINCT;
    if (is_null_constant(right)) {
        const Expr *test = expr_is_null(cx, left);
        return is_equality ? test : expr_not(cx, test);
    }
    size_t nullable_sides = (size_t)left->type.nullable + right->type.nullable;
    if (nullable_sides == 0 || (nullable_sides == 1 && is_equality && is_condition))
        return expr_compare(cx, is_equality ? COMPARE_EQUAL : COMPARE_NOT_EQUAL, left, right);
    return expr;
}

static const Expr *simplify_comparison(Context *cx, const Expr *expr, bool is_condition)
{
    if (expr->operands[0]->kind == EXPR_CONSTANT && expr->operands[1]->kind != EXPR_CONSTANT)
        expr = expr_compare(cx, comparison_mirrored(expr->comparison), expr->operands[1], expr->operands[0]);
    if (!expr || expr->kind != EXPR_COMPARE)
        return expr;
    if (expr->comparison == COMPARE_NOT_DISTINCT || expr->comparison == COMPARE_DISTINCT)
        return simplify_null_safe(cx, expr, is_condition);
    const Expr *left = expr->operands[0], *right = expr->operands[1];
    if (right->kind != EXPR_CONSTANT)
        return expr;
    if (right->constant.is_null)
        return expr_null(cx, expr->type);
    if (left->kind == EXPR_CASE && is_condition)
        return compare_inside_case(cx, expr);
    bool is_equal = expr->comparison == COMPARE_EQUAL;
    if (left->type.id == TYPE_BOOLEAN && left->kind != EXPR_COLUMN &&
        (is_equal || expr->comparison == COMPARE_NOT_EQUAL))
        return is_equal == expr_is_true_constant(right) ? left : expr_not(cx, left);
    return expr;
}

static const Expr *simplify_in(Context *cx, const Expr *expr, bool is_condition)
{
    size_t nulls = 0;
    for (size_t i = 1; i < expr->operand_count; i++)
        nulls += is_condition && expr->operands[i]->constant.is_null;
    if (nulls == 0 && (expr->operand_count > 2 || expr->operands[1]->constant.is_null))
        return expr;
    ExprList items = {0};
    for (size_t i = 1; i < expr->operand_count; i++)
        if (!expr->operands[i]->constant.is_null)
            list_push(cx, &items, expr->operands[i]);
    return expr_one_of(cx, expr->operands[0], items);
}

/* NOT of the operand with the NOT moved one level in; NULL if it cannot move. */
static const Expr *negation_of(Context *cx, const Expr *operand)
{
    if (operand->kind == EXPR_NOT)
        return operand->operands[0];
    if (operand->kind == EXPR_COMPARE)
        return expr_compare(cx, comparison_negated(operand->comparison), operand->operands[0], operand->operands[1]);
    if (operand->kind != EXPR_AND && operand->kind != EXPR_OR)
        return NULL;
    ExprList terms = {0};
    for (size_t i = 0; i < operand->operand_count; i++)
        list_push(cx, &terms, expr_not(cx, operand->operands[i]));
    if (failed(cx))
        return NULL;
    return operand->kind == EXPR_AND ? expr_or(cx, terms.items, terms.count) : expr_and(cx, terms.items, terms.count);
}

/* A condition whose results are all constants, the TRUE ones first, is the OR of the tests that lead to those. */
static const Expr *case_as_alternatives(Context *cx, ExprList operands)
{
    ExprList tests = {0};
    size_t i = 0;
    for (; i + 1 < operands.count && expr_is_true_constant(operands.items[i + 1]); i += 2) {
        if (i > 0 && expr_can_fail(operands.items[i]))
            return NULL;
        list_push(cx, &tests, operands.items[i]);
    }
    for (; i + 1 < operands.count; i += 2)
        if (!expr_is_never_true(operands.items[i + 1]))
            return NULL;
    if (!expr_is_never_true(operands.items[i]) || (tests.count && expr_can_fail(tests.items[0])))
        return NULL;
    return simplify_junction(cx, EXPR_OR, tests, true);
}

static bool has_operands(const Expr *expr, ExprList operands)
{
    return operands.count == expr->operand_count &&
           memcmp(operands.items, expr->operands, operands.count * sizeof(const Expr *)) == 0;
}

static const Expr *simplify_case(Context *cx, const Expr *expr, bool is_condition)
{
    ExprList operands = {0};
    size_t last = expr->operand_count - 1;
    for (size_t i = 0; i < last; i += 2) {
        const Expr *test = simplify(cx, expr->operands[i], true);
        if (!test)
            return NULL;
        if (expr_is_true_constant(test)) {
            last = i + 1;
            break;
        }
        if (!expr_is_never_true(test)) {
            list_push(cx, &operands, test);
            list_push(cx, &operands, simplify_value(cx, expr->operands[i + 1]));
        }
    }
    list_push(cx, &operands, simplify_value(cx, expr->operands[last]));
    if (failed(cx))
        return NULL;
    if (operands.count == 1)
        return expr_in_place_of(cx, operands.items[0], expr->type);
    const Expr *alternatives = is_condition ? case_as_alternatives(cx, operands) : NULL;
    if (alternatives || has_operands(expr, operands))
        return alternatives ? alternatives : expr;
    return expr_in_place_of(cx, expr_case(cx, operands.items, operands.count), expr->type);
}

static const Expr *simplify_coalesce(Context *cx, const Expr *expr, bool is_condition)
{
    if (is_condition && expr->operand_count == 2 && expr_is_never_true(expr->operands[1]))
        return simplify(cx, expr->operands[0], true);
    ExprList operands = {0};
    for (size_t i = 0; i < expr->operand_count; i++) {
        const Expr *operand = simplify_value(cx, expr->operands[i]);
        if (!operand || (!is_null_constant(operand) && !list_push(cx, &operands, operand)))
            return NULL;
        if (!operand->type.nullable)
            break;
    }
    if (operands.count == 0)
        return expr_null(cx, expr->type);
    if (has_operands(expr, operands))
        return expr;
    const Expr *result = operands.count == 1 ? operands.items[0] : expr_coalesce(cx, operands.items, operands.count);
    return expr_in_place_of(cx, result, expr->type);
}

static const Expr *simplify_and_or(Context *cx, const Expr *expr, bool is_condition)
{
    return simplify_junction(cx, expr->kind, simplified_operands(cx, expr, is_condition), is_condition);
}

/* For the kinds that always evaluate all their operands, once those are simplified. */
static const Expr *simplify_strict(Context *cx, const Expr *expr, bool is_condition)
{
    if (!expr)
        return NULL;
    if (is_foldable(expr))
        return fold(cx, expr);
    switch (expr->kind) {
    case EXPR_CALL:
        return simplify_call(cx, expr);
    case EXPR_COMPARE:
        return simplify_comparison(cx, expr, is_condition);
    case EXPR_IS_NULL:
        return simplify_null_test(cx, expr);
    case EXPR_IN:
        return simplify_in(cx, expr, is_condition);
    default:
        return expr;
    }
}

static const Expr *simplify_node(Context *cx, const Expr *expr, bool is_condition)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
    case EXPR_COLUMN:
    case EXPR_PARAMETER:
        return expr;
    case EXPR_AND:
    case EXPR_OR:
        return simplify_and_or(cx, expr, is_condition);
    case EXPR_CASE:
        return simplify_case(cx, expr, is_condition);
    case EXPR_COALESCE:
        return simplify_coalesce(cx, expr, is_condition);
    case EXPR_NOT: {
        const Expr *negation = negation_of(cx, expr->operands[0]);
        if (negation)
            return simplify(cx, negation, is_condition);
        break;
    }
    default:
        break;
    }
    return simplify_strict(cx, with_simplified_operands(cx, expr), is_condition);
}

static const Expr *simplify(Context *cx, const Expr *expr, bool is_condition)
{
    expr = expr && !failed(cx) ? simplify_node(cx, expr, is_condition) : NULL;
    return expr && is_condition && is_null_constant(expr) ? expr_boolean(cx, false) : expr;
}

const Expr *simplify_value(Context *cx, const Expr *expr)
{
    return simplify(cx, expr, false);
}

const Expr *simplify_condition(Context *cx, const Expr *condition)
{
    return simplify(cx, condition, true);
}

static const Expr *simplify_own(Context *cx, const Expr *expr, void *argument)
{
    const Rel *rel = argument;
    bool is_condition = rel->kind == REL_FILTER || rel->kind == REL_SCAN ||
                        (rel->kind == REL_JOIN && expr == rel->join.condition && expr != rel->join.mark_test);
    return is_condition ? simplify_condition(cx, expr) : simplify_value(cx, expr);
}

const Rel *rel_simplified(Context *cx, const Rel *rel)
{
    return rel_map_exprs(cx, rel, simplify_own, (void *)rel);
}
