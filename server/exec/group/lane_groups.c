#include "exec/group/lane_groups.h"

enum {
    /* Groups at which a lane first asks whether its table pays: just short of what would double its slots. */
    FIRST_REVIEW = 60000
};

LaneGroups *lane_groups(Grouping *grouping, size_t number)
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

bool lane_groups_insert(const Grouping *grouping, LaneGroups *groups, const Vector *keys, const uint64_t *hashes,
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

void lane_groups_clear(LaneGroups *groups)
{
    key_table_clear(groups->table);
    arena_reset(&groups->text_memory);
    groups->states.length = 0;
    groups->caches = NULL;
    groups->rows = groups->revisits = groups->next_group = 0;
}

void lane_groups_release(LaneGroups *groups)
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

bool lane_groups_empty_into_partitions(const Grouping *grouping, LaneGroups *groups)
{
    if (group_count(groups) == 0)
        return true;
    if (!*groups->partitions && !(*groups->partitions = spool_new(groups->cx, grouping->owner, grouping->shape)))
        return false;
    const Vector *columns = partition_columns(grouping, groups);
    const uint64_t *hashes = (const uint64_t *)groups->table->hashes.data;
    if (!columns || !spool_scatter(*groups->partitions, columns, groups->states.data, hashes, group_count(groups)))
        return false;
    for (size_t group = 0; group < group_count(groups); group++)
        distinct_sketch_add(&groups->emptied, hashes[group]);
    lane_groups_clear(groups);
    return true;
}
