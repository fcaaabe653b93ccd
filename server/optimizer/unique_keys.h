/* unique_keys.h: proofs about duplicates, from declared keys and the shape of the plan, never from statistics.
 * False means "not proved". */
#pragma once
#include "optimizer/column_set.h"

/* No two rows agree in all of these columns, taking NULL as a value. The set may hold columns of other nodes.
 * With an empty set: there is at most one row. */
bool rel_is_unique_on(Context *cx, const Rel *rel, ColumnSet columns);
/* Each row of the join's other input matches at most one row of inputs[side]. */
bool join_matches_at_most_one(Context *cx, const Rel *join, size_t side);
bool rel_has_exactly_one_row(const Rel *rel);
