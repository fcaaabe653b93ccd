/* Aggregates frames that move forwards. Each is cut at a pivot into a tail, which is looked up, and a head, which
 * grows from one frame to the next. When a frame starts past the pivot, its end becomes the new one.
 *
 *     earliest      start         pivot       reached       end
 *        |------------[==== tail ====|=== carried ===|= added =)
 *
 * Running totals are made by one merge over states that lie side by side, each of which feeds the next. */
#include "base/pool.h"
#include "exec/window/window_framing.h"

enum {
    FRAMES_AT_ONCE = VECTOR_CAPACITY / 2,
    FEWEST_ROWS_PER_TASK = 1 << 16,
    MOST_PASSES = 2 /* over the rows, to start again; frames that only move forwards need one */
};

typedef struct Sweep {
    Framing framing; /* its states last for one run of frames */
    uint32_t earliest, pivot, reached;
    States tails; /* state n has the n + 1 rows before the pivot */
    States carried;
    Arena tail_memory, carried_memory;
    size_t rows_read_again;
    uint32_t pair_of[VECTOR_CAPACITY]; /* 0, 0, 1, 1 ... */
} Sweep;

static bool merge(Sweep *sweep, Arena *memory, States states, const uint32_t *groups, States from, size_t count)
{
    AggregateRun run = {sweep->framing.rows->cx, sweep->framing.aggregate, memory};
    return run.aggregate->function->merge(&run, states, groups, from, count);
}

static States states_from(States states, size_t first)
{
    return (States){state_at(states, first), states.stride};
}

static bool make_tails(Sweep *sweep)
{
    Framing *framing = &sweep->framing;
    size_t width = sweep->pivot - sweep->earliest;
    arena_reset(&framing->states);
    if (!(sweep->tails = framing_new_states(framing, &framing->states, width)).base)
        return false;
    for (size_t done = 0; done < width; done += VECTOR_CAPACITY) {
        size_t count = MIN(width - done, (size_t)VECTOR_CAPACITY), unfed = done == 0;
        uint32_t reversed[VECTOR_CAPACITY];
        for (size_t i = 0; i < count; i++)
            reversed[i] = (uint32_t)(count - 1 - i);
        if (!context_check(framing->rows->cx) ||
            !framing_add(framing, states_from(sweep->tails, done), reversed, sweep->pivot - done - count, count) ||
            !merge(sweep, &framing->states, states_from(sweep->tails, done + unfed), all_rows,
                   states_from(sweep->tails, done + unfed - 1), count - unfed))
            return false;
    }
    Arena spent = sweep->tail_memory;
    sweep->tail_memory = framing->states;
    framing->states = spent;
    return true;
}

static void clear_carried(Sweep *sweep)
{
    arena_reset(&sweep->carried_memory);
    memset(sweep->carried.base, 0, sweep->carried.stride);
}

static bool start_again(Sweep *sweep, RowSpan frame)
{
    bool keeps_its_start = sweep->framing.plan->call->frame.start.kind == BOUND_UNBOUNDED;
    sweep->earliest = frame.start;
    sweep->reached = sweep->pivot = keeps_its_start ? frame.start : frame.end;
    sweep->rows_read_again += frame.end - frame.start;
    clear_carried(sweep);
    return sweep->pivot == sweep->earliest || make_tails(sweep);
}

/* How many frames, from the first, can be cut at the pivot. */
static size_t run_length(const Sweep *sweep, const RowSpan *frames, size_t count)
{
    size_t length = 0;
    for (uint32_t end = sweep->reached; length < count; end = frames[length++].end) {
        if (frames[length].start < sweep->earliest || frames[length].start > sweep->pivot || frames[length].end < end)
            break;
    }
    return length;
}

/* State n of `added` gets the rows that frame n has after the end of the frame before. */
static bool add_new_rows(Sweep *sweep, const RowSpan *frames, size_t count, States added)
{
    uint32_t frame = 0, groups[VECTOR_CAPACITY];
    for (size_t first = sweep->reached, end = frames[count - 1].end; first < end; first += VECTOR_CAPACITY) {
        size_t length = MIN(end - first, (size_t)VECTOR_CAPACITY);
        bool are_all_first = first + length <= frames[0].end;
        for (size_t i = 0; i < length && !are_all_first; i++) {
            while (frames[frame].end <= first + i)
                frame++;
            groups[i] = frame;
        }
        if (!context_check(sweep->framing.rows->cx) ||
            !framing_add(&sweep->framing, added, are_all_first ? NULL : groups, first, length))
            return false;
    }
    sweep->reached = frames[count - 1].end;
    return true;
}

