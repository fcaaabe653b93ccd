/* rollup.h: a star restated over the rows of one index.
 *
 *                       finish
 *                      roll up              over slots
 *                     UNION ALL
 *          index, filtered     the star's own joins over the rows that the index does not cover,
 *          and joined further  grouped by the slots that are keys
 *
 * A slot is one value that the roll-up needs from both sides. With no uncovered rows there is no union, and the
 * roll-up reads the index's side directly. */
#pragma once
#include "cube/reader.h"
#include "expr/split.h"

typedef struct Slot {
    Column column;
    const Expr *from_index;
    const Expr *key;       /* over the star's rows; NULL if it is a partial */
    AggregateCall partial; /* likewise */
} Slot;

typedef struct Rollup {
    Reader reader;
    bool has_union;

    ConjunctList conjuncts;     /* over the index and the occurrences below */
    OccurrenceList occurrences; /* the star's, with conditions over the index */
    LIST(Slot) slots;
    ExprList keys;
    LIST(AggregateCall) calls;
    ColumnList call_columns;
    bool sees_rows;   /* some call is not a roll-up of partials */
    ExprList results; /* over call_columns: one for each of the star's calls */

    /* After a failure, one of these is what the index could not give. */
    const Expr *missing_value;
    const AggregateCall *missing_call;
} Rollup;

/* The rollup is zeroed, apart from its reader and `has_union`. `matched` is what all the segments have proved.
 * False with no error means that the index does not fit. */
MUST_USE bool rollup_restate(Rollup *rollup, RoleSet matched);

/* Whether the call is one of the INTERSECT functions, which are answered from a set of their first argument. */
bool call_is_intersection(const AggregateCall *call);
MUST_USE bool intersection_split(Context *cx, const AggregateCall *call, AggregateSplit *split);

/* Whether the call gives the same over an index's rows as over the rows that they stand for. */
static inline bool call_ignores_repeats(const AggregateCall *call)
{
    return call->distinct || call->aggregate->function->ignores_duplicates || call_is_intersection(call);
}
