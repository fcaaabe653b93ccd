#include "exec/grouping.h"

#include "exec/group_cache.h"
#include "exec/key_packer.h"
#include "exec/spool.h"
#include "vector/key_table.h"

enum {
    RUN_SAMPLE = 64,
    FIRST_REVIEW = 1 << 16,       /* groups at which a lane first asks whether its table pays */
    MOST_MERGED_AT_ONCE = 1 << 17 /* more groups than this are merged by partition, on all lanes */
};

typedef struct LaneGroups {
    Context *cx;
    KeyTable *table;
    Buffer states;
    Arena state_memory;  /* what states point to, */
    Arena text_memory;   /* but for those that hold one text */
    GroupCache **caches; /* one for each set; NULL after the table was first emptied */
    Spool **partitions;  /* this lane's place in the grouping's spools */
    size_t next_review;
    size_t rows, revisits; /* since the table was empty; a revisit finds a group that an earlier batch made */
    size_t dense_rows, hashed_rows;
    size_t next_group; /* to read, of the partition that the table now holds */
} LaneGroups;

struct Grouping {
    Operator *owner;
    GroupingSpec spec;
    KeyPacker *packer;       /* may be NULL */
    size_t stored_key_count; /* in tables and partitions */
    size_t *state_offsets;
    size_t state_width;
    SpoolShape shape; /* the keys, then the result so far of each call that holds one text */
    LaneGroups **lanes;
    Spool **spools;     /* each lane's partitions */
    LaneGroups *merged; /* holds every group, unless they are in partitions */
    atomic_size_t next; /* group of `merged`, or partition, to read */
};

/* Such a state, as of MIN or MAX, leaves a table as its result, which is added again like an input value. So the
 * text goes to disk with its group. */
static bool holds_one_text(const Aggregate *aggregate)
{
    return aggregate->function->ignores_duplicates && aggregate->argument_count == 1 && type_is_text(aggregate->type) &&
           type_is_text(aggregate->argument_types[0]);
}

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
    grouping->shape = (SpoolShape){physicals, column_count, grouping->state_width, PARTITION_COUNT};
    return failed(cx) ? NULL : grouping;
}

static LaneGroups *lane_groups(Grouping *grouping, size_t number)
{
    if (LIKELY(grouping->lanes[number]))
        return grouping->lanes[number];
    Context *cx = runtime_context(grouping->owner->runtime, number);
    LaneGroups *groups = arena_new(cx, LaneGroups);
    KeyTable *table = key_table_new(cx, grouping->shape.physicals, grouping->stored_key_count);
    GroupCache **caches = arena_array(cx, GroupCache *, grouping->spec.set_count);
    if (failed(cx))
        return NULL;
    *groups = (LaneGroups){cx,
                           table,
                           buffer_for(cx),
                           {.budget = cx->arena.budget},
                           {.budget = cx->arena.budget},
                           caches,
                           &grouping->spools[number],
                           FIRST_REVIEW};
    return grouping->lanes[number] = groups;
}

static size_t group_count(const LaneGroups *groups)
{
    return groups ? groups->table->keys->count : 0;
}

static States call_states(const Grouping *grouping, char *states, size_t call)
{
    return (States){states + grouping->state_offsets[call], grouping->state_width};
}

static AggregateRun run_of(const Grouping *grouping, LaneGroups *groups, size_t call)
{
    const Aggregate *aggregate = grouping->spec.calls[call].aggregate;
    return (AggregateRun){groups->cx, aggregate,
                          holds_one_text(aggregate) ? &groups->text_memory : &groups->state_memory};
}

static bool insert_keys(const Grouping *grouping, LaneGroups *groups, const Vector *keys, const uint64_t *hashes,
                        size_t count, uint32_t *numbers)
{
    uint64_t computed[VECTOR_CAPACITY];
    if (!hashes)
        vector_hash(keys, grouping->stored_key_count, count, computed);
    if (!key_table_insert(groups->cx, groups->table, keys, hashes ? hashes : computed, count, numbers))
        return false;
    size_t bytes = group_count(groups) * grouping->state_width - groups->states.length;
    void *states = buffer_extend(groups->cx, &groups->states, bytes);
    return states && memset(states, 0, bytes);
}

static void clear_table(LaneGroups *groups)
{
    key_table_clear(groups->table);
    arena_reset(&groups->text_memory);
    groups->states.length = 0;
    groups->caches = NULL;
    groups->rows = groups->revisits = groups->next_group = 0;
}

static void release_table(LaneGroups *groups)
{
    key_table_release(groups->table);
    arena_free(&groups->text_memory);
    buffer_free(&groups->states);
}

/* The table's rows in the shape of its partitions. */
static const Vector *partition_columns(const Grouping *grouping, LaneGroups *groups)
{
    size_t count = group_count(groups), column = grouping->stored_key_count;
    Vector *columns = scratch_array(groups->cx, &groups->text_memory, Vector, grouping->shape.column_count);
    if (!columns)
        return NULL;
    memcpy(columns, groups->table->keys->columns, column * sizeof *columns);
    for (size_t call = 0; call < grouping->spec.call_count; call++) {
        AggregateRun run = run_of(grouping, groups, call);
        if (holds_one_text(run.aggregate) &&
            !(vector_new(run.cx, run.arena, PHYSICAL_STRING, count, true, &columns[column]) &&
              run.aggregate->function->finish(&run, call_states(grouping, groups->states.data, call), count,
                                              &columns[column++])))
            return NULL;
    }
    return columns;
}

