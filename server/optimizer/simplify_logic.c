#include "optimizer/simplify_logic.h"

#include "optimizer/expr_index.h"
#include "optimizer/tree.h"
#include "optimizer/value_ranges.h"

static ExprList single(Context *cx, const Expr *term)
{
    ExprList list = {0};
    list_push(cx, &list, term);
    return list;
}

static const Expr *build_junction(Context *cx, ExprKind junction, ExprList terms)
{
    if (failed(cx))
        return NULL;
    return junction == EXPR_AND ? expr_and(cx, terms.items, terms.count) : expr_or(cx, terms.items, terms.count);
}

/* Also drops neutral constants. A constant that decides the whole is returned alone. */
static ExprList flatten(Context *cx, ExprKind junction, ExprList terms)
{
    ExprList flat = {0};
    for (size_t i = 0; i < terms.count; i++) {
        const Expr *term = terms.items[i];
        if (term->kind == junction)
            exprs_append(cx, &flat, (ExprList){(const Expr **)term->operands, term->operand_count});
        else if (term->kind != EXPR_CONSTANT || term->constant.is_null)
            list_push(cx, &flat, term);
        else if (expr_is_true_constant(term) == (junction == EXPR_OR))
            return single(cx, term);
    }
    return flat;
}

static ExprList without_repeats(Context *cx, ExprList terms)
{
    ExprIndex seen;
    if (!expr_index_init(cx, &seen, terms.count))
        return terms;
    size_t kept = 0;
    for (size_t i = 0; i < terms.count; i++) {
        size_t next = seen.count;
        if (expr_index_add(&seen, terms.items[i]) == next || expr_is_volatile(terms.items[i]))
            terms.items[kept++] = terms.items[i];
    }
    terms.count = kept;
    return terms;
}

static bool is_null_test_of(const Expr *test, const Expr *operand)
{
    return test->kind == EXPR_IS_NULL && expr_equal(test->operands[0], operand);
}

static bool tests_both_null(const Expr *term, const Expr *equality)
{
    if (term->kind != EXPR_AND || term->operand_count != 2)
        return false;
    const Expr *const *tests = term->operands, *const *sides = equality->operands;
    return (is_null_test_of(tests[0], sides[0]) && is_null_test_of(tests[1], sides[1])) ||
           (is_null_test_of(tests[0], sides[1]) && is_null_test_of(tests[1], sides[0]));
}

/* a = b OR (a IS NULL AND b IS NULL). Only in a condition: with one NULL it is UNKNOWN, not FALSE. */
static const Expr *as_null_safe_equality(Context *cx, ExprList terms)
{
    for (size_t i = 0; terms.count == 2 && i < 2; i++) {
        const Expr *equality = terms.items[i];
        if (expr_is_comparison(equality, COMPARE_EQUAL) && tests_both_null(terms.items[1 - i], equality) &&
            !expr_is_volatile(equality))
            return expr_compare(cx, COMPARE_NOT_DISTINCT, equality->operands[0], equality->operands[1]);
    }
    return NULL;
}

/* For each conjunct of the first term, the number of leading terms that have it. */
static size_t *count_sharers(Context *cx, ExprList terms, ExprIndex *candidates)
{
    ExprList first = conjuncts_of(&terms.items[0]);
    size_t *sharers = arena_array(cx, size_t, first.count);
    if (!sharers || !expr_index_init(cx, candidates, first.count))
        return NULL;
    for (size_t i = 0; i < first.count; i++)
        if (expr_is_movable(first.items[i]))
            expr_index_add(candidates, first.items[i]);
    for (size_t t = 0; t < terms.count; t++) {
        ExprList conjuncts = conjuncts_of(&terms.items[t]);
        bool shares = false;
        for (size_t i = 0; i < conjuncts.count; i++) {
            ptrdiff_t number = expr_index_find(candidates, conjuncts.items[i]);
            if (number >= 0 && sharers[number] == t) {
                sharers[number]++;
                shares = true;
            }
        }
        if (!shares)
            return NULL;
    }
    return sharers;
}

/* (a AND b) OR (a AND c) => a AND (b OR c). NULL if the terms share nothing. */
static const Expr *factor(Context *cx, ExprList terms, bool is_condition)
{
    ExprIndex candidates;
    const size_t *sharers = count_sharers(cx, terms, &candidates);
    if (!sharers)
        return NULL;
    ExprList factors = {0}, remainders = {0};
    for (size_t i = 0; i < candidates.count; i++)
        if (sharers[i] == terms.count)
            list_push(cx, &factors, candidates.exprs[i]);
    for (size_t t = 0; t < terms.count; t++) {
        ExprList conjuncts = conjuncts_of(&terms.items[t]), rest = {0};
        for (size_t i = 0; i < conjuncts.count; i++) {
            ptrdiff_t number = expr_index_find(&candidates, conjuncts.items[i]);
            if (number < 0 || sharers[number] != terms.count)
                list_push(cx, &rest, conjuncts.items[i]);
        }
        list_push(cx, &remainders, conjunction(cx, rest));
    }
    list_push(cx, &factors, simplify_junction(cx, EXPR_OR, remainders, is_condition));
    return simplify_junction(cx, EXPR_AND, factors, is_condition);
}

static ExprList simplify_alternatives(Context *cx, ExprList terms, bool is_condition)
{
    const Expr *whole = is_condition ? as_null_safe_equality(cx, terms) : NULL;
    if (!whole && terms.count > 1)
        whole = factor(cx, terms, is_condition);
    return whole ? single(cx, whole) : terms;
}

ExprList simplify_terms(Context *cx, ExprKind junction, ExprList terms, bool is_condition)
{
    if (failed(cx))
        return (ExprList){0};
    terms = flatten(cx, junction, terms);
    if (terms.count < 2)
        return terms;
    terms = gather_value_lists(cx, junction, without_repeats(cx, terms));
    if (failed(cx))
        return (ExprList){0};
    if (junction == EXPR_OR)
        return simplify_alternatives(cx, terms, is_condition);
    return is_condition ? failing_last(cx, intersect_ranges(cx, terms)) : terms;
}

const Expr *simplify_junction(Context *cx, ExprKind junction, ExprList terms, bool is_condition)
{
    return build_junction(cx, junction, simplify_terms(cx, junction, terms, is_condition));
}
