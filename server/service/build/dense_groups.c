#include "service/build/dense_groups.h"

#include <pthread.h>

#include "base/pool.h"
#include "service/small_plan.h"
#include "storage/part_writer.h"

enum {
    CODES_PER_ROW = 2, /* an array that is emptier costs more to clear and to read than a hash table */
    ROWS_PER_COPIED_CODE = 4,
    MEMORY_SHARE = 3,
    CACHED_BYTES = 1 << 20,
    CHUNK_CODES = 16 * VECTOR_CAPACITY,
    SMALLEST_SHARED_PART = 1 << 17
};

typedef struct Copy {
    pthread_mutex_t lock;
    char *states;
} Copy;

struct DenseGroups {
    CallList calls;
    size_t *offsets, width; /* of the calls' states, and of a group's */
    uint64_t region_codes;
    size_t region_chunks, chunk_count;
    uint32_t *chunk_groups;
    Copy *copies; /* the first gets all the groups in the end */
    size_t copy_count;
    bool is_large;  /* for a core's cache */
    Arena *scratch; /* by lane */
};

static size_t state_width(CallList calls)
{
    size_t width = 0;
    for (size_t i = 0; i < calls.count; i++)
        width += calls.items[i].aggregate->state_size;
    return width;
}

size_t dense_copies(const Context *cx, const PiecePlan *plan, uint64_t rows)
{
    if (!plan->ungrouped || plan->code->span > MIN((double)rows * CODES_PER_ROW, (double)UINT32_MAX))
        return 0;
    /* Text and sketches take memory outside the array. */
    for (size_t i = 0; i < plan->calls.count; i++) {
        const AggregateCall *call = &plan->calls.items[i];
        if (call->filter || call->distinct || physical_of(call->aggregate->type) == PHYSICAL_STRING)
            return 0;
    }
    size_t codes = (size_t)plan->code->span, bytes = codes * MAX(state_width(plan->calls), (size_t)1);
    size_t wanted = MIN(MAX(rows / ROWS_PER_COPIED_CODE / codes, (size_t)1), pool_threads());
    return MIN(wanted, budget_available(cx->arena.budget) / MEMORY_SHARE / bytes);
}

static CodeRange chunk_range(const DenseGroups *groups, size_t chunk)
{
    uint64_t region_first = chunk / groups->region_chunks * groups->region_codes;
    uint64_t first = chunk % groups->region_chunks * CHUNK_CODES;
    return (CodeRange){region_first + first, region_first + MIN(first + CHUNK_CODES, groups->region_codes)};
}

static States states_from(const DenseGroups *groups, size_t copy, size_t call, uint64_t code)
{
    return (States){groups->copies[copy].states + code * groups->width + groups->offsets[call], groups->width};
}

static bool clear_chunk(Context *cx, void *argument, size_t chunk, size_t lane)
{
    (void)lane;
    const DenseGroups *groups = argument;
    CodeRange range = chunk_range(groups, chunk);
    for (size_t i = 0; i < groups->copy_count; i++)
        memset(states_from(groups, i, 0, range.first).base, 0, (range.end - range.first) * groups->width);
    return context_check(cx);
}

static bool add_rows(Context *cx, void *argument, const Batch *batch, size_t lane)
{
    const DenseGroups *groups = argument;
    Arena *scratch = &groups->scratch[lane];
    arena_reset(scratch);
    Vector *columns = scratch_array(cx, scratch, Vector, batch->column_count);
    for (size_t i = 0; columns && i < batch->column_count; i++)
        if (!vector_flatten(cx, scratch, &batch->columns[i], batch->count, &columns[i]))
            return false;
    if (!columns)
        return false;
    uint32_t codes[VECTOR_CAPACITY];
    for (size_t row = 0; row < batch->count; row++)
        codes[row] = (uint32_t)columns->integers[row];
    size_t copy = lane % groups->copy_count;
    const Vector *arguments = columns + 1;
    /* So that no thread waits for memory while it holds the lock. */
    for (size_t row = 0; groups->is_large && row < batch->count; row++)
        __builtin_prefetch(states_from(groups, copy, 0, codes[row]).base, 1, 2);
    pthread_mutex_lock(&groups->copies[copy].lock);
    for (size_t call = 0; call < groups->calls.count && !failed(cx); call++) {
        AggregateRun run = {cx, groups->calls.items[call].aggregate, &cx->arena};
        run.aggregate->function->update(&run, states_from(groups, copy, call, 0), codes, arguments, batch->count);
        arguments += run.aggregate->argument_count;
    }
    pthread_mutex_unlock(&groups->copies[copy].lock);
    return !failed(cx);
}

static bool finish_call(Context *cx, Arena *arena, const DenseGroups *groups, size_t call, uint64_t first, size_t count,
                        Vector *out)
{
    AggregateRun run = {cx, groups->calls.items[call].aggregate, arena};
    return vector_new(cx, arena, physical_of(run.aggregate->type), count, true, out) &&
           run.aggregate->function->finish(&run, states_from(groups, 0, call, first), count, out);
}

/* Lists which of the codes from `first` on have rows, and returns how many. */
static size_t find_filled(Context *cx, Arena *arena, const DenseGroups *groups, uint64_t first, size_t count,
                          uint32_t *filled)
{
    Vector rows;
    size_t found = 0;
    if (!finish_call(cx, arena, groups, ROW_COUNT_FIELD, first, count, &rows))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        filled[found] = i;
        found += rows.integers[i] > 0;
    }
    return found;
}

