/* join_table.h: the right rows of a join, found by key. Rows with one key form a chain.
 *
 * A single integer key in a modest range is addressed directly: by its distance from the lowest key or, where keys
 * have gaps, by its rank in their bitmap. Other keys are hashed. Once built, any thread may probe the table. */
#pragma once
#include "exec/join/join_plan.h"
#include "vector/key_table.h"

#define NO_ROW KEY_NOT_FOUND

typedef struct JoinSearch JoinSearch;

typedef struct JoinTable {
    Context memory; /* its own, so that a table can go before the statement ends */
    Budget budget;
    const JoinPlan *plan;
    ColumnStore *rows;
    const Vector *columns; /* those of `rows`, with repetitive text as dictionary vectors */

    const KeyFilter *direct;  /* the set of keys, if they are addressed directly */
    uint32_t *ranks;          /* the keys before each word of its bitmap; NULL if addressed by distance */
    const KeyTable *hashed;   /* otherwise */
    uint32_t *heads;          /* the first row of each key; NULL if that is the key's number */
    uint32_t *next;           /* the next row with the same key; NULL if keys are unique */
    const JoinSearch *search; /* NULL if chains are walked from end to end */
    _Atomic uint8_t *matched; /* for each row, if the join needs to know */
} JoinTable;

/* An empty table, to whose `rows` the caller appends. Its errors are in `memory`. The caller must free it. */
MUST_USE bool join_table_init(Context *cx, JoinTable *table, const JoinPlan *plan, bool is_partition);
MUST_USE bool join_table_build(Context *cx, JoinTable *table);
void join_table_free(JoinTable *table);

/* The values of one key column as a filter, or NULL if it cannot be one. */
const KeyFilter *join_table_key_filter(JoinTable *table, size_t key, bool allows_bloom);

ValueDomain join_table_domain(const JoinTable *table, size_t column);

/* Lists the rows that have a match, and the first right row for each. The keys may be flattened in place. */
MUST_USE bool join_table_find(Lane *lane, const JoinTable *table, Vector *keys, size_t *count, uint32_t *left_rows,
                              uint32_t *right_rows);
