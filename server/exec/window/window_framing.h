/* window_framing.h: what the ways to aggregate over window frames share. All are built on the aggregate's own update,
 * merge and finish. */
#pragma once
#include "exec/window/window_rows.h"

typedef struct Framing {
    const WindowRows *rows;
    const WindowCallPlan *plan;
    const Aggregate *aggregate;
    Arena states; /* and what they point to */
    Arena work;   /* reset at any time */
    Vector *arguments;
    uint32_t *value_numbers; /* DISTINCT: equal for rows with equal arguments */
    uint32_t *last_use;      /* DISTINCT: by value number, the frame that last took it */
    uint32_t frame_number;   /* DISTINCT: counted from 1 */
    Vector *out;
} Framing;

/* It must be freed even after a failure. */
MUST_USE bool framing_init(Framing *framing, const WindowRows *rows, const WindowCallPlan *plan, Vector *out);
void framing_free(Framing *framing);

/* Empty states; no base on failure. */
States framing_new_states(const Framing *framing, Arena *arena, size_t count);

bool framing_passes_filter(const Framing *framing, size_t row);
/* Adds up to VECTOR_CAPACITY rows, each to its group or with no `groups` to state 0, if FILTER and DISTINCT allow. */
MUST_USE bool framing_add(Framing *framing, States states, const uint32_t *groups, size_t first, size_t count);

/* Gives the rows from `first` the results of the states. */
MUST_USE bool framing_finish(Framing *framing, States states, size_t first, size_t count);

/* Merges each frame from a tree of states, in O(log n). */
MUST_USE bool aggregate_by_tree(Framing *framing);

/* O(1) for each row, for bounded states and frames with no exclusion. It gives up, and sets `is_abandoned`, if the
 * frames move backwards too often. */
MUST_USE bool aggregate_by_sweep(const Framing *framing, bool *is_abandoned);
/* O(log n) for each row that enters or leaves a frame, for the calls for which it pays. */
bool tallies_pay(const WindowCall *call);
MUST_USE bool aggregate_by_tallies(const Framing *framing);