static bool merge_chunk(Context *cx, void *argument, size_t chunk, size_t lane)
{
    const DenseGroups *groups = argument;
    CodeRange range = chunk_range(groups, chunk);
    for (uint64_t first = range.first; first < range.end && context_check(cx); first += VECTOR_CAPACITY) {
        size_t count = MIN(range.end - first, (size_t)VECTOR_CAPACITY);
        for (size_t copy = 1; copy < groups->copy_count; copy++) {
            for (size_t call = 0; call < groups->calls.count; call++) {
                AggregateRun run = {cx, groups->calls.items[call].aggregate, &cx->arena};
                if (!run.aggregate->function->merge(&run, states_from(groups, 0, call, first), all_rows,
                                                    states_from(groups, copy, call, first), count))
                    return false;
            }
        }
        uint32_t filled[VECTOR_CAPACITY];
        arena_reset(&groups->scratch[lane]);
        groups->chunk_groups[chunk] += (uint32_t)find_filled(cx, &groups->scratch[lane], groups, first, count, filled);
    }
    return !failed(cx);
}

/* Equal shares that keep every core busy, unless they would be small. */
static uint64_t groups_per_range(const DenseGroups *groups)
{
    uint64_t total = 0;
    for (size_t chunk = 0; chunk < groups->chunk_count; chunk++)
        total += groups->chunk_groups[chunk];
    uint64_t rounds = total / pool_threads() / PART_TARGET_ROWS + 1;
    return MAX(total / (rounds * pool_threads()) + 1, (uint64_t)SMALLEST_SHARED_PART);
}

static bool cut_ranges(Context *cx, const DenseGroups *groups, CodeRangeList *ranges)
{
    uint64_t enough = groups_per_range(groups), taken = 0, first = 0;
    for (size_t chunk = 0; chunk < groups->chunk_count; chunk++) {
        taken += groups->chunk_groups[chunk];
        if (taken < enough && (chunk + 1) % groups->region_chunks != 0)
            continue;
        uint64_t end = chunk_range(groups, chunk).end;
        if (taken > 0)
            list_push(cx, ranges, (CodeRange){first, end});
        first = end;
        taken = 0;
    }
    return !failed(cx);
}

static void free_scratch(void *argument)
{
    for (size_t lane = 0; lane < pool_threads(); lane++)
        arena_free(&((Arena *)argument)[lane]);
}

static bool allocate(Context *cx, const PiecePlan *plan, DenseGroups *groups)
{
    size_t codes = (size_t)plan->code->span;
    groups->is_large = codes * groups->width > CACHED_BYTES;
    groups->region_codes = plan->is_numbered ? (uint64_t)plan->code->digits.items[0]->stride : codes;
    groups->region_chunks = (groups->region_codes + CHUNK_CODES - 1) / CHUNK_CODES;
    groups->chunk_count = codes / groups->region_codes * groups->region_chunks;
    groups->chunk_groups = arena_array(cx, uint32_t, groups->chunk_count);
    groups->offsets = arena_array(cx, size_t, groups->calls.count);
    groups->copies = arena_array(cx, Copy, groups->copy_count);
    groups->scratch = arena_array(cx, Arena, pool_threads());
    if (failed(cx) || !context_defer(cx, free_scratch, groups->scratch))
        return false;
    for (size_t lane = 0; lane < pool_threads(); lane++)
        groups->scratch[lane].budget = cx->arena.budget;
    for (size_t call = 0; call < groups->calls.count; call++)
        groups->offsets[call] = state_width((CallList){groups->calls.items, call});
    for (size_t i = 0; i < groups->copy_count; i++)
        groups->copies[i] =
            (Copy){PTHREAD_MUTEX_INITIALIZER, scratch_array(cx, &cx->arena, char, codes * groups->width)};
    return !failed(cx) && parallel_for(cx, groups->chunk_count, clear_chunk, groups);
}

DenseGroups *dense_groups_fill(Context *cx, const PiecePlan *plan, size_t copies, CodeRangeList *ranges)
{
    DenseGroups *groups = arena_new(cx, DenseGroups);
    if (!groups)
        return NULL;
    *groups = (DenseGroups){plan->calls, .width = state_width(plan->calls), .copy_count = copies};
    Execution *execution =
        allocate(cx, plan, groups) ? execute_logical_plan(cx, plan->snapshot, plan->ungrouped) : NULL;
    if (!execution || !execution_drain(execution, add_rows, groups))
        return NULL;
    execution_end(execution);
    return parallel_for(cx, groups->chunk_count, merge_chunk, groups) && cut_ranges(cx, groups, ranges) ? groups : NULL;
}

bool dense_groups_read(Context *cx, Arena *arena, const DenseGroups *groups, CodeRange *range, Batch *rows)
{
    uint64_t first = range->first;
    size_t count = MIN(range->end - first, (size_t)VECTOR_CAPACITY), width = 1 + groups->calls.count;
    uint32_t filled[VECTOR_CAPACITY];
    range->first += count;
    *rows =
        (Batch){scratch_array(cx, arena, Vector, width), width, find_filled(cx, arena, groups, first, count, filled)};
    if (failed(cx) || !vector_new(cx, arena, PHYSICAL_INT64, rows->count, false, rows->columns))
        return false;
    for (size_t row = 0; row < rows->count; row++)
        rows->columns->integers[row] = (int64_t)(first + filled[row]);
    for (size_t call = 0; call < groups->calls.count && rows->count > 0; call++) {
        Vector all, *column = &rows->columns[1 + call];
        if (!finish_call(cx, arena, groups, call, first, count, &all) ||
            !vector_take(cx, arena, &all, filled, rows->count, column))
            return false;
        vector_drop_unused_nulls(column, rows->count);
    }
    return true;
}
