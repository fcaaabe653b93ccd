/* Aggregates over window frames, built on each aggregate's own update, merge and finish.
 *
 *   A frame that starts with its partition only grows, so one state is updated and finished again and again.
 *   Any other frame is merged from a tree of states, in O(log n).
 *   With DISTINCT, such a frame is read row by row, since states cannot tell which values they share. */
#include "exec/window_rows.h"
#include "vector/key_table.h"

enum {
    MOST_LEVELS = 33,
    RESULTS_AT_ONCE = 256 /* some states hold all their frame's values */
};

typedef struct Framing {
    const WindowRows *rows;
    const WindowCallPlan *plan;
    const Aggregate *aggregate;
    Arena states; /* and what they point to */
    Arena work;   /* reset at any time */
    Vector *arguments;
    uint32_t *value_numbers; /* DISTINCT: equal for rows with equal arguments */
    uint32_t *last_use;      /* DISTINCT: by value number, the frame that last took it, counted from 1 */
    Vector *out;
} Framing;

static States new_states(Framing *framing, Arena *arena, size_t count)
{
    size_t size = framing->aggregate->state_size;
    return (States){allocate_zeroed_in(framing->rows->cx, arena, count, size), size};
}

static bool number_values(Framing *framing)
{
    const WindowRows *rows = framing->rows;
    size_t count = framing->aggregate->argument_count;
    Context local;
    context_init_child(&local, rows->cx);
    Physical *physicals = arena_array(&local, Physical, count);
    for (size_t i = 0; i < count && physicals; i++)
        physicals[i] = rows->columns[framing->plan->arguments[i]].physical;
    KeyTable *table = physicals ? key_table_new(&local, physicals, count) : NULL;
    framing->value_numbers = scratch_array(&local, rows->arena, uint32_t, rows->count);
    framing->last_use = allocate_zeroed_in(&local, rows->arena, rows->count, sizeof(uint32_t));
    for (size_t first = 0; first < rows->count && context_check(&local); first += VECTOR_CAPACITY) {
        size_t length = MIN(rows->count - first, (size_t)VECTOR_CAPACITY);
        uint64_t hashes[VECTOR_CAPACITY];
        for (size_t i = 0; i < count; i++)
            framing->arguments[i] = vector_slice(rows->columns[framing->plan->arguments[i]], first);
        vector_hash(framing->arguments, count, length, hashes);
        if (!key_table_insert(&local, table, framing->arguments, hashes, length, framing->value_numbers + first))
            break;
    }
    context_free(&local);
    return context_take_error(rows->cx, &local);
}

/* Applies FILTER and DISTINCT. */
static bool is_taken(Framing *framing, size_t row, uint32_t frame_number)
{
    if (framing->plan->call->aggregate.filter) {
        Value passes = vector_get(&framing->rows->columns[framing->plan->filter], row);
        if (passes.is_null || !passes.integer)
            return false;
    }
    if (!framing->value_numbers)
        return true;
    uint32_t *last_use = &framing->last_use[framing->value_numbers[row]];
    bool is_new = *last_use != frame_number;
    *last_use = frame_number;
    return is_new;
}

/* Adds the rows to state 0 or, if `apart`, each to the state of its own number. */
static bool add_rows(Framing *framing, States states, RowRange range, bool apart, uint32_t frame_number)
{
    Context *cx = framing->rows->cx;
    AggregateRun run = {cx, framing->aggregate, &framing->states};
    bool takes_all = !framing->plan->call->aggregate.filter && !framing->value_numbers;
    for (size_t first = range.start; first < range.end; first += VECTOR_CAPACITY) {
        size_t length = MIN(range.end - first, (size_t)VECTOR_CAPACITY), count = takes_all ? length : 0;
        uint32_t taken[VECTOR_CAPACITY];
        for (size_t i = 0; i < length && !takes_all; i++) {
            taken[count] = (uint32_t)i;
            count += is_taken(framing, first + i, frame_number);
        }
        arena_reset(&framing->work);
        for (size_t i = 0; i < run.aggregate->argument_count; i++) {
            Vector *argument = &framing->arguments[i];
            *argument = vector_slice(framing->rows->columns[framing->plan->arguments[i]], first);
            if (count < length && !vector_take(cx, &framing->work, argument, taken, count, argument))
                return false;
        }
        States target = {state_at(states, apart ? first : 0), states.stride};
        const uint32_t *groups = !apart ? NULL : takes_all ? all_rows : taken;
        if (count > 0 && !run.aggregate->function->update(&run, target, groups, framing->arguments, count))
            return false;
    }
    return true;
}

