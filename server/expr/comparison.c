/* Comparisons and IN. Their operands are brought to one form with as few casts as can be, so that scans and joins see
 * bare columns. */
#include "expr/node.h"
#include "function/decimal.h"

enum {
    TEXT_AS_NUMBER_SCALE = 18 /* leaves room for any BIGINT */
};

Comparison comparison_mirrored(Comparison comparison)
{
    static const Comparison mirrored[] = {COMPARE_EQUAL,         COMPARE_NOT_EQUAL, COMPARE_GREATER,
                                          COMPARE_GREATER_EQUAL, COMPARE_LESS,      COMPARE_LESS_EQUAL,
                                          COMPARE_NOT_DISTINCT,  COMPARE_DISTINCT};
    return mirrored[comparison];
}

Comparison comparison_negated(Comparison comparison)
{
    static const Comparison negated[] = {COMPARE_NOT_EQUAL, COMPARE_EQUAL,       COMPARE_GREATER_EQUAL,
                                         COMPARE_GREATER,   COMPARE_LESS_EQUAL,  COMPARE_LESS,
                                         COMPARE_DISTINCT,  COMPARE_NOT_DISTINCT};
    return negated[comparison];
}

static bool have_one_form(Type a, Type b)
{
    if (type_is_exact_numeric(a) && type_is_exact_numeric(b))
        return physical_of(a) == physical_of(b) && a.scale == b.scale;
    return a.id == b.id || (type_is_text(a) && type_is_text(b)) || (type_is_floating(a) && type_is_floating(b));
}

static bool is_constant_value(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && !expr->constant.is_null;
}

/* Text that meets another type is read as that type, with room for whatever fraction or time of day it has. */
static const Expr *read_text_as(Context *cx, const Expr *text, Type other)
{
    if (other.id == TYPE_DATE)
        return expr_cast(cx, text, type_of(TYPE_TIMESTAMP));
    if (type_is_exact_numeric(other) && is_constant_value(text))
        return expr_cast(cx, text, type_decimal(0, 0));
    if (type_is_exact_numeric(other))
        return expr_cast(cx, text, type_decimal(DECIMAL_MAX_PRECISION, MAX(TEXT_AS_NUMBER_SCALE, other.scale)));
    return expr_cast(cx, text, type_of(other.id));
}

/* Moves the operand into the other's family of types, if it is the one that has to move. */
static const Expr *approach(Context *cx, const Expr *operand, Type other)
{
    if (operand->type.id == TYPE_NULL)
        return expr_cast(cx, operand, other);
    if (type_is_text(operand->type) && !type_is_text(other) && other.id != TYPE_NULL)
        return read_text_as(cx, operand, other);
    if (operand->type.id == TYPE_BOOLEAN && type_is_numeric(other))
        return expr_cast(cx, operand, type_of(TYPE_TINYINT));
    if (operand->type.id == TYPE_DECIMAL && other.id == TYPE_REAL && is_constant_value(operand))
        return expr_cast(cx, operand, other); /* so that 0.1 finds the REAL that was stored from 0.1 */
    return operand;
}

/* The constant in the given type, if that is the same value; otherwise NULL. */
static const Expr *exactly_as(Context *cx, const Expr *constant, Type type)
{
    Type own = constant->type;
    if (type_equal(own, type) || (physical_of(own) == PHYSICAL_STRING && have_one_form(own, type)))
        return constant;
    if (constant->constant.is_null)
        return cast_exists(own, type) ? expr_null(cx, type) : NULL;
    if (type_is_integer(own) && type_is_integer(type))
        return exact_fits(type, constant->constant.integer) ? expr_constant(cx, type, constant->constant) : NULL;
    Type common;
    if (type.id == TYPE_BOOLEAN ? !type_is_numeric(own) : !type_common(own, type, &common) || type_is_text(common))
        return NULL;
    if (type_is_floating(own) && type_is_exact_numeric(type) && !cast_is_lossless(type, type_of(TYPE_DOUBLE)))
        return NULL; /* several values of the type would round to the constant */
    const Expr *converted = expr_try_cast(cx, constant, type);
    if (!converted || !is_constant_value(converted))
        return NULL;
    if (type.id == TYPE_DOUBLE)
        return converted;
    if (type.id == TYPE_REAL) { /* cast back, it would be rounded to the constant's own digits */
        const Expr *as_double = expr_cast(cx, constant, type_of(TYPE_DOUBLE));
        return as_double && compare_constants(as_double, converted) == 0 ? converted : NULL;
    }
    const Expr *back = expr_try_cast(cx, converted, own);
    return back && value_compare(physical_of(own), back->constant, constant->constant) == 0 ? converted : NULL;
}

