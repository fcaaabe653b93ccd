/* join_search.h: finds, in a long chain of a join's right rows, those that lie within a left row's bounds.
 *
 * For each way to match, a chain's rows are sorted by their first word, so that the first bound leaves a prefix of
 * them. A tree of minima of the second word then leads from one row within that bound to the next. */
#pragma once
#include "exec/join/join_table.h"

typedef struct JoinSearcher JoinSearcher;

/* Pairs of a left row and a right row. */
typedef struct Pairs {
    uint32_t left[VECTOR_CAPACITY], right[VECTOR_CAPACITY];
    size_t count;
} Pairs;

/* Gives a table whose rows are linked its `search`, if the chains are long enough. Errors are in its memory. */
MUST_USE bool join_search_build(JoinTable *table, size_t slot_count);

/* For one lane. */
MUST_USE JoinSearcher *join_searcher_new(Lane *lane, const JoinPlan *plan);

/* Starts on the lane's input. `waiting` has left rows, each with the head of its chain. */
MUST_USE bool join_searcher_start(JoinSearcher *searcher, const JoinSearch *search, const Pairs *waiting);

/* Gives each waiting row's share of the next pairs, perhaps none, and drops the rows that have no more. */
void join_searcher_advance(JoinSearcher *searcher, Pairs *waiting, Pairs *pairs);
