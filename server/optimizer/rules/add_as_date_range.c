/* YEAR(d) = 1997 => d >= DATE '1997-01-01' AND d < DATE '1998-01-01', which prunes blocks and needs no arithmetic.
 * The same goes for DATE_TRUNC, and for casts between DATE and TIMESTAMP, under = < <= > >=. */
#include "function/time/time_unit.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"
#include "optimizer/value_ranges.h"
#include "shared/calendar.h"
#include "shared/type_table.h"

/* In microseconds: where the function first reaches the constant, and where it first exceeds it. */
typedef struct Period {
    int64_t start, end;
} Period;

static int64_t as_micros(const Expr *constant)
{
    return constant->constant.integer * (constant->type.id == TYPE_DATE ? MICROS_PER_DAY : 1);
}

static int64_t month_start(int64_t months)
{
    return date_from_civil((CivilDate){(int32_t)(months / 12), (int32_t)(months % 12) + 1, 1}) * MICROS_PER_DAY;
}

/* For a function that rounds down to multiples of the unit. A constant between two multiples is never reached. */
static Period period_of(const TimeUnitInfo *unit, int64_t instant)
{
    Period period;
    if (unit->months) {
        CivilDate date = date_to_civil(timestamp_date(instant));
        int64_t months = ((int64_t)date.year * 12 + date.month - 1) / unit->months * unit->months;
        period = (Period){month_start(months), month_start(months + unit->months)};
    } else {
        period.start = instant - floor_modulo(instant, unit->microseconds);
        period.end = period.start + unit->microseconds;
    }
    return period.start == instant ? period : (Period){period.end, period.end};
}

static bool is_date_or_timestamp(const Expr *expr)
{
    return expr->type.id == TYPE_DATE || expr->type.id == TYPE_TIMESTAMP;
}

/* The date or timestamp that the subject is a function of; NULL if this is no such function. */
static const Expr *invert(const Expr *subject, const Expr *constant, Period *period)
{
    const Expr *operand = subject->operand_count ? subject->operands[subject->operand_count - 1] : NULL;
    if (!operand || !is_date_or_timestamp(operand) || constant->constant.is_null)
        return NULL;
    if (subject->kind == EXPR_CAST && is_date_or_timestamp(subject) && subject->type.id != operand->type.id) {
        *period = period_of(&time_units[UNIT_DAY], as_micros(constant));
        return operand;
    }
    TimeUnit unit;
    if (subject->kind != EXPR_CALL || subject->operand_count != 2 || subject->operands[0]->kind != EXPR_CONSTANT ||
        !type_is_text(subject->operands[0]->type) || !time_unit_find(subject->operands[0]->constant.string, &unit))
        return NULL;
    int64_t year = constant->constant.integer;
    if (expr_is_call(subject, "EXTRACT") && unit == UNIT_YEAR && type_is_integer(constant->type) && year >= 1 &&
        year <= date_to_civil(DATE_MAX).year) {
        *period = (Period){month_start(year * 12), month_start((year + 1) * 12)};
        return operand;
    }
    bool is_regular = (unit >= UNIT_SECOND && unit <= UNIT_DAY) || (unit >= UNIT_MONTH && unit <= UNIT_YEAR);
    if (!expr_is_call(subject, "DATE_TRUNC") || !is_regular || !is_date_or_timestamp(constant))
        return NULL;
    *period = period_of(&time_units[unit], as_micros(constant));
    return operand;
}

/* operand >= instant, or operand < instant. */
static const Expr *bound(Context *cx, const Expr *operand, bool is_lower, int64_t instant)
{
    int64_t value = operand->type.id == TYPE_DATE ? -floor_divide(-instant, MICROS_PER_DAY) : instant;
    Comparison comparison = is_lower ? COMPARE_GREATER_EQUAL : COMPARE_LESS;
    if (value > type_table[operand->type.id].maximum) {
        value = type_table[operand->type.id].maximum;
        comparison = is_lower ? COMPARE_GREATER : COMPARE_LESS_EQUAL;
    }
    const Expr *constant = expr_constant(cx, type_with_nullable(operand->type, false), (Value){.integer = value});
    return expr_compare(cx, comparison, operand, constant);
}

void add_as_date_range(Context *cx, const Expr *conjunct, ExprList *conjuncts)
{
    Period period;
    const Expr *operand = NULL;
    if (conjunct->kind == EXPR_COMPARE && term_subject(conjunct) && conjunct->comparison != COMPARE_NOT_EQUAL &&
        conjunct->comparison <= COMPARE_GREATER_EQUAL)
        operand = invert(conjunct->operands[0], conjunct->operands[1], &period);
    if (!operand || !expr_is_movable(operand)) {
        list_push(cx, conjuncts, conjunct);
        return;
    }
    Comparison comparison = conjunct->comparison;
    const Expr *lower = NULL, *upper = NULL;
    if (comparison != COMPARE_LESS && comparison != COMPARE_LESS_EQUAL)
        lower = bound(cx, operand, true, comparison == COMPARE_GREATER ? period.end : period.start);
    if (comparison != COMPARE_GREATER && comparison != COMPARE_GREATER_EQUAL)
        upper = bound(cx, operand, false, comparison == COMPARE_LESS ? period.start : period.end);
    if (lower)
        add_as_date_range(cx, lower, conjuncts);
    if (upper)
        add_as_date_range(cx, upper, conjuncts);
}
