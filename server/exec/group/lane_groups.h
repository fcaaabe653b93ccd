/* lane_groups.h: the inside of a grouping: each lane's table of groups and states, and its partitions. */
#pragma once
#include "exec/group/group_cache.h"
#include "exec/group/grouping.h"
#include "exec/group/key_packer.h"
#include "exec/spool.h"
#include "storage/distinct_sketch.h"
#include "vector/key_table.h"

typedef struct LaneGroups {
    Context *cx;
    KeyTable *table;
    Buffer states;
    Arena state_memory;  /* what states point to, */
    Arena text_memory;   /* but for those that hold one text */
    GroupCache **caches; /* one for each set; NULL after the table was first emptied */
    Spool **partitions;  /* this lane's place in the grouping's spools */
    size_t next_review;
    DistinctSketch emptied; /* the groups that went to the partitions */
    size_t rows, revisits;  /* since the table was empty; a revisit finds a group that an earlier batch made */
    size_t dense_rows, hashed_rows;
    bool was_dense;    /* the latest batch */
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
static inline bool holds_one_text(const Aggregate *aggregate)
{
    return aggregate->function->ignores_duplicates && aggregate->argument_count == 1 && type_is_text(aggregate->type) &&
           type_is_text(aggregate->argument_types[0]);
}

static inline size_t group_count(const LaneGroups *groups)
{
    return groups ? groups->table->keys->count : 0;
}

static inline States call_states(const Grouping *grouping, char *states, size_t call)
{
    return (States){states + grouping->state_offsets[call], grouping->state_width};
}

static inline AggregateRun run_of(const Grouping *grouping, LaneGroups *groups, size_t call)
{
    const Aggregate *aggregate = grouping->spec.calls[call].aggregate;
    return (AggregateRun){groups->cx, aggregate,
                          holds_one_text(aggregate) ? &groups->text_memory : &groups->state_memory};
}

/* Made on first use. */
MUST_USE LaneGroups *lane_groups(Grouping *grouping, size_t number);

/* Numbers the groups of keys in their stored form, and gives new ones empty states. `hashes` may be NULL. */
MUST_USE bool lane_groups_insert(const Grouping *grouping, LaneGroups *groups, const Vector *keys,
                                 const uint64_t *hashes, size_t count, uint32_t *numbers);

MUST_USE bool lane_groups_empty_into_partitions(const Grouping *grouping, LaneGroups *groups);
void lane_groups_clear(LaneGroups *groups);
void lane_groups_release(LaneGroups *groups);
