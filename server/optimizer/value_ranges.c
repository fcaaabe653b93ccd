#include "optimizer/value_ranges.h"

#include <stdlib.h>

#include "optimizer/expr_index.h"
#include "optimizer/tree.h"

#define NO_GROUP SIZE_MAX

/* Terms by subject. */
typedef struct Groups {
    ExprIndex subjects;
    size_t *of_term; /* NO_GROUP for a term that takes no part */
    size_t *sizes;
} Groups;

/* The part of a term that compares its subject with constants; NULL if the term takes no part. */
typedef const Expr *(*TermReader)(const Expr *term);

const Expr *term_subject(const Expr *term)
{
    bool compares = term->kind == EXPR_COMPARE && term->operands[1]->kind == EXPR_CONSTANT;
    return compares || term->kind == EXPR_IN ? term->operands[0] : NULL;
}

const Expr *expr_one_of(Context *cx, const Expr *subject, ExprList constants)
{
    if (failed(cx))
        return NULL;
    if (constants.count == 0)
        return expr_boolean(cx, false);
    if (constants.count == 1)
        return expr_compare(cx, COMPARE_EQUAL, subject, constants.items[0]);
    return expr_in(cx, subject, constants.items, constants.count);
}

ExprList constants_of(const Expr *term)
{
    return (ExprList){(const Expr **)term->operands + 1, term->operand_count - 1};
}

/* False if no two terms share a subject. */
static bool group_terms(Context *cx, ExprList terms, TermReader read, Groups *groups)
{
    size_t candidates = 0;
    for (size_t i = 0; i < terms.count; i++)
        candidates += read(terms.items[i]) != NULL;
    if (candidates < 2)
        return false;
    groups->of_term = scratch_array(cx, &cx->arena, size_t, terms.count);
    groups->sizes = arena_array(cx, size_t, candidates);
    if (!expr_index_init(cx, &groups->subjects, candidates))
        return false;
    bool shared = false;
    for (size_t i = 0; i < terms.count; i++) {
        const Expr *test = read(terms.items[i]);
        groups->of_term[i] = NO_GROUP;
        if (test && !expr_is_volatile(test->operands[0])) {
            groups->of_term[i] = expr_index_add(&groups->subjects, test->operands[0]);
            shared |= ++groups->sizes[groups->of_term[i]] > 1;
        }
    }
    for (size_t i = 0; i < terms.count; i++)
        if (groups->of_term[i] != NO_GROUP && groups->sizes[groups->of_term[i]] == 1)
            groups->of_term[i] = NO_GROUP;
    return shared;
}

static const Expr *read_inclusion(const Expr *term)
{
    return term_subject(term) && (term->kind == EXPR_IN || term->comparison == COMPARE_EQUAL) ? term : NULL;
}

static const Expr *read_exclusion(const Expr *term)
{
    if (term->kind == EXPR_NOT)
        return term->operands[0]->kind == EXPR_IN ? term->operands[0] : NULL;
    return term_subject(term) && expr_is_comparison(term, COMPARE_NOT_EQUAL) ? term : NULL;
}

ExprList gather_value_lists(Context *cx, ExprKind junction, ExprList terms)
{
    TermReader read = junction == EXPR_OR ? read_inclusion : read_exclusion;
    Groups groups;
    if (!group_terms(cx, terms, read, &groups))
        return terms;
    ExprList *lists = arena_array(cx, ExprList, groups.subjects.count);
    if (!lists)
        return terms;
    for (size_t i = 0; i < terms.count; i++)
        if (groups.of_term[i] != NO_GROUP)
            exprs_append(cx, &lists[groups.of_term[i]], constants_of(read(terms.items[i])));
    ExprList merged = {0};
    for (size_t i = 0; i < terms.count; i++) {
        size_t group = groups.of_term[i];
        if (group == NO_GROUP) {
            list_push(cx, &merged, terms.items[i]);
        } else if (lists[group].count) {
            const Expr *test = expr_one_of(cx, groups.subjects.exprs[group], lists[group]);
            list_push(cx, &merged, junction == EXPR_OR ? test : expr_not(cx, test));
            lists[group].count = 0;
        }
    }
    return merged;
}