static bool finish_rows(Framing *framing, States states, size_t first, size_t count)
{
    const WindowRows *rows = framing->rows;
    AggregateRun run = {rows->cx, framing->aggregate, &framing->work};
    Vector results = vector_slice(*framing->out, first);
    return run.aggregate->function->finish(&run, states, count, &results) &&
           vector_keep_strings(rows->cx, rows->arena, &results, count);
}

/* Goes on from the row before whenever the frame only gained rows at its end. */
static bool aggregate_row_by_row(Framing *framing)
{
    const WindowRows *rows = framing->rows;
    States state = new_states(framing, rows->arena, 1);
    Frame held = {0}, frame;
    uint32_t frame_number = 0;
    bool can_grow = framing->plan->call->frame.exclusion == EXCLUDE_NO_OTHERS;
    for (size_t row = 0; row < rows->count; row++) {
        if (!state.base || ((row % VECTOR_CAPACITY == 0 || framing->value_numbers) && !context_check(rows->cx)) ||
            !window_frame_of(rows, framing->plan, row, &frame))
            return false;
        RowRange had = held.pieces[0], wanted = frame.pieces[0];
        held = frame;
        if (row > 0 && can_grow && wanted.start == had.start && wanted.end >= had.end) {
            if (wanted.end == had.end) {
                vector_set(framing->out, row, vector_get(framing->out, row - 1));
                continue;
            }
            frame.pieces[0].start = had.end;
        } else {
            arena_reset(&framing->states);
            memset(state.base, 0, state.stride);
            frame_number++;
        }
        for (size_t i = 0; i < (can_grow ? 1 : FRAME_PIECES); i++) {
            if (!add_rows(framing, state, frame.pieces[i], false, frame_number))
                return false;
        }
        if (!finish_rows(framing, state, row, 1))
            return false;
    }
    return true;
}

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
    States below = tree->levels[tree->level_count - 1], level = new_states(framing, &framing->states, count);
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
static bool queue_range(StateTree *tree, RowRange range, size_t target)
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
    tree->results = new_states(framing, &tree->frames, count);
    uint16_t result_of[RESULTS_AT_ONCE];
    size_t result_count = 0;
    Frame frame, previous = {0};
    for (size_t i = 0; i < count; i++, previous = frame) {
        if (!tree->results.base || !window_frame_of(framing->rows, framing->plan, first + i, &frame))
            return false;
        bool is_new = i == 0 || memcmp(&frame, &previous, sizeof frame) != 0;
        for (size_t piece = 0; piece < FRAME_PIECES && is_new; piece++) {
            if (!queue_range(tree, frame.pieces[piece], result_count))
                return false;
        }
        result_count += is_new;
        result_of[i] = (uint16_t)(result_count - 1);
    }
    if (!merge_queued(tree) || !finish_rows(framing, tree->results, first, result_count))
        return false;
    for (size_t i = count; i-- > 0 && result_of[i] != i;)
        vector_set(framing->out, first + i, vector_get(framing->out, first + result_of[i]));
    return true;
}

static bool aggregate_by_tree(Framing *framing)
{
    size_t count = framing->rows->count;
    StateTree tree = {framing, {new_states(framing, &framing->states, count)}, 1, {.budget = framing->states.budget}};
    tree.queued = new_states(framing, &framing->states, VECTOR_CAPACITY);
    bool succeeded =
        !failed(framing->rows->cx) && add_rows(framing, tree.levels[0], (RowRange){0, (uint32_t)count}, true, 0);
    for (size_t first = 0; first < count && succeeded; first += RESULTS_AT_ONCE)
        succeeded = aggregate_batch_by_tree(&tree, first, MIN(count - first, (size_t)RESULTS_AT_ONCE));
    arena_free(&tree.frames);
    return succeeded;
}

bool window_aggregate(const WindowRows *rows, const WindowCallPlan *plan, Vector *out)
{
    const WindowCall *call = plan->call;
    const Aggregate *aggregate = call->aggregate.aggregate;
    Framing framing = {rows,      plan, aggregate, {.budget = rows->arena->budget}, {.budget = rows->arena->budget},
                       .out = out};
    framing.arguments = scratch_array(rows->cx, rows->arena, Vector, aggregate->argument_count);
    bool is_distinct = call->aggregate.distinct && !aggregate->function->ignores_duplicates;
    if (!framing.arguments || (is_distinct && !number_values(&framing)))
        return false;
    bool only_grows = call->frame.start.kind == BOUND_UNBOUNDED && call->frame.exclusion == EXCLUDE_NO_OTHERS;
    bool succeeded = only_grows || is_distinct ? aggregate_row_by_row(&framing) : aggregate_by_tree(&framing);
    arena_free(&framing.states);
    arena_free(&framing.work);
    return succeeded;
}