static const Expr *under_widening(const Expr *expr)
{
    while (expr->kind == EXPR_CAST && cast_is_lossless(expr->operands[0]->type, expr->type) &&
           expr->operands[0]->type.id != TYPE_TIME)
        expr = expr->operands[0];
    return expr;
}

/* Tries to give the constant the type of what it is compared with. */
static bool fit_constant(Context *cx, const Expr **operand, const Expr **constant)
{
    if ((*constant)->kind != EXPR_CONSTANT || (*operand)->kind == EXPR_CONSTANT)
        return false;
    const Expr *bare = under_widening(*operand), *fitted = exactly_as(cx, *constant, bare->type);
    if (fitted) {
        *operand = bare;
        *constant = fitted;
    }
    return fitted != NULL;
}

static bool comparable_type(Context *cx, Type a, Type b, Type *common)
{
    return type_common(a, b, common) ||
           reject(cx, SQLSTATE_SYNTAX, "cannot compare %s with %s", TYPE_TEXT(a), TYPE_TEXT(b));
}

static const Expr *in_form_of(Context *cx, const Expr *operand, Type type)
{
    if (!operand || have_one_form(operand->type, type))
        return operand;
    return expr_convert(cx, operand, type, type.id == TYPE_DECIMAL ? CAST_COMPARE : CAST_EXPLICIT);
}

const Expr *expr_compare(Context *cx, Comparison comparison, const Expr *left, const Expr *right)
{
    if (!left || !right)
        return NULL;
    const Expr *sides[] = {approach(cx, left, right->type), approach(cx, right, left->type)};
    if (!operands_present(sides, 2))
        return NULL;
    if (!fit_constant(cx, &sides[0], &sides[1]) && !fit_constant(cx, &sides[1], &sides[0]) &&
        !have_one_form(sides[0]->type, sides[1]->type)) {
        Type common;
        if (!comparable_type(cx, sides[0]->type, sides[1]->type, &common))
            return NULL;
        sides[0] = in_form_of(cx, sides[0], common);
        sides[1] = in_form_of(cx, sides[1], common);
    }
    return node_new(cx, (Expr){EXPR_COMPARE, type_of(TYPE_BOOLEAN), .comparison = comparison}, sides, 2);
}

/* Whether the test is `subject = constant`, for the subject that an IN list has so far. */
static bool joins_list(const Expr *test, ExprList list)
{
    return test->operands[1]->kind == EXPR_CONSTANT &&
           (list.count == 0 || expr_equal(test->operands[0], list.items[0]));
}

/* Each item is compared as = would. Constants that leave the operand as it is form one list; those that convert it,
 * as 1.5 does an integer, form another if they agree. */
const Expr *expr_in(Context *cx, const Expr *operand, const Expr *const *items, size_t count)
{
    if (!operand || !operands_present(items, count))
        return NULL;
    ExprList lists[2] = {0}, tests = {0};
    const Expr *bare = under_widening(operand);
    list_push(cx, &lists[0], bare);
    for (size_t i = 0; i < count && !failed(cx); i++) {
        bool is_plain = items[i]->kind == EXPR_CONSTANT && bare->type.id != TYPE_NULL && bare->type.id != TYPE_REAL;
        const Expr *fitted = is_plain ? exactly_as(cx, items[i], bare->type) : NULL;
        const Expr *test = fitted ? NULL : expr_compare(cx, COMPARE_EQUAL, operand, items[i]);
        if (fitted) {
            list_push(cx, &lists[0], fitted);
        } else if (test && (joins_list(test, lists[0]) || joins_list(test, lists[1]))) {
            ExprList *list = &lists[!joins_list(test, lists[0])];
            if (list->count == 0)
                list_push(cx, list, test->operands[0]);
            list_push(cx, list, test->operands[1]);
        } else {
            list_push(cx, &tests, test);
        }
    }
    ExprList terms = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i].count > 1)
            list_push(cx, &terms, node_new(cx, (Expr){EXPR_IN, type_of(TYPE_BOOLEAN)}, lists[i].items, lists[i].count));
    for (size_t i = 0; i < tests.count; i++)
        list_push(cx, &terms, tests.items[i]);
    return failed(cx) ? NULL : expr_or(cx, terms.items, terms.count);
}