typedef struct Range {
    const Expr *lower, *upper; /* comparisons; NULL for no bound */
    ExprList values;
    bool has_values, is_written;
} Range;

static int compare_slots(const void *a, const void *b)
{
    return compare_constants(*(const Expr *const *)a, *(const Expr *const *)b);
}

static bool is_lower_bound(const Expr *term)
{
    return expr_is_comparison(term, COMPARE_GREATER) || expr_is_comparison(term, COMPARE_GREATER_EQUAL);
}

static bool is_upper_bound(const Expr *term)
{
    return expr_is_comparison(term, COMPARE_LESS) || expr_is_comparison(term, COMPARE_LESS_EQUAL);
}

static const Expr *read_restriction(const Expr *term)
{
    return read_inclusion(term) || (term_subject(term) && (is_lower_bound(term) || is_upper_bound(term))) ? term : NULL;
}

static bool bound_admits(const Expr *bound, const Expr *constant)
{
    if (!bound)
        return true;
    int order = compare_constants(constant, bound->operands[1]);
    if (order == 0)
        return bound->comparison == COMPARE_LESS_EQUAL || bound->comparison == COMPARE_GREATER_EQUAL;
    return (order > 0) == is_lower_bound(bound);
}

ExprList common_values(Context *cx, ExprList first, ExprList second)
{
    ExprList common = {0};
    const Expr **sorted = arena_copy(cx, second.items, second.count, sizeof(const Expr *));
    if (!sorted)
        return common;
    qsort(sorted, second.count, sizeof(const Expr *), compare_slots);
    for (size_t i = 0; i < first.count; i++)
        if (bsearch(&first.items[i], sorted, second.count, sizeof(const Expr *), compare_slots))
            list_push(cx, &common, first.items[i]);
    return common;
}

static void narrow(Context *cx, Range *range, const Expr *term)
{
    if (is_lower_bound(term) || is_upper_bound(term)) {
        const Expr **bound = is_lower_bound(term) ? &range->lower : &range->upper;
        if (bound_admits(*bound, term->operands[1]))
            *bound = term;
        return;
    }
    range->values = range->has_values ? common_values(cx, range->values, constants_of(term)) : constants_of(term);
    range->has_values = true;
}

/* False if the range is empty. */
static bool write_range(Context *cx, const Expr *subject, Range *range, ExprList *terms)
{
    const Expr *lower = range->lower, *upper = range->upper;
    if (!range->has_values && lower && upper && compare_constants(lower->operands[1], upper->operands[1]) >= 0) {
        range->values = constants_of(lower);
        range->has_values = true;
    }
    if (!range->has_values) {
        if (lower)
            list_push(cx, terms, lower);
        if (upper)
            list_push(cx, terms, upper);
        return true;
    }
    ExprList admitted = {0};
    for (size_t i = 0; i < range->values.count; i++)
        if (bound_admits(lower, range->values.items[i]) && bound_admits(upper, range->values.items[i]))
            list_push(cx, &admitted, range->values.items[i]);
    list_push(cx, terms, expr_one_of(cx, subject, admitted));
    return admitted.count > 0;
}

ExprList intersect_ranges(Context *cx, ExprList conjuncts)
{
    Groups groups;
    if (!group_terms(cx, conjuncts, read_restriction, &groups))
        return conjuncts;
    Range *ranges = arena_array(cx, Range, groups.subjects.count);
    if (!ranges)
        return conjuncts;
    for (size_t i = 0; i < conjuncts.count; i++)
        if (groups.of_term[i] != NO_GROUP)
            narrow(cx, &ranges[groups.of_term[i]], conjuncts.items[i]);
    ExprList merged = {0};
    for (size_t i = 0; i < conjuncts.count; i++) {
        size_t group = groups.of_term[i];
        if (group == NO_GROUP) {
            list_push(cx, &merged, conjuncts.items[i]);
        } else if (!ranges[group].is_written) {
            ranges[group].is_written = true;
            if (!write_range(cx, groups.subjects.exprs[group], &ranges[group], &merged) && !failed(cx))
                return (ExprList){&merged.items[merged.count - 1], 1};
        }
    }
    return merged;
}
