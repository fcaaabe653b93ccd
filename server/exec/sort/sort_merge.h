/* sort_merge.h: merges sorted runs that were spilled, holding one chunk of each. */
#pragma once
#include "exec/spool.h"
#include "vector/sort.h"

typedef struct SortMerge SortMerge;

/* Each run is the one partition of its spool. The merge is freed with cx. */
MUST_USE SortMerge *sort_merge_new(Context *cx, Spool *const *runs, size_t run_count, SortOrder order);

/* Fills `out`, whose vectors are flat, with nulls and room for VECTOR_CAPACITY rows. They last until the next call. */
MUST_USE bool sort_merge_next(SortMerge *merge, Batch *out);
