/* sorted_buckets.h: rows that need to be in order only among those that share their leading keys. They are split into
 * buckets by a hash of those keys, through disk if need be, and each lane then sorts and reads whole buckets. */
#pragma once
#include "exec/operator.h"
#include "vector/sort.h"

typedef struct SortedBuckets SortedBuckets;

/* The first `shared_keys` of the order's keys choose a row's bucket. */
MUST_USE SortedBuckets *sorted_buckets_new(Operator *owner, ColumnList columns, SortOrder order, size_t shared_keys);

MUST_USE bool sorted_buckets_add(SortedBuckets *buckets, Lane *lane, const Batch *batch);

/* Ends the input, on lane 0, and says how many rows there are. */
MUST_USE bool sorted_buckets_finish(SortedBuckets *buckets, size_t *rows);

/* The lane's next rows, which last until its next call. No rows at the end. */
MUST_USE bool sorted_buckets_next(SortedBuckets *buckets, Lane *lane, Batch *out);

/* Takes NULL. */
void sorted_buckets_release(SortedBuckets *buckets);
