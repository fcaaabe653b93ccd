/* coverage.h: which rows of the fact table segments still stand for, and how to read the others.
 *
 * No write touches a segment. Whether one is fresh follows from the commit that it was read at and from what the
 * tables record of their own writes, so it is as true of a transaction's uncommitted writes, and of commits that came
 * while the segment was being built. */
#pragma once
#include "catalog/model/segment.h"
#include "plan/rel.h"

typedef LIST(RowRegion) RegionList;

const Table *model_table(const Snapshot *snapshot, const Model *model, size_t role);

/* The roles whose tables are in a source. Nothing tells of their changes, so their segments stay fresh. */
RoleSet model_external_roles(const Snapshot *snapshot, const Model *model);

/* For an external table, what its source last estimated. */
static inline uint64_t table_expected_rows(const Table *table)
{
    return table_is_external(table) ? table->external.estimated_rows : table->row_count;
}

/* Whether the role's join equates every column of its table's primary key. */
bool model_joins_on_primary_key(const Model *model, size_t role, const Table *table);

/* The roles whose tables have changed in a way that may touch the segment. */
RoleSet segment_changed_roles(const Snapshot *snapshot, const Model *model, const Segment *segment);

static inline bool segment_is_fresh(const Snapshot *snapshot, const Model *model, const Segment *segment)
{
    return segment_changed_roles(snapshot, model, segment) == 0;
}

static inline bool regions_share_values(const RowRegion *a, const RowRegion *b)
{
    return MAX(a->low, b->low) <= MIN(a->high, b->high);
}

static inline bool regions_have_same_range(const RowRegion *a, const RowRegion *b)
{
    return a->low == b->low && a->high == b->high;
}

/* The smallest region that is known to hold all the rows that the table has now. */
MUST_USE bool region_of_rows(Context *cx, const Model *model, const Table *fact, RowRegion *region);

/* Widens an earlier region instead where it can, so that the rows appended to every slice make one region. */
void regions_add(Context *cx, RegionList *regions, RowRegion region);

/* Adds what `covered`, which are in the order of segments, leave of `wanted`. */
MUST_USE bool regions_subtract(Context *cx, RowRegion wanted, RegionList covered, RegionList *gaps);

/* A scan of the fact table that also yields where each row lies. */
typedef struct RegionScan {
    const Rel *rel;
    const Expr *partition; /* NULL if the model has no partition column */
    const Expr *commit;    /* NULL for an external table, whose regions each span every commit */
} RegionScan;

MUST_USE bool region_scan(Context *cx, const Rel *scan, StoredColumnId partition, RegionScan *out);

/* The scan's rows that lie in any of the regions. Only rows within `wanted` matter: others may be kept or not. */
const Rel *region_scan_filter(Context *cx, const RegionScan *scan, RegionList regions, RowRegion wanted);

/* Compares the partition or commit column with a bound. */
const Expr *region_bound(Context *cx, const Expr *column, Comparison comparison, int64_t bound);