/* The states are laid out as: carried, added 0, head 0, added 1, head 1 ... Each head merges the two before it. */
static bool make_heads(Sweep *sweep, const RowSpan *frames, size_t count, States *heads)
{
    Arena *memory = &sweep->framing.states;
    States chain = framing_new_states(&sweep->framing, memory, 2 * count + 1);
    if (!chain.base)
        return false;
    memcpy(chain.base, sweep->carried.base, chain.stride);
    *heads = (States){state_at(chain, 2), 2 * chain.stride};
    if (!add_new_rows(sweep, frames, count, (States){state_at(chain, 1), heads->stride}) ||
        !merge(sweep, memory, *heads, sweep->pair_of, chain, 2 * count))
        return false;
    clear_carried(sweep);
    return merge(sweep, &sweep->carried_memory, sweep->carried, all_rows, states_from(*heads, count - 1), 1);
}

static bool finish_run(Sweep *sweep, const RowSpan *frames, size_t first, size_t count)
{
    Framing *framing = &sweep->framing;
    arena_reset(&framing->states);
    States heads;
    if (!make_heads(sweep, frames, count, &heads))
        return false;
    if (sweep->earliest == sweep->pivot)
        return framing_finish(framing, heads, first, count);
    States tails = framing_new_states(framing, &framing->states, count);
    States wholes = framing_new_states(framing, &framing->states, count);
    if (!tails.base || !wholes.base)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (frames[i].start < sweep->pivot)
            memcpy(state_at(tails, i), state_at(sweep->tails, sweep->pivot - 1 - frames[i].start), tails.stride);
    }
    return merge(sweep, &framing->states, wholes, all_rows, tails, count) &&
           merge(sweep, &framing->states, wholes, all_rows, heads, count) &&
           framing_finish(framing, wholes, first, count);
}

/* The rows are shared among tasks, each of which sweeps one stretch of them. */
typedef struct Stretches {
    const Framing *whole;
    size_t count;
    atomic_bool is_abandoned;
} Stretches;

static bool sweep_batch(Sweep *sweep, size_t first, size_t count, Stretches *stretches)
{
    const WindowRows *rows = sweep->framing.rows;
    RowSpan frames[FRAMES_AT_ONCE];
    if (!context_check(rows->cx) || !window_frames(rows, sweep->framing.plan, first, count, frames))
        return false;
    for (size_t done = 0, length; done < count; done += length) {
        length = run_length(sweep, frames + done, count - done);
        if (sweep->rows_read_again > MOST_PASSES * rows->count) {
            stretches->is_abandoned = true;
            return true;
        }
        if (length == 0 ? !start_again(sweep, frames[done]) : !finish_run(sweep, frames + done, first + done, length))
            return false;
    }
    return true;
}

static bool sweep_stretch(Context *cx, void *argument, size_t stretch, size_t lane)
{
    Stretches *stretches = argument;
    WindowRows rows = *stretches->whole->rows;
    Arena own = {.budget = rows.arena->budget};
    rows.cx = cx;
    rows.arena = lane == 0 ? rows.arena : &own;
    Sweep sweep = {.tail_memory = own, .carried_memory = own};
    for (uint32_t i = 0; i < VECTOR_CAPACITY; i++)
        sweep.pair_of[i] = i / 2;
    bool succeeded = framing_init(&sweep.framing, &rows, stretches->whole->plan, stretches->whole->out) &&
                     (sweep.carried = framing_new_states(&sweep.framing, rows.arena, 1)).base;
    size_t first = rows.count * stretch / stretches->count, end = rows.count * (stretch + 1) / stretches->count;
    for (; first < end && succeeded && !stretches->is_abandoned; first += FRAMES_AT_ONCE)
        succeeded = sweep_batch(&sweep, first, MIN(end - first, (size_t)FRAMES_AT_ONCE), stretches);
    framing_free(&sweep.framing);
    arena_free(&sweep.tail_memory);
    arena_free(&sweep.carried_memory);
    arena_free(&own);
    return succeeded;
}

bool aggregate_by_sweep(const Framing *framing, bool *is_abandoned)
{
    /* Text results are kept in the rows' arena, which only lane 0 may use. */
    size_t most_tasks = framing->out->physical == PHYSICAL_STRING ? 1 : pool_threads();
    Stretches stretches = {framing, MAX(MIN(framing->rows->count / FEWEST_ROWS_PER_TASK, most_tasks), 1)};
    bool succeeded = parallel_for(framing->rows->cx, stretches.count, sweep_stretch, &stretches);
    *is_abandoned = stretches.is_abandoned;
    return succeeded;
}