static bool empty_into_partitions(const Grouping *grouping, LaneGroups *groups)
{
    if (group_count(groups) == 0)
        return true;
    if (!*groups->partitions && !(*groups->partitions = spool_new(groups->cx, grouping->owner, grouping->shape)))
        return false;
    const Vector *columns = partition_columns(grouping, groups);
    const uint64_t *hashes = (const uint64_t *)groups->table->hashes.data;
    if (!columns || !spool_scatter(*groups->partitions, columns, groups->states.data, hashes, group_count(groups)))
        return false;
    clear_table(groups);
    return true;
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

static bool review_table(const Grouping *grouping, LaneGroups *groups)
{
    if (group_count(groups) < VECTOR_CAPACITY)
        return true;
    size_t bytes = key_table_bytes(groups->table) + groups->states.capacity + groups->text_memory.size;
    if (runtime_should_spill(grouping->owner->runtime, bytes)) {
        bool emptied = empty_into_partitions(grouping, groups);
        release_table(groups);
        return emptied;
    }
    if (group_count(groups) < groups->next_review)
        return true;
    if (!table_pays(grouping, groups))
        return empty_into_partitions(grouping, groups);
    groups->next_review *= 2;
    return true;
}

/* Lists the first value of each run of equal ones, and gives each row the number of its run. */
static size_t find_runs(const int64_t *values, size_t count, int64_t *firsts, uint32_t *runs)
{
    uint32_t run = 0;
    for (size_t i = 0; i < count; i++) {
        run += values[i] != values[i - (i > 0)];
        firsts[run] = values[i];
        runs[i] = run;
    }
    return (size_t)run + 1;
}

/* Where equal keys arrive together, as they do from a table in key order, only one of each run is hashed. */
static bool locate_by_hash(const Grouping *grouping, LaneGroups *groups, Lane *lane, const Vector *keys, size_t count,
                           uint32_t *numbers)
{
    if (grouping->packer && !(keys = key_packer_pack(grouping->packer, lane, keys, count)))
        return false;
    int64_t firsts[VECTOR_CAPACITY];
    bool has_runs = grouping->stored_key_count == 1 && keys->physical == PHYSICAL_INT64 && keys->shape == VECTOR_FLAT &&
                    !keys->nulls && count >= RUN_SAMPLE &&
                    find_runs(keys->integers, RUN_SAMPLE, firsts, numbers) <= RUN_SAMPLE * 2 / 3;
    if (!has_runs)
        return insert_keys(grouping, groups, keys, NULL, count, numbers);
    uint32_t found[VECTOR_CAPACITY];
    size_t run_count = find_runs(keys->integers, count, firsts, numbers);
    if (!insert_keys(grouping, groups, &(Vector){PHYSICAL_INT64, VECTOR_FLAT, {firsts}}, NULL, run_count, found))
        return false;
    for (size_t i = 0; i < count; i++)
        numbers[i] = found[numbers[i]];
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

    uint32_t firsts[VECTOR_CAPACITY], found[VECTOR_CAPACITY];
    size_t first_count = 0;
    for (size_t i = 0; i < count; i++) {
        firsts[first_count] = (uint32_t)i;
        first_count += slots[places[i]] == GROUP_UNKNOWN;
        slots[places[i]] = MIN(numbers[i], GROUP_UNKNOWN - 1);
    }
    Batch unknown = {(Vector *)keys, grouping->spec.key_count, count};
    if (!batch_take(groups->cx, &lane->scratch, &unknown, firsts, first_count, &unknown) ||
        !locate_by_hash(grouping, groups, lane, unknown.columns, first_count, found))
        return false;
    for (size_t i = 0; i < first_count; i++)
        slots[places[firsts[i]]] = found[i];
    for (size_t i = 0; i < count; i++)
        numbers[i] = slots[places[i]];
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
        return group_count(own) > 0 || insert_keys(grouping, own, keys, NULL, 1, groups);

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

static bool merge_groups(const Grouping *grouping, LaneGroups *into, const Batch *keys, const uint64_t *hashes,
                         char *states)
{
    uint32_t numbers[VECTOR_CAPACITY];
    if (!context_check(into->cx) || !insert_keys(grouping, into, keys->columns, hashes, keys->count, numbers))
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
            release_table(from);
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
        if (groups && empty_into_partitions(grouping, groups))
            release_table(groups);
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
    clear_table(into);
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
        if (partition >= PARTITION_COUNT)
            return true;
        if (!merge_partition(grouping, lane, own, partition))
            return false;
    }
    own->next_group += VECTOR_CAPACITY;
    return finish_groups(grouping, lane, own, own->next_group - VECTOR_CAPACITY, columns, count);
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
            release_table(groups);
            spool_release(grouping->spools[lane]);
            arena_free(&groups->state_memory);
        }
    }
}
