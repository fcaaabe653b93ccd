#include "exec/window/window_rows.h"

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
