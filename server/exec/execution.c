#include "exec/execution.h"

#include "exec/compile.h"
#include "exec/pipeline.h"
#include "exec/stream.h"

struct Execution {
    Context *cx;
    Runtime runtime;
    Operator *top;
    BatchStream *stream;
};

static void free_execution(void *execution)
{
    runtime_free(&((Execution *)execution)->runtime);
}

static bool report(Execution *execution, bool succeeded)
{
    if (succeeded)
        return true;
    runtime_stop(&execution->runtime);
    context_take_error(execution->cx, &execution->runtime.context);
    return false;
}

Execution *execution_new(Context *cx, const Rel *plan, const ExecutionOptions *options)
{
    Execution *execution = plan ? scratch_array(cx, &cx->arena, Execution, 1) : NULL;
    if (!execution)
        return NULL;
    execution->cx = cx;
    runtime_init(&execution->runtime, cx, options);
    if (!context_defer(cx, free_execution, execution))
        return NULL;
    execution->top = compile_whole(&execution->runtime, plan);
    execution->stream = execution->top ? stream_new(execution->top) : NULL;
    return report(execution, execution->stream != NULL) ? execution : NULL;
}

bool execution_next(Execution *execution, Batch *batch)
{
    return report(execution, stream_next(execution->stream, batch));
}

bool execution_drain(Execution *execution, BatchConsumer consumer, void *argument)
{
    return report(execution, drain_operator(execution->top, consumer, argument));
}

void execution_end(Execution *execution)
{
    runtime_stop(&execution->runtime);
}

static void add_scan_counters(ScanCounters *total, ScanCounters more)
{
    total->parts_read += more.parts_read;
    total->parts_pruned += more.parts_pruned;
    total->blocks_read += more.blocks_read;
    total->blocks_pruned += more.blocks_pruned;
    total->rows_scanned += more.rows_scanned;
    total->rows_returned += more.rows_returned;
    total->bytes_scanned += more.bytes_scanned;
}

static uint64_t rows_yielded(const Operator *op)
{
    uint64_t rows = 0;
    for (size_t i = 0; i < op->runtime->lane_count; i++)
        rows += op->lanes[i] ? op->lanes[i]->rows : 0;
    return rows;
}

OperatorProfile execution_profile(const Execution *execution, const Rel *node)
{
    OperatorProfile profile = {0};
    const OperatorList *operators = &execution->runtime.operators;
    for (size_t i = 0; i < operators->count; i++) {
        const Operator *op = operators->items[i];
        if (op->rel != node)
            continue;
        for (size_t lane = 0; lane < op->runtime->lane_count; lane++)
            profile.micros += op->lanes[lane] ? op->lanes[lane]->nanos / 1000 : 0;
        profile.spilled_bytes += op->profile.spilled_bytes;
        if (!op->is_auxiliary) {
            profile.rows += rows_yielded(op);
            profile.method = op->profile.method;
            add_scan_counters(&profile.scan, scan_operator_counters(op));
        }
    }
    return profile;
}

ExecutionTotals execution_totals(const Execution *execution)
{
    ExecutionTotals totals = {0};
    const OperatorList *operators = &execution->runtime.operators;
    for (size_t i = 0; i < operators->count; i++) {
        const Operator *op = operators->items[i];
        add_scan_counters(&totals.scan, scan_operator_counters(op));
        totals.spilled_bytes += op->profile.spilled_bytes;
        if (op->rel->kind == REL_AGGREGATE && !op->is_auxiliary && op->inputs.count > 0)
            totals.rows_aggregated += rows_yielded(op->inputs.items[0]);
    }
    return totals;
}
