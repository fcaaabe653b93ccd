#include "storage/scan/range_set.h"

#include <stdlib.h>

typedef LIST(ImageRange) RangeList;

const uint8_t comparison_zones[] = {
    [COMPARE_EQUAL] = ZONE_EQUAL,        [COMPARE_NOT_EQUAL] = ZONE_BELOW | ZONE_ABOVE,
    [COMPARE_LESS] = ZONE_BELOW,         [COMPARE_LESS_EQUAL] = ZONE_BELOW | ZONE_EQUAL,
    [COMPARE_GREATER] = ZONE_ABOVE,      [COMPARE_GREATER_EQUAL] = ZONE_ABOVE | ZONE_EQUAL,
    [COMPARE_NOT_DISTINCT] = ZONE_EQUAL, [COMPARE_DISTINCT] = ZONE_BELOW | ZONE_ABOVE,
};

/* Ranges in any order, on their way to a set. Failures are in cx. */
typedef struct Collector {
    Context *cx;
    const PartColumn *column;
    RangeList ranges;
    bool has_null;
} Collector;

bool condition_has_ranges(const Expr *condition)
{
    const Expr *const *operands = condition->operands;
    switch (condition->kind) {
    case EXPR_COLUMN:
        return true;
    case EXPR_IS_NULL:
    case EXPR_IN:
        return operands[0]->kind == EXPR_COLUMN;
    case EXPR_COMPARE:
        return (operands[0]->kind == EXPR_COLUMN && operands[1]->kind == EXPR_CONSTANT) ||
               (operands[1]->kind == EXPR_COLUMN && operands[0]->kind == EXPR_CONSTANT);
    case EXPR_AND:
    case EXPR_OR:
    case EXPR_NOT:
        for (size_t i = 0; i < condition->operand_count; i++) {
            if (!condition_has_ranges(operands[i]))
                return false;
        }
        return true;
    default:
        return false;
    }
}

bool condition_reads_only_length(const Expr *condition)
{
    if (condition->kind == EXPR_CONSTANT && !condition->constant.is_null)
        return physical_of(condition->type) == PHYSICAL_STRING && condition->constant.string.length == 0;
    for (size_t i = 0; i < condition->operand_count; i++) {
        if (!condition_reads_only_length(condition->operands[i]))
            return false;
    }
    return true;
}

static void add_range(Collector *collector, Int128 low, Int128 high)
{
    if (low <= high)
        list_push(collector->cx, &collector->ranges, (ImageRange){(int64_t)low, (int64_t)high});
}

static void add_zones(Collector *collector, Value constant, unsigned zones)
{
    Int128 equal = column_first_image(collector->column, constant, false);
    Int128 above = column_first_image(collector->column, constant, true);
    if (zones & ZONE_BELOW)
        add_range(collector, INT64_MIN, equal - 1);
    if (zones & ZONE_EQUAL)
        add_range(collector, equal, above - 1);
    if (zones & ZONE_ABOVE)
        add_range(collector, above, INT64_MAX);
}

static int by_low(const void *left, const void *right)
{
    const ImageRange *a = left, *b = right;
    return (a->low > b->low) - (a->low < b->low);
}

static RangeSet finish(Collector *collector)
{
    ImageRange *ranges = collector->ranges.items;
    size_t count = 0;
    if (collector->ranges.count > 1)
        qsort(ranges, collector->ranges.count, sizeof *ranges, by_low);
    for (size_t i = 0; i < collector->ranges.count; i++) {
        if (count > 0 && ranges[i].low <= (Int128)ranges[count - 1].high + 1)
            ranges[count - 1].high = MAX(ranges[count - 1].high, ranges[i].high);
        else
            ranges[count++] = ranges[i];
    }
    return (RangeSet){ranges, count, collector->has_null};
}

static void add_complement(Collector *collector, RangeSet set)
{
    Int128 next = INT64_MIN;
    for (size_t i = 0; i < set.count; i++) {
        add_range(collector, next, (Int128)set.ranges[i].low - 1);
        next = (Int128)set.ranges[i].high + 1;
    }
    add_range(collector, next, INT64_MAX);
}

