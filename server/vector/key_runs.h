/* key_runs.h: finds neighbouring rows whose keys are plainly the same, as in a table that is in key order or a log
 * that has several rows for each event, so that only the first of each run need be hashed. */
#pragma once
#include "vector/vector.h"

typedef struct KeyRuns {
    uint32_t firsts[VECTOR_CAPACITY]; /* the first row of each run */
    uint32_t of_row[VECTOR_CAPACITY];
    size_t count;
} KeyRuns;

/* The keys have any shape. False, from a sample, if the runs are too short to pay. */
bool key_runs_find(const Vector *keys, size_t key_count, size_t count, KeyRuns *runs);
