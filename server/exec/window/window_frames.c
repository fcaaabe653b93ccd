/* Finds where the frame of each row starts and ends. */
#include <float.h>

#include "exec/window/window_rows.h"

typedef struct RangeSearch {
    const WindowRows *rows;
    Value bound;
    bool is_end;
} RangeSearch;

/* Whether a group of peers lies before the bound or, for a frame's end, at it. */
static inline bool is_passed(const RangeSearch *search, size_t group)
{
    SortColumn key = search->rows->order.keys[0];
    const Vector *values = &search->rows->columns[key.column];
    uint32_t row = search->rows->peers.starts[group];
    if (values->physical == PHYSICAL_INT64 && !(values->nulls && values->nulls[row]) && !search->bound.is_null) {
        int64_t value = values->integers[row], bound = search->bound.integer;
        return value == bound ? search->is_end : (value < bound) != key.descending;
    }
    return compare_keys(key, values->physical, vector_get(values, row), search->bound) < search->is_end;
}

/* The first row of the partition that is not passed. The search widens from a row that is likely near it. */
static uint32_t search_range(const RangeSearch *search, RowSpan partition, size_t near)
{
    const uint32_t *group_of = search->rows->peers.of_row;
    size_t low = group_of[partition.start], high = (size_t)group_of[partition.end - 1] + 1;
    size_t group = group_of[near];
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

static inline uint32_t *side_of(RowSpan *range, bool is_end)
{
    return is_end ? &range->end : &range->start;
}

static bool refuse_distance(Context *cx)
{
    return reject(cx, SQLSTATE_BAD_ARGUMENT, "a window frame's distance must not be NULL or negative");
}

static bool check_distances(const WindowRows *rows, WindowOperand distance, RowSpan wanted)
{
    Physical physical =
        distance.constant ? physical_of(distance.constant->type) : rows->columns[distance.place].physical;
    for (uint32_t row = wanted.start; row < (distance.constant ? wanted.start + 1 : wanted.end); row++) {
        Value value = window_operand_at(rows, distance, row);
        if (value.is_null || value_compare(physical, value, (Value){.wide = 0}) < 0)
            return refuse_distance(rows->cx);
    }
    return true;
}

/* For a bound that has overflowed: it lies just outside the finite keys, at their start or their end. */
static RangeSearch search_outside(const WindowRows *rows, bool is_end)
{
    SortColumn key = rows->order.keys[0];
    Physical physical = rows->columns[key.column].physical;
    int sign = is_end != key.descending ? 1 : -1;
    Value farthest = physical == PHYSICAL_DOUBLE   ? (Value){.real = sign * DBL_MAX}
                     : physical == PHYSICAL_INT128 ? (Value){.wide = sign * (Int128)(~(UInt128)0 >> 1)}
                                                   : (Value){.integer = sign > 0 ? INT64_MAX : INT64_MIN};
    return (RangeSearch){rows, farthest, is_end};
}

/* Each search starts from the row before's answer, which is usually close, and for peers the same. */
static void find_by_value(const WindowRows *rows, WindowOperand bound, FrameBoundKind kind, bool is_end, RowSpan wanted,
                          RowSpan *frames)
{
    const Vector *keys = &rows->columns[rows->order.keys[0].column];
    uint32_t found = wanted.start;
    Value before = NULL_VALUE;
    for (uint32_t row = wanted.start; row < wanted.end; row++) {
        RowSpan partition = run_around(rows->partitions, row);
        Value value = window_operand_at(rows, bound, row);
        bool is_same = keys->physical == PHYSICAL_INT64 && row > partition.start && !value.is_null && !before.is_null &&
                       value.integer == before.integer;
        if (!is_same) {
            bool has_overflowed = value.is_null && !vector_get(keys, row).is_null;
            RangeSearch search =
                has_overflowed ? search_outside(rows, kind == BOUND_FOLLOWING) : (RangeSearch){rows, value, is_end};
            found = search_range(&search, partition, (size_t)clamp(found, partition.start, partition.end - 1));
        }
        before = value;
        *side_of(&frames[row - wanted.start], is_end) = found;
    }
}

static bool find_by_distance(const WindowRows *rows, const WindowCallPlan *plan, bool is_end, RowSpan wanted,
                             RowSpan *frames)
{
    const WindowFrame *frame = &plan->call->frame;
    FrameBoundKind kind = is_end ? frame->end.kind : frame->start.kind;
    WindowOperand bound = is_end ? plan->end.distance : plan->start.distance;
    const uint32_t *group_of = rows->peers.of_row;
    for (uint32_t row = wanted.start; row < wanted.end; row++) {
        Value distance = kind == BOUND_CURRENT_ROW ? (Value){0} : window_operand_at(rows, bound, row);
        if (distance.is_null || distance.integer < 0)
            return refuse_distance(rows->cx);
        int64_t step = MIN(distance.integer, (int64_t)UINT32_MAX) * (kind == BOUND_PRECEDING ? -1 : 1) + is_end;
        RowSpan partition = run_around(rows->partitions, row);
        uint32_t *found = side_of(&frames[row - wanted.start], is_end);
        if (frame->unit == FRAME_ROWS)
            *found = (uint32_t)clamp(row + step, partition.start, partition.end);
        else
            *found =
                rows->peers
                    .starts[clamp(group_of[row] + step, group_of[partition.start], group_of[partition.end - 1] + 1)];
    }
    return true;
}

static bool find_bounds(const WindowRows *rows, const WindowCallPlan *plan, bool is_end, RowSpan wanted,
                        RowSpan *frames)
{
    const WindowFrame *frame = &plan->call->frame;
    FrameBoundKind kind = is_end ? frame->end.kind : frame->start.kind;
    if (kind == BOUND_UNBOUNDED) {
        for (uint32_t row = wanted.start; row < wanted.end; row++)
            *side_of(&frames[row - wanted.start], is_end) =
                rows->partitions.starts[rows->partitions.of_row[row] + is_end];
    } else if (kind != BOUND_CURRENT_ROW && frame->unit == FRAME_RANGE) {
        WindowBound bound = is_end ? plan->end : plan->start;
        if (!check_distances(rows, bound.distance, wanted))
            return false;
        find_by_value(rows, bound.key, kind, is_end, wanted, frames);
    } else {
        return find_by_distance(rows, plan, is_end, wanted, frames);
    }
    return true;
}

bool window_frames(const WindowRows *rows, const WindowCallPlan *plan, size_t first, size_t count, RowSpan *frames)
{
    RowSpan wanted = {(uint32_t)first, (uint32_t)(first + count)};
    if (!find_bounds(rows, plan, false, wanted, frames) || !find_bounds(rows, plan, true, wanted, frames))
        return false;
    for (size_t i = 0; i < count; i++)
        frames[i].end = MAX(frames[i].start, frames[i].end);
    return true;
}

static RowSpan within(RowSpan range, RowSpan limits)
{
    return (RowSpan){(uint32_t)clamp(range.start, limits.start, limits.end),
                     (uint32_t)clamp(range.end, limits.start, limits.end)};
}

FramePieces window_frame_pieces(const WindowRows *rows, const WindowCallPlan *plan, size_t row, RowSpan whole)
{
    FrameExclusion exclusion = plan->call->frame.exclusion;
    if (exclusion == EXCLUDE_NO_OTHERS)
        return (FramePieces){{whole}};
    RowSpan itself = {(uint32_t)row, (uint32_t)row + 1};
    RowSpan excluded = within(exclusion == EXCLUDE_CURRENT_ROW ? itself : run_around(rows->peers, row), whole);
    return (FramePieces){{{whole.start, excluded.start},
                          exclusion == EXCLUDE_TIES ? within(itself, whole) : (RowSpan){0},
                          {excluded.end, whole.end}}};
}

bool window_frame_of(const WindowRows *rows, const WindowCallPlan *plan, size_t row, FramePieces *frame)
{
    RowSpan whole = {0};
    if (!window_frames(rows, plan, row, 1, &whole))
        return false;
    *frame = window_frame_pieces(rows, plan, row, whole);
    return true;
}
