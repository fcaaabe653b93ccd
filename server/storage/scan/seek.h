/* seek.h: finds, by binary search on a part's sort key, the rows that a scan has to look at. */
#pragma once
#include "storage/scan/range_set.h"

typedef struct RowRange {
    uint32_t first, end;
} RowRange;

typedef LIST(RowRange) RowRangeList;

/* What is known of the key's first columns; NULL where anything may match. The last is not NULL. */
typedef struct SeekKey {
    const RangeSet *const *sets;
    size_t count;
    bool may_skip; /* otherwise only a start and a stop key are used */
} SeekKey;

/* Lists, in order, ranges that hold every matching row. It stops narrowing at about a block, where filtering is
 * cheaper than searching. */
MUST_USE bool seek_rows(Context *cx, Part *part, SeekKey key, RowRangeList *rows);
