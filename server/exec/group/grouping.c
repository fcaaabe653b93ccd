#include "exec/group/grouping.h"

#include "exec/group/lane_groups.h"
#include "vector/key_runs.h"

enum {
    MOST_CACHED_GROUPS = 100000,
    NARROW_GROUP_BYTES = 48,
    MOST_COPIES = 3 /* of the average group, in a lane's partitions */
};

Grouping *grouping_new(Operator *owner, GroupingSpec spec)
{
    Context *cx = operator_context(owner);
    Grouping *grouping = arena_new(cx, Grouping);
    size_t *offsets = arena_array(cx, size_t, spec.call_count);
    LaneGroups **lanes = arena_array(cx, LaneGroups *, owner->runtime->lane_count);
    Spool **spools = arena_array(cx, Spool *, owner->runtime->lane_count);
    Physical *physicals = arena_array(cx, Physical, spec.key_count + spec.call_count);
    if (failed(cx) || !spill_file_prepare(owner->runtime))
        return NULL;
    *grouping = (Grouping){.owner = owner, .spec = spec, .state_offsets = offsets, .lanes = lanes, .spools = spools};
    size_t column_count = spec.key_count;
    if (spec.key_domains)
        grouping->packer = key_packer_new(owner->runtime, spec.key_domains, &spec.key_physicals, &column_count);
    grouping->stored_key_count = column_count;
    memcpy(physicals, spec.key_physicals, column_count * sizeof *physicals);
    for (size_t i = 0; i < spec.call_count; i++) {
        offsets[i] = grouping->state_width;
        grouping->state_width += spec.calls[i].aggregate->state_size;
        if (holds_one_text(spec.calls[i].aggregate))
            physicals[column_count++] = PHYSICAL_STRING;
    }
    grouping->shape = (SpoolShape){physicals, column_count, grouping->state_width,
                                   partition_count_for(owner->runtime, spec.expected_rows)};
    return failed(cx) ? NULL : grouping;
}

/* A table that has outgrown the cache pays only if rows keep coming back to its groups. Were keys drawn evenly from D
 * values, about rows * groups / 2D rows would have come back so far. */
static bool table_pays(const Grouping *grouping, const LaneGroups *groups)
{
    double rows = (double)groups->rows, revisits = (double)groups->revisits;
    double distinct = rows * (double)group_count(groups) / (2 * revisits + 1);
    double rows_to_come = grouping->spec.expected_rows / (double)grouping->owner->runtime->lane_count;
    return revisits > rows / 4 || distinct < rows_to_come / 2;
}

/* Moving a narrow group to a partition costs less than finding it in a table that is out of the cache. So the table
 * stays small, unless the partitions fill with copies of the same groups. */
static bool should_stay_small(const Grouping *grouping, const LaneGroups *groups)
{
    size_t bytes = grouping->state_width;
    for (size_t i = 0; i < grouping->shape.column_count; i++) {
        Physical physical = grouping->shape.physicals[i];
        bytes += physical == PHYSICAL_STRING ? NARROW_GROUP_BYTES : physical_width(physical);
    }
    return group_count(groups) >= MOST_CACHED_GROUPS && bytes < NARROW_GROUP_BYTES && !groups->was_dense &&
           (double)spool_rows(*groups->partitions) <= MOST_COPIES * distinct_sketch_estimate(&groups->emptied);
}

static bool review_table(const Grouping *grouping, LaneGroups *groups)
{
    if (group_count(groups) < VECTOR_CAPACITY)
        return true;
    size_t bytes = key_table_bytes(groups->table) + groups->states.capacity + groups->text_memory.size;
    if (runtime_should_spill(grouping->owner->runtime, bytes)) {
        bool emptied = lane_groups_empty_into_partitions(grouping, groups);
        lane_groups_release(groups);
        return emptied;
    }
    if (group_count(groups) < groups->next_review)
        return true;
    if (!table_pays(grouping, groups) || should_stay_small(grouping, groups))
        return lane_groups_empty_into_partitions(grouping, groups);
    groups->next_review *= 2;
    return true;
}

static bool pack_and_insert(const Grouping *grouping, LaneGroups *groups, Lane *lane, const Vector *keys, size_t count,
                            uint32_t *numbers)
{
    if (grouping->packer && !(keys = key_packer_pack(grouping->packer, lane, keys, count)))
        return false;
    return lane_groups_insert(grouping, groups, keys, NULL, count, numbers);
}

static bool locate_by_hash(const Grouping *grouping, LaneGroups *groups, Lane *lane, const Vector *keys, size_t count,
                           uint32_t *numbers)
{
    KeyRuns runs;
    if (!key_runs_find(keys, grouping->spec.key_count, count, &runs))
        return pack_and_insert(grouping, groups, lane, keys, count, numbers);
    uint32_t found[VECTOR_CAPACITY];
    Batch firsts = {(Vector *)keys, grouping->spec.key_count, count};
    if (!batch_take(groups->cx, &lane->scratch, &firsts, runs.firsts, runs.count, &firsts) ||
        !pack_and_insert(grouping, groups, lane, firsts.columns, runs.count, found))
        return false;
    for (size_t i = 0; i < count; i++)
        numbers[i] = found[runs.of_row[i]];
    return true;
}

