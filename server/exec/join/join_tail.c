#include "exec/join/join.h"

typedef struct JoinTail {
    Operator base;
    JoinOperator *join;
    atomic_size_t next; /* right row of the join's table, or partition */
} JoinTail;

/* Where a lane is in joining its partition. */
typedef struct TailLane {
    JoinTable table;
    JoinProbe *probe;
    Arena left_memory;
    size_t partition;
    size_t writer, chunk; /* the next left rows: the lane that wrote them, and their place */
    size_t right_row;
} TailLane;

static bool start(Operator *base, size_t *rows)
{
    JoinOperator *join = ((JoinTail *)base)->join;
    operator_release(join->plan.left);
    *rows = join->is_partitioned ? SIZE_MAX : join->table.rows->count;
    for (size_t number = 0; number < base->runtime->lane_count; number++) {
        JoinLane *lane = operator_lane_state(&join->base, number);
        if (lane && !splitter_flush(&lane->left))
            return context_take_error(operator_context(base), lane->left.cx);
    }
    return true;
}

static const Spool *partitions_of(const JoinOperator *join, size_t writer, bool is_right)
{
    const JoinLane *lane = operator_lane_state(&join->base, writer);
    return !lane ? NULL : is_right ? lane->right.partitions : lane->left.partitions;
}

static bool load_partition(const JoinOperator *join, Lane *lane, size_t partition)
{
    TailLane *own = lane->state;
    own->partition = partition;
    own->writer = own->chunk = own->right_row = 0;
    own->left_memory.budget = lane->scratch.budget;
    if (!own->probe && !(own->probe = join_probe_new(lane, &join->plan, &join->summary)))
        return false;
    if (!join_table_init(lane->cx, &own->table, &join->plan, true))
        return false;
    for (size_t writer = 0; writer < join->base.runtime->lane_count; writer++) {
        if (!spool_load(lane->cx, &lane->scratch, partitions_of(join, writer, true), partition, own->table.rows))
            return false;
    }
    return join_table_build(lane->cx, &own->table);
}

/* Takes one step through the lane's partition, and frees its table at the end. */
static bool step_partition(const JoinOperator *join, Lane *lane, Batch *out)
{
    TailLane *own = lane->state;
    if (lane->has_more)
        return join_probe_step(own->probe, &own->table, out);
    for (; own->writer < join->base.runtime->lane_count; own->writer++, own->chunk = 0) {
        const Spool *spool = partitions_of(join, own->writer, false);
        if (own->chunk < spool_chunk_count(spool, own->partition)) {
            arena_reset(&own->left_memory);
            return spool_read(lane->cx, &own->left_memory, spool, own->partition, own->chunk++, &lane->input, NULL) &&
                   join_probe_step(own->probe, &own->table, out);
        }
    }
    if (own->table.matched && own->right_row < own->table.rows->count) {
        own->right_row += VECTOR_CAPACITY;
        return join_yield_right_rows(lane, &own->table, own->right_row - VECTOR_CAPACITY, out);
    }
    join_table_free(&own->table);
    return true;
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    JoinTail *self = (JoinTail *)base;
    const JoinOperator *join = self->join;
    const TailLane *own = lane->state;
    while (out->count == 0 && context_check(lane->cx)) {
        arena_reset(&lane->scratch);
        bool stepped;
        if (!join->is_partitioned) {
            size_t first = atomic_fetch_add(&self->next, VECTOR_CAPACITY);
            if (first >= join->table.rows->count)
                break;
            stepped = join_yield_right_rows(lane, &join->table, first, out);
        } else if (own->table.rows) {
            stepped = step_partition(join, lane, out);
        } else {
            size_t partition = atomic_fetch_add(&self->next, 1);
            if (partition >= PARTITION_COUNT)
                break;
            stepped = load_partition(join, lane, partition);
        }
        if (!stepped)
            return false;
    }
    return !failed(lane->cx);
}

static void release(Operator *base)
{
    for (size_t number = 0; number < base->runtime->lane_count; number++) {
        TailLane *lane = operator_lane_state(base, number);
        if (lane) {
            join_table_free(&lane->table);
            arena_free(&lane->left_memory);
        }
    }
}

static const OperatorClass tail_class = {
    .lane_state_size = sizeof(TailLane),
    .start = start,
    .step = step,
    .release = release,
};

Operator *join_tail_new(JoinOperator *join)
{
    JoinTail *tail = operator_new(join->base.runtime, &tail_class, sizeof *tail, join->base.rel, join->base.columns);
    if (!tail)
        return NULL;
    tail->join = join;
    tail->base.consumer = join->base.consumer;
    tail->base.stands_for = &join->base;
    tail->base.drops_rows = true;
    tail->base.profile.method = join->base.profile.method;
    return &tail->base;
}
