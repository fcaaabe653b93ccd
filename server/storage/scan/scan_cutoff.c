#include "storage/scan/scan_cutoff.h"

#include <stdlib.h>

/* Less for bounds whose best image comes sooner in the order. */
static int64_t rank_of(const Scan *scan, int64_t min, int64_t max)
{
    return scan->cutoff->key.descending ? ~max : min;
}

static int64_t rank_of_part(const Scan *scan, const PartPlan *plan)
{
    const ColumnHeader *header = &plan->columns[scan->cutoff_place]->header;
    return rank_of(scan, header->min, header->max);
}

static int64_t rank_of_block(const Scan *scan, const PartColumn *column, size_t block)
{
    Block view = column_block(column, block);
    return rank_of(scan, view.min, view.max);
}

static int compare_plans(const void *left, const void *right, void *scan)
{
    int64_t a = rank_of_part(scan, left), b = rank_of_part(scan, right);
    return (a > b) - (a < b);
}

static void reverse_stripes(PartPlan *plan)
{
    for (Stripe *low = plan->stripes.items, *high = low + plan->stripes.count - 1; low < high; low++, high--) {
        Stripe lower = *low;
        *low = *high;
        *high = lower;
    }
}

/* The parts of one table tend to run the same way, so only the first is loaded to find out which. */
bool scan_order_for_cutoff(Context *cx, Scan *scan)
{
    if (scan->cutoff->physical == PHYSICAL_INT64)
        qsort_r(scan->plans, scan->plan_count, sizeof *scan->plans, compare_plans, scan);
    PartColumn *column = scan->plans->columns[scan->cutoff_place];
    if (!part_load_column(cx, scan->plans->ref.part, column))
        return false;
    bool ends_better = rank_of_block(scan, column, block_count_of(column->rows) - 1) < rank_of_block(scan, column, 0);
    for (size_t i = 0; i < scan->plan_count && ends_better; i++)
        reverse_stripes(&scan->plans[i]);
    return true;
}

RangeSet cutoff_images(const Cutoff *cutoff, const CutoffValue *copy, const PartColumn *column, ImageRange *range)
{
    Int128 low = INT64_MIN, high = INT64_MAX;
    bool has_values = true;
    if (copy->version > 0 && copy->value.is_null)
        has_values = !cutoff->key.nulls_first;
    else if (copy->version > 0 && cutoff->key.descending)
        low = column_first_image(column, copy->value, !cutoff->keeps_ties);
    else if (copy->version > 0)
        high = column_first_image(column, copy->value, cutoff->keeps_ties) - 1;
    *range = (ImageRange){(int64_t)low, (int64_t)high};
    return (RangeSet){range, has_values && low <= high, cutoff_admits(cutoff, copy, NULL_VALUE)};
}
