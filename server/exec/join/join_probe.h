/* join_probe.h: matches left batches against a join table, for one lane. */
#pragma once
#include "exec/join/join_table.h"

typedef struct JoinProbe JoinProbe;

/* What a mark join must know of the whole right input, whichever part of it the table holds. */
typedef struct RightSummary {
    atomic_bool has_rows, has_null_key;
} RightSummary;

MUST_USE JoinProbe *join_probe_new(Lane *lane, const JoinPlan *plan, const RightSummary *summary);

/* The keys of a left batch. They last until the next call, or the next batch is stepped. */
MUST_USE Vector *join_probe_keys(JoinProbe *probe, const Batch *left);

/* Yields some of the rows for lane->input, perhaps none, and sets lane->has_more until they are all out. */
MUST_USE bool join_probe_step(JoinProbe *probe, JoinTable *table, Batch *out);

/* After the last left row: yields what the join keeps of the VECTOR_CAPACITY right rows from `first`. */
MUST_USE bool join_yield_right_rows(Lane *lane, const JoinTable *table, size_t first, Batch *out);
