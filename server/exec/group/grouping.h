/* grouping.h: groups of rows and their aggregate states, built on many lanes and then read once.
 *
 * Each lane keeps a table of its own. When that stops paying, or the budget runs short, the lane empties it into hash
 * partitions, which may go to disk. Partitions are merged one at a time as they are read. */
#pragma once
#include "exec/operator.h"

typedef struct Grouping Grouping;

typedef struct GroupingSpec {
    const Physical *key_physicals;
    const ValueDomain *key_domains; /* may be NULL */
    size_t key_count;
    const AggregateCall *calls;
    size_t call_count;
    size_t set_count;     /* 1 without grouping sets */
    double expected_rows; /* 0 if unknown */
} GroupingSpec;

MUST_USE Grouping *grouping_new(Operator *owner, GroupingSpec spec);

/* Finds or makes the group of each row. The numbers hold until the lane's next call. */
MUST_USE bool grouping_locate(Grouping *grouping, size_t lane, size_t set, const Vector *keys, size_t count,
                              uint32_t *groups);

/* Adds rows of flat arguments to one call's states. */
MUST_USE bool grouping_update(Grouping *grouping, size_t lane, size_t call, const uint32_t *groups,
                              const Vector *arguments, size_t count);

/* Ends the input, on lane 0. Says about how many groups there are. */
MUST_USE bool grouping_finish(Grouping *grouping, size_t *groups);

/* The next groups that no lane has read: the keys, then the calls' results, in `columns`. No rows at the end. */
MUST_USE bool grouping_read(Grouping *grouping, Lane *lane, Vector *columns, size_t *count);

/* How the groups were found, for EXPLAIN ANALYZE. */
const char *grouping_method(const Grouping *grouping);

void grouping_release(Grouping *grouping);
