/* Aggregates any window frames from a tree of states. */
#include "exec/window/window_framing.h"

enum {
    MOST_LEVELS = 33,
    RESULTS_AT_ONCE = 256 /* some states hold all their frame's values */
};

/* Level 0 has a state for each row; each state of the next level merges two neighbours. */
typedef struct StateTree {
    Framing *framing;
    States levels[MOST_LEVELS];
    size_t level_count;
    Arena frames; /* for one batch of results */
    States results, queued;
    uint32_t targets[VECTOR_CAPACITY];
    size_t queued_count;
} StateTree;

static bool add_level(StateTree *tree)
{
    Framing *framing = tree->framing;
    AggregateRun run = {framing->rows->cx, framing->aggregate, &framing->states};
    size_t count = framing->rows->count >> tree->level_count;
    States below = tree->levels[tree->level_count - 1], level = framing_new_states(framing, &framing->states, count);
    for (size_t first = 0; first < count; first += VECTOR_CAPACITY) {
        for (size_t side = 0; side < 2; side++) {
            States from = {state_at(below, 2 * first + side), 2 * below.stride};
            if (!context_check(run.cx) ||
                !run.aggregate->function->merge(&run, (States){state_at(level, first), level.stride}, all_rows, from,
                                                MIN(count - first, (size_t)VECTOR_CAPACITY)))
                return false;
        }
    }
    tree->levels[tree->level_count++] = level;
    return true;
}

static bool merge_queued(StateTree *tree)
{
    AggregateRun run = {tree->framing->rows->cx, tree->framing->aggregate, &tree->frames};
    size_t count = tree->queued_count;
    tree->queued_count = 0;
    return context_check(run.cx) &&
           run.aggregate->function->merge(&run, tree->results, tree->targets, tree->queued, count);
}

/* Covers the range from left to right with the largest states that fit, so that order-sensitive aggregates hold. */
static bool queue_range(StateTree *tree, RowSpan range, size_t target)
{
    while (range.start < range.end) {
        size_t level = (size_t)(31 - __builtin_clz(range.end - range.start));
        if (range.start > 0)
            level = MIN(level, (size_t)__builtin_ctz(range.start));
        while (level >= tree->level_count) {
            if (!add_level(tree))
                return false;
        }
        memcpy(state_at(tree->queued, tree->queued_count), state_at(tree->levels[level], range.start >> level),
               tree->queued.stride);
        tree->targets[tree->queued_count++] = (uint32_t)target;
        if (tree->queued_count == VECTOR_CAPACITY && !merge_queued(tree))
            return false;
        range.start += UINT32_C(1) << level;
    }
    return true;
}

/* Neighbours with the same frame, as peers have, share one result. */
static bool aggregate_batch_by_tree(StateTree *tree, size_t first, size_t count)
{
    Framing *framing = tree->framing;
    arena_reset(&tree->frames);
    arena_reset(&framing->work);
    tree->results = framing_new_states(framing, &tree->frames, count);
    uint16_t result_of[RESULTS_AT_ONCE];
    size_t result_count = 0;
    RowSpan wholes[RESULTS_AT_ONCE];
    if (!tree->results.base || !window_frames(framing->rows, framing->plan, first, count, wholes))
        return false;
    FramePieces frame, previous = {0};
    for (size_t i = 0; i < count; i++, previous = frame) {
        frame = window_frame_pieces(framing->rows, framing->plan, first + i, wholes[i]);
        bool is_new = i == 0 || memcmp(&frame, &previous, sizeof frame) != 0;
        for (size_t piece = 0; piece < FRAME_PIECES && is_new; piece++) {
            if (!queue_range(tree, frame.pieces[piece], result_count))
                return false;
        }
        result_count += is_new;
        result_of[i] = (uint16_t)(result_count - 1);
    }
    if (!merge_queued(tree) || !framing_finish(framing, tree->results, first, result_count))
        return false;
    for (size_t i = count; i-- > 0 && result_of[i] != i;)
        vector_set(framing->out, first + i, vector_get(framing->out, first + result_of[i]));
    return true;
}

bool aggregate_by_tree(Framing *framing)
{
    size_t count = framing->rows->count;
    StateTree tree = {
        framing, {framing_new_states(framing, &framing->states, count)}, 1, {.budget = framing->states.budget}};
    tree.queued = framing_new_states(framing, &framing->states, VECTOR_CAPACITY);
    bool succeeded = !failed(framing->rows->cx);
    for (size_t first = 0; first < count && succeeded; first += VECTOR_CAPACITY) {
        States own = {state_at(tree.levels[0], first), tree.levels[0].stride};
        succeeded = framing_add(framing, own, all_rows, first, MIN(count - first, (size_t)VECTOR_CAPACITY));
    }
    for (size_t first = 0; first < count && succeeded; first += RESULTS_AT_ONCE)
        succeeded = aggregate_batch_by_tree(&tree, first, MIN(count - first, (size_t)RESULTS_AT_ONCE));
    arena_free(&tree.frames);
    return succeeded;
}
