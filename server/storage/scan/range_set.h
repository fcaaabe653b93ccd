/* range_set.h: the images of a column for which a condition is TRUE. Conditions built from comparisons with constants,
 * IN, IS NULL, AND, OR and NOT have an exact one. */
#pragma once
#include "expr/expr.h"
#include "storage/column.h"

typedef struct ImageRange {
    int64_t low, high; /* inclusive */
} ImageRange;

typedef struct RangeSet {
    const ImageRange *ranges; /* ascending and apart */
    size_t count;
    bool has_null;
} RangeSet;

/* Where a value lies against another. */
enum {
    ZONE_BELOW = 1,
    ZONE_EQUAL = 2,
    ZONE_ABOVE = 4,
    ZONE_ANYWHERE = ZONE_BELOW | ZONE_EQUAL | ZONE_ABOVE
};

/* By Comparison: the zones in which it holds. */
extern const uint8_t comparison_zones[];

/* For a condition that reads one column. */
bool condition_has_ranges(const Expr *condition);

/* For a condition that has ranges: whether it only tells apart NULL, empty text and other text, as lengths do. */
bool condition_reads_only_length(const Expr *condition);

/* The column is of any form but FORM_BYTES, unless the condition reads only lengths. For PHYSICAL_INT64 the result
 * holds in every part. */
MUST_USE bool range_set_of(Context *cx, const Expr *condition, const PartColumn *column, RangeSet *set);

MUST_USE bool range_set_intersect(Context *cx, RangeSet a, RangeSet b, RangeSet *set);

/* The place of the first range that ends at or after the image; `count` if there is none. */
static inline size_t range_set_find(const RangeSet *set, int64_t image)
{
    if (set->count == 0)
        return 0;
    const ImageRange *first = set->ranges;
    for (size_t left = set->count; left > 1; left -= left / 2)
        first += first[left / 2 - 1].high < image ? left / 2 : 0;
    return (size_t)(first - set->ranges) + (first->high < image);
}

static inline bool range_set_has(const RangeSet *set, int64_t image)
{
    size_t place = range_set_find(set, image);
    return place < set->count && set->ranges[place].low <= image;
}
