#include "exec/pipeline.h"

bool pipeline_start(Pipeline *pipeline, Operator *source, const Operator *top)
{
    *pipeline = (Pipeline){0};
    for (Operator *stage = source;; stage = stage->consumer) {
        if (!list_push(operator_context(source), &pipeline->stages, stage))
            return false;
        if (stage->is_satisfied)
            pipeline->is_stopped = true;
        if (stage == top || stage->stands_for == top)
            break;
    }
    return pipeline->is_stopped || source->kind->start(source, &pipeline->rows);
}

/* The highest stage that still has output, or else the source; -1 if a stage above that wants no more. */
static ptrdiff_t level_to_resume(const Pipeline *pipeline, size_t number)
{
    for (size_t level = pipeline->stages.count - 1; level > 0; level--) {
        const Operator *stage = pipeline->stages.items[level];
        if (stage->lanes[number] && stage->lanes[number]->has_more)
            return (ptrdiff_t)level;
        if (atomic_load_explicit(&stage->is_satisfied, memory_order_relaxed))
            return -1;
    }
    return 0;
}

/* `batch` is the new input, if `is_new`, and becomes the output. */
static bool step_stage(Operator *stage, size_t number, bool is_new, Batch *batch)
{
    int64_t started = operator_clock(stage);
    Lane *lane = operator_lane(stage, number);
    if (!lane)
        return false;
    if (is_new)
        lane->input = *batch;
    arena_reset(&lane->scratch);
    *batch = (Batch){lane->output, stage->columns.count, 0};
    if (!stage->kind->step(stage, lane, batch))
        return false;
    lane->rows += batch->count;
    lane->nanos += operator_clock(stage) - started;
    return true;
}

static bool push_to_top(Pipeline *pipeline, size_t number, Batch *batch)
{
    Context *cx = runtime_context(pipeline->stages.items[0]->runtime, number);
    while (!atomic_load_explicit(&pipeline->is_stopped, memory_order_relaxed)) {
        ptrdiff_t first = level_to_resume(pipeline, number);
        if (first < 0)
            break;
        if (!context_check(cx) || !step_stage(pipeline->stages.items[first], number, false, batch))
            return false;
        if (first == 0 && batch->count == 0)
            break;
        for (size_t level = (size_t)first + 1; level < pipeline->stages.count && batch->count > 0; level++) {
            if (!step_stage(pipeline->stages.items[level], number, true, batch))
                return false;
        }
        if (batch->count > 0)
            return true;
    }
    batch->count = 0;
    return true;
}

bool pipeline_next(Pipeline *pipeline, size_t lane, Batch *batch)
{
    if (push_to_top(pipeline, lane, batch))
        return true;
    pipeline->is_stopped = true;
    return false;
}

typedef struct Drain {
    Runtime *runtime;
    Pipeline pipeline;
    BatchConsumer consumer;
    void *argument;
} Drain;

static void drain_lane(void *argument, size_t lane)
{
    Drain *drain = argument;
    Batch batch;
    while (pipeline_next(&drain->pipeline, lane, &batch) && batch.count > 0) {
        if (!drain->consumer(runtime_context(drain->runtime, lane), drain->argument, &batch, lane))
            drain->pipeline.is_stopped = true;
    }
}

static bool drain_sources(Operator *top, OperatorList sources, BatchConsumer consumer, void *argument)
{
    Drain drain = {.runtime = top->runtime, .consumer = consumer, .argument = argument};

    for (size_t i = 0; i < sources.count; i++) {
        if (!pipeline_start(&drain.pipeline, sources.items[i], top) ||
            !runtime_run_lanes(top->runtime, runtime_lanes_for(top->runtime, drain.pipeline.rows), drain_lane, &drain))
            return false;
    }
    return true;
}

bool drain_operator(Operator *top, BatchConsumer consumer, void *argument)
{
    OperatorList sources = {0};
    return operator_prepare(top, &sources) && drain_sources(top, sources, consumer, argument);
}

typedef struct Intake {
    Operator *self;
    bool (*accept)(Operator *, Lane *, const Batch *);
} Intake;

static bool pass_to_sink(Context *cx, void *argument, const Batch *batch, size_t number)
{
    (void)cx;
    const Intake *intake = argument;
    int64_t started = operator_clock(intake->self);
    Lane *lane = operator_lane(intake->self, number);
    if (!lane)
        return false;
    arena_reset(&lane->scratch);
    bool accepted = intake->accept(intake->self, lane, batch);
    lane->nanos += operator_clock(intake->self) - started;
    return accepted;
}

bool consume_input(Operator *self, Operator *input, Sink sink)
{
    OperatorList sources = {0};
    if (!operator_prepare(input, &sources) || (sink.begin && !sink.begin(self)) ||
        !drain_sources(input, sources, pass_to_sink, &(Intake){self, sink.accept}))
        return false;
    operator_release(input);
    int64_t started = operator_clock(self);
    Lane *lane = operator_lane(self, 0);
    if (!lane || (sink.finish && !sink.finish(self)))
        return false;
    lane->nanos += operator_clock(self) - started;
    return true;
}
