/* Window functions of a row's place in its partition. */
#include "exec/window/window_rows.h"

/* Buckets differ in size by at most one row, the larger first. */
static int64_t bucket_of(int64_t place, int64_t row_count, int64_t buckets)
{
    int64_t size = row_count / buckets, in_larger = (row_count % buckets) * (size + 1);
    return 1 + (place < in_larger ? place / (size + 1) : row_count % buckets + (place - in_larger) / size);
}

static bool number_tile(const WindowRows *rows, const WindowCallPlan *plan, size_t row, Vector *out)
{
    RowSpan partition = run_around(rows->partitions, row);
    Value buckets = window_operand_at(rows, plan->arguments[0], row);
    if (!buckets.is_null && buckets.integer <= 0)
        return reject(rows->cx, SQLSTATE_BAD_ARGUMENT, "NTILE needs at least one bucket");
    out->nulls[row] = buckets.is_null;
    out->integers[row] =
        buckets.is_null ? 0
                        : bucket_of((int64_t)row - partition.start, partition.end - partition.start, buckets.integer);
    return true;
}

bool window_rank(const WindowRows *rows, const WindowCallPlan *plan, Vector *out)
{
    WindowFunction function = plan->call->function;
    for (size_t row = 0; row < rows->count; row++) {
        RowSpan partition = run_around(rows->partitions, row), peers = run_around(rows->peers, row);
        double size = partition.end - partition.start;
        if (function == WINDOW_ROW_NUMBER)
            out->integers[row] = (int64_t)row - partition.start + 1;
        else if (function == WINDOW_RANK)
            out->integers[row] = peers.start - partition.start + 1;
        else if (function == WINDOW_DENSE_RANK)
            out->integers[row] = rows->peers.of_row[row] - rows->peers.of_row[partition.start] + 1;
        else if (function == WINDOW_PERCENT_RANK)
            out->reals[row] = size > 1 ? (peers.start - partition.start) / (size - 1) : 0;
        else if (function == WINDOW_CUME_DIST)
            out->reals[row] = (peers.end - partition.start) / size;
        else if (!number_tile(rows, plan, row, out))
            return false;
    }
    return true;
}