static void collect_comparison(Collector *collector, const Expr *comparison, bool outcome)
{
    bool is_mirrored = comparison->operands[0]->kind == EXPR_CONSTANT;
    Value constant = comparison->operands[is_mirrored ? 0 : 1]->constant;
    unsigned zones = comparison_zones[comparison->comparison] ^ (outcome ? 0 : ZONE_ANYWHERE);
    if (is_mirrored)
        zones = (zones & ZONE_EQUAL) | (zones & ZONE_BELOW ? ZONE_ABOVE : 0) | (zones & ZONE_ABOVE ? ZONE_BELOW : 0);
    bool compares_nulls = comparison->comparison == COMPARE_DISTINCT || comparison->comparison == COMPARE_NOT_DISTINCT;
    if (compares_nulls)
        collector->has_null |= (zones == ZONE_EQUAL) == constant.is_null;
    if (!constant.is_null)
        add_zones(collector, constant, zones);
    else if (compares_nulls && zones != ZONE_EQUAL)
        add_range(collector, INT64_MIN, INT64_MAX);
}

static void collect_in(Collector *collector, const Expr *in, bool outcome)
{
    Collector listed = {collector->cx, collector->column};
    bool lists_null = false;
    for (size_t i = 1; i < in->operand_count; i++) {
        lists_null |= in->operands[i]->constant.is_null;
        if (!in->operands[i]->constant.is_null)
            add_zones(outcome ? collector : &listed, in->operands[i]->constant, ZONE_EQUAL);
    }
    if (!outcome && !lists_null)
        add_complement(collector, finish(&listed));
}

static void collect(Collector *collector, const Expr *condition, bool outcome);

/* What every operand has in common is what none of them lacks. */
static void collect_common(Collector *collector, const Expr *condition, bool outcome)
{
    Collector lacking = {collector->cx, collector->column};
    for (size_t i = 0; i < condition->operand_count; i++) {
        Collector operand = {collector->cx, collector->column};
        collect(&operand, condition->operands[i], outcome);
        add_complement(&lacking, finish(&operand));
        lacking.has_null |= !operand.has_null;
    }
    add_complement(collector, finish(&lacking));
    collector->has_null |= !lacking.has_null;
}

/* Adds what makes the condition have the outcome. UNKNOWN is neither outcome, so NOT only swaps them. */
static void collect(Collector *collector, const Expr *condition, bool outcome)
{
    if (condition->kind == EXPR_COLUMN) {
        add_range(collector, outcome, outcome);
    } else if (condition->kind == EXPR_COMPARE) {
        collect_comparison(collector, condition, outcome);
    } else if (condition->kind == EXPR_IN) {
        collect_in(collector, condition, outcome);
    } else if (condition->kind == EXPR_NOT) {
        collect(collector, condition->operands[0], !outcome);
    } else if (condition->kind == EXPR_IS_NULL) {
        collector->has_null |= outcome;
        if (!outcome)
            add_range(collector, INT64_MIN, INT64_MAX);
    } else if ((condition->kind == EXPR_AND) == outcome) {
        collect_common(collector, condition, outcome);
    } else {
        for (size_t i = 0; i < condition->operand_count; i++)
            collect(collector, condition->operands[i], outcome);
    }
}

bool range_set_of(Context *cx, const Expr *condition, const PartColumn *column, RangeSet *set)
{
    Collector collector = {cx, column};
    collect(&collector, condition, true);
    *set = finish(&collector);
    return !failed(cx);
}

bool range_set_intersect(Context *cx, RangeSet a, RangeSet b, RangeSet *set)
{
    Collector common = {cx};
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        add_range(&common, MAX(a.ranges[i].low, b.ranges[j].low), MIN(a.ranges[i].high, b.ranges[j].high));
        if (a.ranges[i].high < b.ranges[j].high)
            i++;
        else
            j++;
    }
    *set = (RangeSet){common.ranges.items, common.ranges.count, a.has_null && b.has_null};
    return !failed(cx);
}
