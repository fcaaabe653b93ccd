/* The end of a grouping: the lanes' groups are merged, at once or a partition at a time, and read. */
#include "exec/group/lane_groups.h"

enum {
    MOST_MERGED_AT_ONCE = 1 << 17 /* more groups than this are merged by partition, on all lanes */
};

static bool merge_groups(const Grouping *grouping, LaneGroups *into, const Batch *keys, const uint64_t *hashes,
                         char *states)
{
    uint32_t numbers[VECTOR_CAPACITY];
    if (!context_check(into->cx) || !lane_groups_insert(grouping, into, keys->columns, hashes, keys->count, numbers))
        return false;
    const Vector *text = keys->columns + grouping->stored_key_count;
    bool has_texts = keys->column_count > grouping->stored_key_count;
    for (size_t call = 0; call < grouping->spec.call_count; call++) {
        AggregateRun run = run_of(grouping, into, call);
        States targets = call_states(grouping, into->states.data, call);
        bool merged = has_texts && holds_one_text(run.aggregate)
                          ? run.aggregate->function->update(&run, targets, numbers, text++, keys->count)
                          : run.aggregate->function->merge(&run, targets, numbers, call_states(grouping, states, call),
                                                           keys->count);
        if (!merged)
            return false;
    }
    return true;
}

static bool merge_lanes(Grouping *grouping)
{
    LaneGroups *into = grouping->merged = lane_groups(grouping, 0);
    Batch keys = {arena_array(operator_context(grouping->owner), Vector, grouping->spec.key_count)};
    if (!into || !keys.columns)
        return false;
    for (size_t lane = 1; lane < grouping->owner->runtime->lane_count; lane++) {
        LaneGroups *from = grouping->lanes[lane];
        for (size_t first = 0; first < group_count(from); first += keys.count) {
            column_store_view(from->table->keys, first, &keys);
            if (!merge_groups(grouping, into, &keys, (uint64_t *)from->table->hashes.data + first,
                              from->states.data + first * grouping->state_width))
                return false;
        }
        if (from) {
            arena_adopt(&into->text_memory, &from->text_memory);
            lane_groups_release(from);
        }
    }
    return true;
}

typedef struct Emptying {
    Grouping *grouping;
    atomic_size_t next_lane;
} Emptying;

/* Each table is emptied under its own lane's context, whichever thread does it. */
static void empty_lanes(void *argument, size_t thread)
{
    (void)thread;
    Emptying *emptying = argument;
    const Grouping *grouping = emptying->grouping;
    for (size_t lane; (lane = atomic_fetch_add(&emptying->next_lane, 1)) < grouping->owner->runtime->lane_count;) {
        LaneGroups *groups = grouping->lanes[lane];
        if (groups && lane_groups_empty_into_partitions(grouping, groups))
            lane_groups_release(groups);
    }
}

bool grouping_finish(Grouping *grouping, size_t *groups)
{
    Runtime *runtime = grouping->owner->runtime;
    size_t held = 0, partitioned = 0;
    for (size_t lane = 0; lane < runtime->lane_count; lane++) {
        held += group_count(grouping->lanes[lane]);
        partitioned += spool_rows(grouping->spools[lane]);
    }
    *groups = held + partitioned;
    if (grouping->packer)
        key_packer_finish(grouping->packer);
    if (partitioned == 0 && held - group_count(grouping->lanes[0]) <= MOST_MERGED_AT_ONCE)
        return merge_lanes(grouping);
    Emptying emptying = {grouping};
    return runtime_run_lanes(runtime, runtime_lanes_for(runtime, SIZE_MAX), empty_lanes, &emptying);
}

static bool merge_partition(const Grouping *grouping, Lane *lane, LaneGroups *into, size_t partition)
{
    lane_groups_clear(into);
    for (size_t i = 0; i < grouping->owner->runtime->lane_count; i++) {
        const Spool *spool = grouping->spools[i];
        for (size_t chunk = 0; chunk < spool_chunk_count(spool, partition); chunk++) {
            Batch keys;
            char *states;
            arena_reset(&lane->scratch);
            if (!spool_read(lane->cx, &lane->scratch, spool, partition, chunk, &keys, &states) ||
                !merge_groups(grouping, into, &keys, NULL, states))
                return false;
        }
    }
    return true;
}

static bool finish_groups(const Grouping *grouping, Lane *lane, const LaneGroups *groups, size_t first, Vector *columns,
                          size_t *count)
{
    Batch keys = {grouping->packer ? scratch_array(lane->cx, &lane->scratch, Vector, grouping->stored_key_count)
                                   : columns};
    if (!keys.columns)
        return false;
    column_store_view(groups->table->keys, first, &keys);
    *count = keys.count;
    if (grouping->packer && keys.count > 0 &&
        !key_packer_unpack(grouping->packer, lane, keys.columns, keys.count, columns))
        return false;
    for (size_t call = 0; call < grouping->spec.call_count && keys.count > 0; call++) {
        AggregateRun run = {lane->cx, grouping->spec.calls[call].aggregate, &lane->scratch};
        States states = call_states(grouping, groups->states.data + first * grouping->state_width, call);
        Vector *result = &columns[grouping->spec.key_count + call];
        if (!vector_new(lane->cx, &lane->scratch, physical_of(run.aggregate->type), keys.count, true, result) ||
            !run.aggregate->function->finish(&run, states, keys.count, result))
            return false;
        vector_drop_unused_nulls(result, keys.count);
    }
    return true;
}

bool grouping_read(Grouping *grouping, Lane *lane, Vector *columns, size_t *count)
{
    if (grouping->merged) {
        size_t first = atomic_fetch_add(&grouping->next, VECTOR_CAPACITY);
        return finish_groups(grouping, lane, grouping->merged, first, columns, count);
    }
    LaneGroups *own = lane_groups(grouping, lane->number);
    if (!own)
        return false;
    *count = 0;
    while (own->next_group >= group_count(own)) {
        size_t partition = atomic_fetch_add(&grouping->next, 1);
        if (partition >= grouping->shape.partition_count)
            return true;
        if (!merge_partition(grouping, lane, own, partition))
            return false;
    }
    own->next_group += VECTOR_CAPACITY;
    return finish_groups(grouping, lane, own, own->next_group - VECTOR_CAPACITY, columns, count);
}
