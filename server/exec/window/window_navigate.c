/* Window functions that fetch another row's value: LAG, LEAD, FIRST_VALUE, LAST_VALUE and NTH_VALUE. */
#include "exec/window/window_rows.h"

/* The rows that count: all of them, or under IGNORE NULLS those with a value. */
typedef struct Counted {
    uint32_t *before; /* how many precede each row; NULL if all count */
    uint32_t *rows;
} Counted;

enum {
    NO_SUCH_ROW = -1
};

static bool count_values(const WindowRows *rows, const uint8_t *nulls, Counted *counted)
{
    counted->before = scratch_array(rows->cx, rows->arena, uint32_t, rows->count + 1);
    counted->rows = scratch_array(rows->cx, rows->arena, uint32_t, rows->count);
    if (!counted->before || !counted->rows)
        return false;
    uint32_t total = 0;
    for (size_t row = 0; row < rows->count; row++) {
        counted->before[row] = total;
        counted->rows[total] = (uint32_t)row;
        total += !nulls[row];
    }
    counted->before[rows->count] = total;
    return true;
}

/* Takes the range's counted rows off `skip`, from its start or its end, and gives the row at which that runs out. */
static int64_t skip_rows(Counted counted, RowSpan range, bool backwards, uint64_t *skip)
{
    if (counted.before)
        range = (RowSpan){counted.before[range.start], counted.before[range.end]};
    if (*skip >= range.end - range.start) {
        *skip -= range.end - range.start;
        return NO_SUCH_ROW;
    }
    uint64_t place = backwards ? range.end - 1 - *skip : range.start + *skip;
    return counted.rows ? counted.rows[place] : (int64_t)place;
}

static Value shifted_value(const WindowRows *rows, const WindowCallPlan *plan, Counted counted, size_t row)
{
    Value offset = window_operand_at(rows, plan->arguments[1], row);
    if (offset.is_null)
        return NULL_VALUE;
    int64_t found = (int64_t)row;
    if (offset.integer != 0) {
        bool backwards = (plan->call->function == WINDOW_LAG) == (offset.integer > 0);
        uint64_t skip = (uint64_t)(offset.integer > 0 ? offset.integer - 1 : -(offset.integer + 1));
        RowSpan side = run_around(rows->partitions, row);
        side = backwards ? (RowSpan){side.start, (uint32_t)row} : (RowSpan){(uint32_t)row + 1, side.end};
        found = skip_rows(counted, side, backwards, &skip);
    }
    return found == NO_SUCH_ROW ? window_operand_at(rows, plan->arguments[2], row)
                                : window_operand_at(rows, plan->arguments[0], (size_t)found);
}

static bool value_in_frame(const WindowRows *rows, const WindowCallPlan *plan, Counted counted, size_t row,
                           Value *value)
{
    *value = NULL_VALUE;
    uint64_t skip = 0;
    if (plan->call->function == WINDOW_NTH_VALUE) {
        Value n = window_operand_at(rows, plan->arguments[1], row);
        if (n.is_null)
            return true;
        if (n.integer <= 0)
            return reject(rows->cx, SQLSTATE_BAD_ARGUMENT, "NTH_VALUE counts from 1");
        skip = (uint64_t)n.integer - 1;
    }
    FramePieces frame;
    if (!window_frame_of(rows, plan, row, &frame))
        return false;
    bool backwards = plan->call->function == WINDOW_LAST_VALUE;
    int64_t found = NO_SUCH_ROW;
    for (size_t i = 0; i < FRAME_PIECES && found == NO_SUCH_ROW; i++)
        found = skip_rows(counted, frame.pieces[backwards ? FRAME_PIECES - 1 - i : i], backwards, &skip);
    if (found != NO_SUCH_ROW)
        *value = window_operand_at(rows, plan->arguments[0], (size_t)found);
    return true;
}

bool window_navigate(const WindowRows *rows, const WindowCallPlan *plan, Vector *out)
{
    const uint8_t *nulls = rows->columns[plan->arguments[0].place].nulls;
    Counted counted = {0};
    if (plan->call->ignore_nulls && nulls && !count_values(rows, nulls, &counted))
        return false;
    bool is_shift = plan->call->function == WINDOW_LAG || plan->call->function == WINDOW_LEAD;
    for (size_t row = 0; row < rows->count; row++) {
        Value value;
        if (row % VECTOR_CAPACITY == 0 && !context_check(rows->cx))
            return false;
        if (is_shift)
            value = shifted_value(rows, plan, counted, row);
        else if (!value_in_frame(rows, plan, counted, row, &value))
            return false;
        vector_set(out, row, value);
    }
    return true;
}
