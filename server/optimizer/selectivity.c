#include "optimizer/selectivity.h"

#include <math.h>

#include "optimizer/tree.h"
#include "optimizer/value_ranges.h"

/* Guesses, where statistics say nothing. */
#define SHARE_OF_RANGE 0.33
#define SHARE_OF_PATTERN 0.1
#define SHARE_OF_NULLS 0.1
#define SHARE_OF_OTHER 0.5

/* The share of the column's values that pass `term`, a comparison with constants. Narrows the range to match. */
static double restrict_values(ColumnEstimate *column, const Expr *term)
{
    if (term->kind == EXPR_IN)
        return fmin(1, (double)(term->operand_count - 1) / column->distinct);
    Comparison comparison = term->comparison;
    if (comparison == COMPARE_EQUAL || comparison == COMPARE_NOT_DISTINCT)
        return 1 / column->distinct;
    if (comparison == COMPARE_NOT_EQUAL || comparison == COMPARE_DISTINCT)
        return 1 - 1 / fmax(column->distinct, 2);
    double bound;
    if (!column->has_range || !value_as_number(term->operands[1]->type, term->operands[1]->constant, &bound))
        return SHARE_OF_RANGE;
    /* Each value is given the width of the gap between two values. */
    double span = column->max - column->min, gap = span > 0 ? span / fmax(column->distinct - 1, 1) : 1;
    double excess = comparison == COMPARE_LESS || comparison == COMPARE_GREATER ? gap : 0;
    if (comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL)
        column->max = fmin(column->max, bound - excess);
    else
        column->min = fmax(column->min, bound + excess);
    column->max = fmax(column->max, column->min);
    return fmin(1, (column->max - column->min + gap) / (span + gap));
}

static double restrict_column(ColumnEstimate *column, const Expr *term)
{
    double share = restrict_values(column, term), rows = share * (1 - column->null_share);
    column->distinct = fmax(1, column->distinct * share);
    column->null_share = 0;
    return rows;
}

static double comparison_selectivity(Estimator *estimator, const Expr *term)
{
    const Expr *left = term->operands[0];
    if (term_subject(term)) {
        ColumnEstimate column = left->kind == EXPR_COLUMN
                                    ? *estimator_column(estimator, left->column)
                                    : (ColumnEstimate){.distinct = fmin(estimate_distinct(estimator, left), 100)};
        return restrict_column(&column, term);
    }
    if (term->comparison >= COMPARE_LESS && term->comparison <= COMPARE_GREATER_EQUAL)
        return SHARE_OF_OTHER;
    double equal = 1 / fmax(estimate_distinct(estimator, left), estimate_distinct(estimator, term->operands[1]));
    return term->comparison == COMPARE_EQUAL || term->comparison == COMPARE_NOT_DISTINCT ? equal
                                                                                         : fmax(1 - equal, equal);
}

double selectivity(Estimator *estimator, const Expr *condition)
{
    const Expr *operand = condition->operand_count ? condition->operands[0] : NULL;
    double share = 1;
    switch (condition->kind) {
    case EXPR_CONSTANT:
        return expr_is_true_constant(condition);
    case EXPR_COMPARE:
    case EXPR_IN:
        return comparison_selectivity(estimator, condition);
    case EXPR_AND:
        for (size_t i = 0; i < condition->operand_count; i++)
            share *= selectivity(estimator, condition->operands[i]);
        return share;
    case EXPR_OR:
        for (size_t i = 0; i < condition->operand_count; i++)
            share *= 1 - selectivity(estimator, condition->operands[i]);
        return 1 - share;
    case EXPR_NOT:
        return fmax(1 - selectivity(estimator, operand), SHARE_OF_PATTERN);
    case EXPR_IS_NULL:
        /* Statistics do not see the NULLs of outer joins. */
        share = operand->kind == EXPR_COLUMN ? estimator_column(estimator, operand->column)->null_share : 0;
        return share > 0 ? share : SHARE_OF_NULLS;
    case EXPR_CALL:
        return expr_is_call(condition, "$ATTEMPT") ? selectivity(estimator, operand) : SHARE_OF_PATTERN;
    default:
        return SHARE_OF_OTHER;
    }
}

double apply_conjuncts(Estimator *estimator, ExprList conjuncts)
{
    double share = 1;
    for (size_t i = 0; i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i], *subject = term_subject(conjunct);
        if (subject && subject->kind == EXPR_COLUMN)
            share *= restrict_column(estimator_column(estimator, subject->column), conjunct);
        else
            share *= selectivity(estimator, conjunct);
    }
    return share;
}
