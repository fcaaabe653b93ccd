#include "exec/stream.h"

#include <pthread.h>

#include "base/pool.h"
#include "exec/pipeline.h"

enum {
    SLOTS_PER_LANE = 4
};

typedef enum LaneStatus {
    LANE_PARKED,
    LANE_RUNNING,
    LANE_FINISHED
} LaneStatus;

typedef struct Slot {
    struct Slot *next;
    Arena memory;
    Batch batch;
} Slot;

struct BatchStream {
    Operator *top;
    OperatorList sources;
    size_t next_source;
    bool is_prepared, is_stopped;

    /* The pipeline that is running. */
    Pipeline pipeline;
    size_t lane_count; /* 0 between pipelines */
    size_t own_lane;   /* the one that the reader pushes; lane_count if it has none */

    /* The rest is only for pipelines on several lanes. */
    PoolOffer offer;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    LaneStatus *statuses;
    Slot *slots;
    size_t slot_count;
    Slot *vacant, *filled;
    Slot *lent; /* holds the batch that the reader has */
};

BatchStream *stream_new(Operator *top)
{
    Context *cx = operator_context(top);
    BatchStream *stream = arena_new(cx, BatchStream);
    if (!stream)
        return NULL;
    *stream = (BatchStream){.top = top, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    return list_push(cx, &top->runtime->streams, stream) ? stream : NULL;
}

static void slot_push(Slot **stack, Slot *slot)
{
    slot->next = *stack;
    *stack = slot;
}

static Slot *slot_pop(Slot **stack)
{
    Slot *slot = *stack;
    if (slot)
        *stack = slot->next;
    return slot;
}

/* lane_count if there is none. */
static size_t find_lane(const BatchStream *stream, LaneStatus status)
{
    size_t lane = 0;
    while (lane < stream->lane_count && stream->statuses[lane] != status)
        lane++;
    return lane;
}

static bool fill_slot(BatchStream *stream, size_t lane, Slot *slot)
{
    Batch batch;
    if (!pipeline_next(&stream->pipeline, lane, &batch) || batch.count == 0)
        return false;
    arena_reset(&slot->memory);
    if (batch_copy(runtime_context(stream->top->runtime, lane), &slot->memory, &batch, &slot->batch))
        return true;
    stream->pipeline.is_stopped = true;
    return false;
}

static void push_parked_lane(void *argument)
{
    BatchStream *stream = argument;
    pthread_mutex_lock(&stream->lock);
    size_t lane = find_lane(stream, LANE_PARKED);
    while (lane < stream->lane_count && stream->statuses[lane] == LANE_PARKED && stream->vacant) {
        Slot *slot = slot_pop(&stream->vacant);
        stream->statuses[lane] = LANE_RUNNING;
        pthread_mutex_unlock(&stream->lock);
        bool has_rows = fill_slot(stream, lane, slot);
        pthread_mutex_lock(&stream->lock);
        slot_push(has_rows ? &stream->filled : &stream->vacant, slot);
        stream->statuses[lane] = has_rows ? LANE_PARKED : LANE_FINISHED;
        pthread_cond_signal(&stream->changed);
    }
    pthread_mutex_unlock(&stream->lock);
}

/* Waits until there is a batch to lend, or a lane for the reader to push, or nothing left at all. */
static void wait_for_work(BatchStream *stream)
{
    pthread_mutex_lock(&stream->lock);
    if (stream->lent)
        slot_push(&stream->vacant, stream->lent);
    while (!(stream->lent = slot_pop(&stream->filled)) && stream->own_lane == stream->lane_count) {
        stream->own_lane = find_lane(stream, LANE_PARKED);
        if (stream->own_lane < stream->lane_count)
            stream->statuses[stream->own_lane] = LANE_RUNNING;
        else if (find_lane(stream, LANE_RUNNING) < stream->lane_count)
            pthread_cond_wait(&stream->changed, &stream->lock);
        else
            break;
    }
    size_t parked = 0;
    for (size_t lane = 0; lane < stream->lane_count && !stream->filled; lane++)
        parked += stream->statuses[lane] == LANE_PARKED;
    pthread_mutex_unlock(&stream->lock);
    pool_offer(&stream->offer, parked);
}

static bool next_from_lanes(BatchStream *stream, Batch *batch)
{
    Runtime *runtime = stream->top->runtime;
    for (;;) {
        wait_for_work(stream);
        if (stream->lent) {
            *batch = stream->lent->batch;
            return true;
        }
        if (stream->own_lane == stream->lane_count)
            break;
        if (pipeline_next(&stream->pipeline, stream->own_lane, batch) && batch->count > 0)
            return true;
        pthread_mutex_lock(&stream->lock);
        stream->statuses[stream->own_lane] = LANE_FINISHED;
        pthread_mutex_unlock(&stream->lock);
        stream->own_lane = stream->lane_count;
    }
    pool_withdraw(&stream->offer);
    for (size_t lane = 1; lane < stream->lane_count; lane++)
        context_take_error(&runtime->context, runtime_context(runtime, lane));
    batch->count = 0;
    return !failed(&runtime->context);
}

static bool set_up_lanes(BatchStream *stream)
{
    Runtime *runtime = stream->top->runtime;
    Context *cx = &runtime->context;
    if (!stream->slots) {
        stream->statuses = arena_array(cx, LaneStatus, runtime->lane_count);
        stream->slots = arena_array(cx, Slot, runtime->lane_count * SLOTS_PER_LANE);
        if (!stream->statuses || !stream->slots)
            return false;
        stream->slot_count = runtime->lane_count * SLOTS_PER_LANE;
        for (size_t i = 0; i < stream->slot_count; i++) {
            stream->slots[i].memory.budget = cx->arena.budget;
            slot_push(&stream->vacant, &stream->slots[i]);
        }
        stream->offer = (PoolOffer){.run = push_parked_lane, .argument = stream};
    }
    for (size_t lane = 0; lane < stream->lane_count; lane++)
        stream->statuses[lane] = lane == 0 ? LANE_RUNNING : LANE_PARKED;
    stream->own_lane = 0;
    return true;
}

static bool start_next_pipeline(BatchStream *stream)
{
    if (!pipeline_start(&stream->pipeline, stream->sources.items[stream->next_source++], stream->top))
        return false;
    bool drops_rows = false;
    for (size_t i = 0; i < stream->pipeline.stages.count; i++)
        drops_rows |= stream->pipeline.stages.items[i]->drops_rows;
    stream->lane_count = runtime_lanes_for(stream->top->runtime, drops_rows ? stream->pipeline.rows : 0);
    return stream->lane_count == 1 || (stream->lane_count > 1 && set_up_lanes(stream));
}

bool stream_next(BatchStream *stream, Batch *batch)
{
    *batch = (Batch){.column_count = stream->top->columns.count};
    if (stream->is_stopped)
        return true;
    if (!stream->is_prepared && !operator_prepare(stream->top, &stream->sources))
        return false;
    stream->is_prepared = true;
    while (stream->lane_count > 0 || stream->next_source < stream->sources.count) {
        if (stream->lane_count == 0 && !start_next_pipeline(stream))
            return false;
        if (!(stream->lane_count == 1 ? pipeline_next(&stream->pipeline, 0, batch) : next_from_lanes(stream, batch)))
            return false;
        if (batch->count > 0)
            break;
        stream->lane_count = 0;
    }
    return true;
}

void stream_stop(BatchStream *stream)
{
    stream->is_stopped = true;
    stream->pipeline.is_stopped = true;
    if (stream->slot_count > 0)
        pool_withdraw(&stream->offer);
    for (size_t i = 0; i < stream->slot_count; i++)
        arena_free(&stream->slots[i].memory);
    stream->slot_count = 0;
}
