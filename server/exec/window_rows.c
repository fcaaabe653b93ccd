#include "exec/window_rows.h"

void mark_changed_keys(SortOrder keys, const Vector *a, size_t a_first, const Vector *b, const uint32_t *b_rows,
                       size_t count, uint8_t *is_changed)
{
    uint32_t same[VECTOR_CAPACITY], changed[VECTOR_CAPACITY];
    size_t changed_count = 0;
    memcpy(same, all_rows, count * sizeof *same);
    for (size_t i = 0; i < keys.count; i++) {
        uint32_t column = keys.keys[i].column;
        Vector slice = vector_slice(a[column], a_first);
        count = vector_match(&slice, &b[column], b_rows, same, count, changed, &changed_count);
    }
    for (size_t i = 0; i < changed_count; i++)
        is_changed[changed[i]] = 1;
}

/* A run starts wherever `is_start` says so already, or the keys change. */
static bool find_runs(const WindowRows *rows, SortOrder keys, uint8_t *is_start, RowRuns *runs)
{
    runs->of_row = scratch_array(rows->cx, rows->arena, uint32_t, rows->count);
    if (!runs->of_row)
        return false;
    for (size_t first = 1; first < rows->count && keys.count > 0; first += VECTOR_CAPACITY) {
        uint32_t previous[VECTOR_CAPACITY];
        size_t count = MIN(rows->count - first, (size_t)VECTOR_CAPACITY);
        for (size_t i = 0; i < count; i++)
            previous[i] = (uint32_t)(first + i - 1);
        mark_changed_keys(keys, rows->columns, first, rows->columns, previous, count, is_start + first);
    }
    uint32_t run_count = 0;
    for (size_t row = 0; row < rows->count; row++) {
        run_count += is_start[row];
        runs->of_row[row] = run_count - 1;
    }
    runs->starts = scratch_array(rows->cx, rows->arena, uint32_t, (size_t)run_count + 1);
    if (!runs->starts)
        return false;
    for (size_t row = 0, run = 0; row < rows->count; run += is_start[row++])
        runs->starts[run] = (uint32_t)row;
    runs->starts[run_count] = (uint32_t)rows->count;
    return true;
}

bool window_rows_divide(WindowRows *rows, SortOrder partition)
{
    uint8_t *is_start = allocate_zeroed_in(rows->cx, rows->arena, rows->count, 1);
    if (!is_start)
        return false;
    is_start[0] = 1;
    return find_runs(rows, partition, is_start, &rows->partitions) &&
           find_runs(rows, rows->order, is_start, &rows->peers);
}

typedef struct RangeSearch {
    const WindowRows *rows;
    Value bound;
    bool is_end;
} RangeSearch;

/* Whether a group of peers lies before the bound or, for a frame's end, at it. */
static bool is_passed(const RangeSearch *search, size_t group)
{
    SortColumn key = search->rows->order.keys[0];
    const Vector *values = &search->rows->columns[key.column];
    Value value = vector_get(values, search->rows->peers.starts[group]);
    return compare_keys(key, values->physical, value, search->bound) < search->is_end;
}

/* The first row of the partition that is not passed. It is usually near the row, so the search widens from there. */
static uint32_t search_range(const RangeSearch *search, RowRange partition, size_t row)
{
    const uint32_t *group_of = search->rows->peers.of_row;
    size_t low = group_of[partition.start], high = (size_t)group_of[partition.end - 1] + 1;
    size_t group = group_of[row];
    for (size_t stride = 1; low < high; stride *= 2) {
        bool is_later = is_passed(search, group);
        low = is_later ? group + 1 : low;
        high = is_later ? high : group;
        size_t step = MIN(stride - 1, (high - low) / 2);
        group = is_later ? low + step : high - 1 - step;
        stride = MIN(stride, high);
    }
    return search->rows->peers.starts[low];
}

static int64_t clamp(int64_t value, int64_t lowest, int64_t highest)
{
    return MIN(MAX(value, lowest), highest);
}

static bool find_bound(const WindowRows *rows, const WindowCallPlan *plan, size_t row, bool is_end, uint32_t *found)
{
    const WindowFrame *frame = &plan->call->frame;
    FrameBoundKind kind = is_end ? frame->end.kind : frame->start.kind;
    RowRange partition = run_around(rows->partitions, row);
    if (kind == BOUND_UNBOUNDED) {
        *found = is_end ? partition.end : partition.start;
        return true;
    }
    int64_t distance = 0;
    if (kind != BOUND_CURRENT_ROW) {
        const Vector *bounds = &rows->columns[is_end ? plan->end_bound : plan->start_bound];
        if (frame->unit == FRAME_RANGE) {
            *found = search_range(&(RangeSearch){rows, vector_get(bounds, row), is_end}, partition, row);
            return true;
        }
        if ((bounds->nulls && bounds->nulls[row]) || bounds->integers[row] < 0)
            return reject(rows->cx, SQLSTATE_BAD_ARGUMENT, "a window frame's distance must not be NULL or negative");
        distance = MIN(bounds->integers[row], (int64_t)UINT32_MAX) * (kind == BOUND_PRECEDING ? -1 : 1);
    }
    if (frame->unit == FRAME_ROWS) {
        *found = (uint32_t)clamp((int64_t)row + distance + is_end, partition.start, partition.end);
    } else {
        const uint32_t *group_of = rows->peers.of_row;
        *found = rows->peers.starts[clamp(group_of[row] + distance + is_end, group_of[partition.start],
                                          group_of[partition.end - 1] + 1)];
    }
    return true;
}

static RowRange within(RowRange range, RowRange limits)
{
    return (RowRange){(uint32_t)clamp(range.start, limits.start, limits.end),
                      (uint32_t)clamp(range.end, limits.start, limits.end)};
}

bool window_frame_of(const WindowRows *rows, const WindowCallPlan *plan, size_t row, Frame *frame)
{
    RowRange whole;
    if (!find_bound(rows, plan, row, false, &whole.start) || !find_bound(rows, plan, row, true, &whole.end))
        return false;
    whole.end = MAX(whole.start, whole.end);
    FrameExclusion exclusion = plan->call->frame.exclusion;
    if (exclusion == EXCLUDE_NO_OTHERS) {
        *frame = (Frame){{whole}};
        return true;
    }
    RowRange itself = {(uint32_t)row, (uint32_t)row + 1};
    RowRange excluded = within(exclusion == EXCLUDE_CURRENT_ROW ? itself : run_around(rows->peers, row), whole);
    *frame = (Frame){{{whole.start, excluded.start},
                      exclusion == EXCLUDE_TIES ? within(itself, whole) : (RowRange){0},
                      {excluded.end, whole.end}}};
    return true;
}
