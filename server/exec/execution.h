/* execution.h: runs a physical plan and hands over its rows on demand. Queries, builds, merges and writes all use it.
 *
 * The thread that asks for rows does the work, and idle workers help it. Between calls the workers run at most a few
 * batches ahead and then leave, so a paused execution holds no core. */
#pragma once
#include "plan/rel.h"

typedef struct Execution Execution;

typedef struct ExecutionOptions {
    bool profile; /* time each operator, for EXPLAIN ANALYZE */
    /* Passing either is 54001; 0 for no cap. */
    uint64_t max_rows_scanned, max_bytes_scanned;
} ExecutionOptions;

/* Reads nothing yet. The execution ends when cx is freed, at the latest; the plan and its parts must last until then.
 * Errors go to cx. `options` may be NULL. */
MUST_USE Execution *execution_new(Context *cx, const Rel *plan, const ExecutionOptions *options);

/* The next rows, in the order of the plan's columns; a count of 0 is the end. They last until the next call. */
MUST_USE bool execution_next(Execution *execution, Batch *batch);

/* Receives rows on many threads at once. `lane` is below pool_threads(), and has one thread and one cx throughout,
 * which lasts as long as the execution. A sorted plan arrives in order, on lane 0. */
typedef bool (*BatchConsumer)(Context *cx, void *argument, const Batch *batch, size_t lane);

/* Instead of execution_next: pushes every row to the consumer. */
MUST_USE bool execution_drain(Execution *execution, BatchConsumer consumer, void *argument);

/* Stops the workers and frees the operators' memory. The figures below stay readable. */
void execution_end(Execution *execution);

typedef struct OperatorProfile {
    uint64_t rows;      /* that it yielded */
    int64_t micros;     /* summed over threads, without its inputs */
    const char *method; /* what it chose while running, such as "direct" or "dense"; may be NULL */
    uint64_t spilled_bytes;
    ScanCounters scan; /* scans only */
} OperatorProfile;

/* After execution_end. Rows and time need the `profile` option. */
OperatorProfile execution_profile(const Execution *execution, const Rel *node);

typedef struct ExecutionTotals {
    ScanCounters scan;
    uint64_t rows_aggregated, spilled_bytes;
} ExecutionTotals;

ExecutionTotals execution_totals(const Execution *execution);
