/* Chooses how to aggregate over window frames.
 *
 *   Bounded states, such as a sum's, sweep over wide frames, and are merged from a tree for narrow ones.
 *   Percentiles, MODE and COUNT(DISTINCT) keep tallies of the values in a frame.
 *   Other states are updated and finished again and again if the frame only grows, and otherwise merged from a tree.
 *   With DISTINCT, a frame that shrinks is read afresh, since states cannot tell which values they share. */
#include "exec/window/window_framing.h"
#include "vector/key_table.h"

enum {
    SAMPLED_FRAMES = 16,
    NARROWEST_SWEPT_FRAME = 8 /* on average */
};

static bool number_values(Framing *framing)
{
    const WindowRows *rows = framing->rows;
    size_t count = framing->aggregate->argument_count;
    Context local;
    context_init_child(&local, rows->cx);
    Physical *physicals = arena_array(&local, Physical, count);
    for (size_t i = 0; i < count && physicals; i++)
        physicals[i] = rows->columns[framing->plan->arguments[i].place].physical;
    KeyTable *table = physicals ? key_table_new(&local, physicals, count) : NULL;
    framing->value_numbers = scratch_array(&local, rows->arena, uint32_t, rows->count);
    framing->last_use = allocate_zeroed_in(&local, rows->arena, rows->count, sizeof(uint32_t));
    for (size_t first = 0; first < rows->count && context_check(&local); first += VECTOR_CAPACITY) {
        size_t length = MIN(rows->count - first, (size_t)VECTOR_CAPACITY);
        uint64_t hashes[VECTOR_CAPACITY];
        for (size_t i = 0; i < count; i++)
            framing->arguments[i] = vector_slice(rows->columns[framing->plan->arguments[i].place], first);
        vector_hash(framing->arguments, count, length, hashes);
        if (!key_table_insert(&local, table, framing->arguments, hashes, length, framing->value_numbers + first))
            break;
    }
    context_free(&local);
    return context_take_error(rows->cx, &local);
}

static bool add_range(Framing *framing, States state, RowSpan range)
{
    for (size_t first = range.start; first < range.end; first += VECTOR_CAPACITY) {
        if (!framing_add(framing, state, NULL, first, MIN(range.end - first, (size_t)VECTOR_CAPACITY)))
            return false;
    }
    return true;
}

/* Goes on from the row before whenever the frame only gained rows at its end. */
static bool aggregate_row_by_row(Framing *framing)
{
    const WindowRows *rows = framing->rows;
    States state = framing_new_states(framing, rows->arena, 1);
    FramePieces held = {0}, frame;
    bool can_grow = framing->plan->call->frame.exclusion == EXCLUDE_NO_OTHERS;
    for (size_t row = 0; row < rows->count; row++) {
        if (!state.base || ((row % VECTOR_CAPACITY == 0 || framing->value_numbers) && !context_check(rows->cx)) ||
            !window_frame_of(rows, framing->plan, row, &frame))
            return false;
        RowSpan had = held.pieces[0], wanted = frame.pieces[0];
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
            framing->frame_number++;
        }
        for (size_t i = 0; i < (can_grow ? 1 : FRAME_PIECES); i++) {
            if (!add_range(framing, state, frame.pieces[i]))
                return false;
        }
        if (!framing_finish(framing, state, row, 1))
            return false;
    }
    return true;
}

static bool are_frames_wide(const WindowRows *rows, const WindowCallPlan *plan)
{
    size_t total = 0;
    for (size_t i = 0; i < SAMPLED_FRAMES; i++) {
        RowSpan frame = {0};
        if (!window_frames(rows, plan, (2 * i + 1) * rows->count / 2 / SAMPLED_FRAMES, 1, &frame))
            return false;
        total += frame.end - frame.start;
    }
    return total >= (size_t)SAMPLED_FRAMES * NARROWEST_SWEPT_FRAME;
}

static bool aggregate_frames(Framing *framing)
{
    const WindowCall *call = framing->plan->call;
    const AggregateFunction *function = framing->aggregate->function;
    if (tallies_pay(call))
        return aggregate_by_tallies(framing);
    if (call->aggregate.distinct && !function->ignores_duplicates)
        return number_values(framing) && aggregate_row_by_row(framing);
    if (call->frame.exclusion != EXCLUDE_NO_OTHERS)
        return aggregate_by_tree(framing);
    if (!function->has_bounded_state)
        return call->frame.start.kind == BOUND_UNBOUNDED ? aggregate_row_by_row(framing) : aggregate_by_tree(framing);
    bool needs_tree = !are_frames_wide(framing->rows, framing->plan);
    if (failed(framing->rows->cx) || (!needs_tree && !aggregate_by_sweep(framing, &needs_tree)))
        return false;
    if (needs_tree)
        memset(framing->out->nulls, 0, framing->rows->count);
    return !needs_tree || aggregate_by_tree(framing);
}

bool window_aggregate(const WindowRows *rows, const WindowCallPlan *plan, Vector *out)
{
    Framing framing;
    bool succeeded = framing_init(&framing, rows, plan, out) && aggregate_frames(&framing);
    framing_free(&framing);
    return succeeded;
}
