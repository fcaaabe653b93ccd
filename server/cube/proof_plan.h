/* proof_plan.h: plans for what a build, or a check of one, must know of a model's data. */
#pragma once
#include "cube/model_rows.h"

/* (region's number, rows of the fact table in it), for the regions that have rows. */
const Rel *plan_row_counts(const ModelRows *rows, RegionList regions);

/* One row if two rows of the role's table could match one row, and otherwise none. */
const Rel *plan_repeated_key(const ModelRows *rows, size_t role);

/* (region's number, then for each role after the first the rows that reach its join and find no match). */
const Rel *plan_orphans(const ModelRows *rows, RegionList regions);

/* One row: the least and the greatest value of the partition column. */
const Rel *plan_partition_bounds(const ModelRows *rows, RowRegion region);

/* (bucket, rows), in order and with NULL last. A bucket is the partition column's day, or if that is an integer its
 * quotient by `step`. */
const Rel *plan_census(const ModelRows *rows, RowRegion region, int64_t step);

/* The query that reads all that an index holds: its dimensions, and the measures that it can answer. */
const Rel *plan_index_contents(Context *cx, const Snapshot *snapshot, const Model *model, const ModelIndex *index);