/* Hashes only the rows that the dense slots do not know, and teaches the slots their groups. */
static bool locate_densely(const Grouping *grouping, LaneGroups *groups, Lane *lane, const Vector *keys, size_t count,
                           uint32_t *slots, const uint32_t *places, uint32_t *numbers)
{
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = slots[places[i]];
        highest = MAX(highest, numbers[i]);
    }
    if (highest != GROUP_UNKNOWN)
        return true;

    uint32_t missed[VECTOR_CAPACITY], firsts[VECTOR_CAPACITY], found[VECTOR_CAPACITY];
    size_t missed_count = 0, first_count = 0;
    for (uint32_t row = 0; row < count; row++) {
        missed[missed_count] = row;
        missed_count += numbers[row] == GROUP_UNKNOWN;
    }
    for (size_t i = 0; i < missed_count; i++) {
        uint32_t *slot = &slots[places[missed[i]]];
        if (*slot == GROUP_UNKNOWN)
            firsts[first_count++] = missed[i];
        *slot = GROUP_UNKNOWN - 1;
    }
    Batch unknown = {(Vector *)keys, grouping->spec.key_count, count};
    if (!batch_take(groups->cx, &lane->scratch, &unknown, firsts, first_count, &unknown) ||
        !pack_and_insert(grouping, groups, lane, unknown.columns, first_count, found))
        return false;
    for (size_t i = 0; i < first_count; i++)
        slots[places[firsts[i]]] = found[i];
    for (size_t i = 0; i < missed_count; i++)
        numbers[missed[i]] = slots[places[missed[i]]];
    return true;
}

static uint32_t *dense_slots(const Grouping *grouping, LaneGroups *groups, size_t set, const Vector *keys, size_t count,
                             uint32_t *places)
{
    if (!groups->caches)
        return NULL;
    GroupCache **cache = &groups->caches[set];
    if (!*cache)
        *cache = group_cache_new(groups->cx, grouping->spec.key_count);
    return *cache ? group_cache_address(*cache, keys, count, places) : NULL;
}

bool grouping_locate(Grouping *grouping, size_t lane, size_t set, const Vector *keys, size_t count, uint32_t *groups)
{
    LaneGroups *own = lane_groups(grouping, lane);
    if (!own || !review_table(grouping, own))
        return false;
    if (grouping->spec.key_count == 0)
        return group_count(own) > 0 || lane_groups_insert(grouping, own, keys, NULL, 1, groups);

    uint32_t known = (uint32_t)group_count(own), places[VECTOR_CAPACITY];
    uint32_t *slots = dense_slots(grouping, own, set, keys, count, places);
    Lane *running = grouping->owner->lanes[lane];
    if (failed(own->cx) || !(slots ? locate_densely(grouping, own, running, keys, count, slots, places, groups)
                                   : locate_by_hash(grouping, own, running, keys, count, groups)))
        return false;
    uint32_t revisits = 0;
    for (size_t i = 0; i < count; i++)
        revisits += groups[i] < known;
    own->revisits += revisits;
    own->rows += count;
    own->was_dense = slots != NULL;
    *(slots ? &own->dense_rows : &own->hashed_rows) += count;
    return true;
}

bool grouping_update(Grouping *grouping, size_t lane, size_t call, const uint32_t *groups, const Vector *arguments,
                     size_t count)
{
    LaneGroups *own = grouping->lanes[lane];
    AggregateRun run = run_of(grouping, own, call);
    return run.aggregate->function->update(&run, call_states(grouping, own->states.data, call),
                                           grouping->spec.key_count ? groups : NULL, arguments, count);
}

const char *grouping_method(const Grouping *grouping)
{
    size_t dense_rows = 0, hashed_rows = 0;
    for (size_t lane = 0; lane < grouping->owner->runtime->lane_count; lane++) {
        dense_rows += grouping->lanes[lane] ? grouping->lanes[lane]->dense_rows : 0;
        hashed_rows += grouping->lanes[lane] ? grouping->lanes[lane]->hashed_rows : 0;
    }
    if (grouping->spec.key_count == 0)
        return NULL;
    return dense_rows > hashed_rows ? "dense" : grouping->merged ? "hash" : "partitioned hash";
}

void grouping_release(Grouping *grouping)
{
    for (size_t lane = 0; grouping && lane < grouping->owner->runtime->lane_count; lane++) {
        LaneGroups *groups = grouping->lanes[lane];
        if (groups) {
            lane_groups_release(groups);
            spool_release(grouping->spools[lane]);
            arena_free(&groups->state_memory);
        }
    }
}
