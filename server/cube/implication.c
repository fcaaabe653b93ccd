#include "cube/implication.h"

#include "catalog/model/segment.h"
#include "optimizer/value_ranges.h"

static bool order_meets(Comparison comparison, int order)
{
    switch (comparison) {
    case COMPARE_EQUAL:
    case COMPARE_NOT_DISTINCT:
        return order == 0;
    case COMPARE_LESS:
        return order < 0;
    case COMPARE_LESS_EQUAL:
        return order <= 0;
    case COMPARE_GREATER:
        return order > 0;
    case COMPARE_GREATER_EQUAL:
        return order >= 0;
    default:
        return order != 0;
    }
}

/* `goal` is an IN or a comparison with a constant. */
static bool values_meet(Context *cx, ExprList values, const Expr *goal)
{
    if (goal->kind == EXPR_IN)
        return common_values(cx, values, constants_of(goal)).count == values.count;
    const Expr *bound = goal->operands[1];
    for (size_t i = 0; i < values.count; i++)
        if (!values.items[i]->constant.is_null &&
            (bound->constant.is_null || !order_meets(goal->comparison, compare_constants(values.items[i], bound))))
            return false;
    return true;
}

static bool is_upper_bound(Comparison comparison)
{
    return comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL;
}

/* The goal must hold of everything beyond the bound, and of the bound itself if that is included. */
static bool range_meets(const Expr *given, const Expr *goal)
{
    if (goal->kind != EXPR_COMPARE || goal->operands[1]->constant.is_null)
        return false;
    int beyond = is_upper_bound(given->comparison) ? -1 : 1;
    int order = compare_constants(given->operands[1], goal->operands[1]);
    bool is_included = order_meets(given->comparison, 0);
    return order * beyond >= 0 && order_meets(goal->comparison, beyond) &&
           (order != 0 || !is_included || order_meets(goal->comparison, 0));
}

static bool restriction_implies(Context *cx, const JoinMatch *match, const Expr *given, const Expr *goal)
{
    Restriction restriction = conjunct_restriction(given);
    if (restriction == RESTRICTS_NOTHING)
        return false;
    if (goal->kind == EXPR_NOT && goal->operands[0]->kind == EXPR_IS_NULL)
        return match_same(match, goal->operands[0]->operands[0], given->operands[0]);
    bool has_constants =
        goal->kind == EXPR_IN || (goal->kind == EXPR_COMPARE && goal->operands[1]->kind == EXPR_CONSTANT);
    if (!has_constants || !match_same(match, goal->operands[0], given->operands[0]))
        return false;
    return restriction == RESTRICTS_TO_RANGE ? range_meets(given, goal) : values_meet(cx, constants_of(given), goal);
}

static bool implies(Context *cx, const JoinMatch *match, const Expr *given, const Expr *goal)
{
    if (match_same(match, goal, given))
        return true;
    if (given->kind == EXPR_OR || given->kind == EXPR_AND) {
        bool needs_all = given->kind == EXPR_OR;
        for (size_t i = 0; i < given->operand_count; i++)
            if (implies(cx, match, given->operands[i], goal) != needs_all)
                return !needs_all;
        return needs_all;
    }
    for (size_t i = 0; goal->kind == EXPR_OR && i < goal->operand_count; i++)
        if (implies(cx, match, given, goal->operands[i]))
            return true;
    return restriction_implies(cx, match, given, goal);
}

static bool star_implies(Context *cx, const JoinMatch *match, const Expr *of_model)
{
    ConjunctList conjuncts = match->star->conjuncts;
    for (size_t i = 0; i < conjuncts.count; i++)
        if (implies(cx, match, conjuncts.items[i].expr, of_model))
            return true;
    return false;
}

const Expr *star_unproved_filter(Context *cx, const JoinMatch *match)
{
    ExprList filter = match->model->filter;
    for (size_t i = 0; i < filter.count; i++)
        if (!star_implies(cx, match, filter.items[i]))
            return filter.items[i];
    return NULL;
}

static RowRegion narrowed(RowRegion region, const Expr *conjunct, Restriction restriction)
{
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (size_t i = 1; i < conjunct->operand_count; i++) {
        Value value = conjunct->operands[i]->constant;
        low = value.is_null ? low : MIN(low, value.integer);
        high = value.is_null ? high : MAX(high, value.integer);
    }
    if (restriction == RESTRICTS_TO_RANGE) {
        bool is_upper = is_upper_bound(conjunct->comparison), is_open = !order_meets(conjunct->comparison, 0);
        low = is_upper ? INT64_MIN : low + (is_open && low < INT64_MAX);
        high = is_upper ? high - (is_open && high > INT64_MIN) : INT64_MAX;
    }
    return region_with_range(region, MAX(region.low, low), MIN(region.high, high));
}

RowRegion star_partition_range(const JoinMatch *match, RowRegion region)
{
    ConjunctList conjuncts = match->star->conjuncts;
    for (size_t i = 0; region.column && i < conjuncts.count; i++) {
        const Expr *conjunct = conjuncts.items[i].expr;
        Restriction restriction = conjunct_restriction(conjunct);
        if (restriction == RESTRICTS_NOTHING || conjunct->operands[0]->kind != EXPR_COLUMN)
            continue;
        ColumnId column = match_column(match, conjunct->operands[0]->column);
        if (model_first_twin(match->model, column) == model_column(FACT_ROLE, region.column))
            region = narrowed(region, conjunct, restriction);
    }
    return region;
}
