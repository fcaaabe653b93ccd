/* runtime.h: what the operators of one running plan share. */
#pragma once
#include "exec/execution.h"

typedef struct Operator Operator;
typedef LIST(Operator *) OperatorList;
typedef struct KeptTables KeptTables;
typedef struct Spool Spool;
typedef struct SpillFile SpillFile;
typedef struct BatchStream BatchStream;

/* Rows that REL_BUFFER_SCAN reads: a spool for each lane, or NULL where the lane wrote none. */
typedef struct SharedRows {
    uint32_t id;
    Spool **spools;
    size_t spool_count;
} SharedRows;

/* Work runs on lanes. A lane has one thread at a time, and a context that lasts as long as the runtime.
 * Lane 0 is the thread that owns the statement; it alone compiles, prepares and starts operators. */
typedef struct Runtime {
    Context context; /* lane 0's */
    Context *helper_contexts;
    size_t lane_count;
    ExecutionOptions options;
    const struct Runtime *outer; /* the plan whose recursive step this is */
    const KeptTables *kept;      /* in a recursive step; may be NULL */
    OperatorList operators;
    LIST(BatchStream *) streams;
    LIST(const SharedRows *) buffers;
    SpillFile *spill_file;
    _Atomic uint64_t rows_scanned, bytes_scanned; /* kept only under a cap */
} Runtime;

void runtime_init(Runtime *runtime, const Context *parent, const ExecutionOptions *options);
/* Stops the workers and releases the operators. May be repeated. */
void runtime_stop(Runtime *runtime);
void runtime_free(Runtime *runtime);

static inline Context *runtime_context(Runtime *runtime, size_t lane)
{
    return lane == 0 ? &runtime->context : &runtime->helper_contexts[lane - 1];
}

/* How many lanes so many rows are worth; their contexts then exist. 0 on failure. */
size_t runtime_lanes_for(Runtime *runtime, size_t rows);

/* Calls work on lane 0, and on up to `lanes` in all as workers are free, and waits. Errors pass to lane 0. */
MUST_USE bool runtime_run_lanes(Runtime *runtime, size_t lanes, void (*work)(void *argument, size_t lane),
                                void *argument);

/* Counts so many more against the statement's caps. Any thread may call it. */
MUST_USE bool runtime_charge_scan(Context *cx, Runtime *runtime, uint64_t rows, uint64_t bytes);

/* Whether a lane that holds so many bytes for one operator should move them to disk. */
bool runtime_should_spill(const Runtime *runtime, size_t bytes);
