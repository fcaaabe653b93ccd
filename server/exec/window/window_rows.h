/* window_rows.h: whole partitions of a window's sorted input, held in memory, and the frame of each row. */
#pragma once
#include "plan/rel.h"

typedef struct RowSpan {
    uint32_t start, end;
} RowSpan;

/* Runs of neighbouring rows. Run n is the rows from starts[n] up to starts[n + 1]. */
typedef struct RowRuns {
    uint32_t *of_row;
    uint32_t *starts;
} RowRuns;

typedef struct WindowRows {
    Context *cx;
    Arena *arena; /* lasts as long as these rows */
    const Vector *columns;
    size_t count;
    SortOrder order;
    RowRuns partitions, peers;
} WindowRows;

/* Something that a call reads. A constant is not sorted with the rows. */
typedef struct WindowOperand {
    const Expr *constant; /* or else NULL, and it is a column */
    size_t place;
} WindowOperand;

typedef struct WindowBound {
    WindowOperand distance;
    WindowOperand key; /* RANGE: the order's key at that distance, or NULL if its type cannot hold that */
} WindowBound;

typedef struct WindowCallPlan {
    const WindowCall *call;
    Type type;
    WindowOperand *arguments; /* the values to aggregate or to fetch are always columns */
    WindowOperand filter;
    WindowBound start, end;
} WindowCallPlan;

static inline Value window_operand_at(const WindowRows *rows, WindowOperand operand, size_t row)
{
    return operand.constant ? operand.constant->constant : vector_get(&rows->columns[operand.place], row);
}

/* A frame with its exclusion taken out: what comes before that, the row itself if it stays, and what comes after. */
enum {
    FRAME_PIECES = 3
};

typedef struct FramePieces {
    RowSpan pieces[FRAME_PIECES];
} FramePieces;

static inline RowSpan run_around(RowRuns runs, size_t row)
{
    return (RowSpan){runs.starts[runs.of_row[row]], runs.starts[runs.of_row[row] + 1]};
}

/* Marks the rows, of up to VECTOR_CAPACITY in `a`, whose keys differ from those of their rows in `b`. */
void mark_changed_keys(SortOrder keys, const Vector *a, size_t a_first, const Vector *b, const uint32_t *b_rows,
                       size_t count, uint8_t *is_changed);

/* Finds the partitions and peers of rows that are sorted by partition, then by rows->order. */
MUST_USE bool window_rows_divide(WindowRows *rows, SortOrder partition);

/* The frames of so many rows from `first`, before any exclusion. */
MUST_USE bool window_frames(const WindowRows *rows, const WindowCallPlan *plan, size_t first, size_t count,
                            RowSpan *frames);
FramePieces window_frame_pieces(const WindowRows *rows, const WindowCallPlan *plan, size_t row, RowSpan whole);
/* Both, for one row. */
MUST_USE bool window_frame_of(const WindowRows *rows, const WindowCallPlan *plan, size_t row, FramePieces *frame);

/* These fill a flat vector that has zeroed nulls and a place for each row. */
MUST_USE bool window_rank(const WindowRows *rows, const WindowCallPlan *plan, Vector *out);
MUST_USE bool window_navigate(const WindowRows *rows, const WindowCallPlan *plan, Vector *out);
MUST_USE bool window_aggregate(const WindowRows *rows, const WindowCallPlan *plan, Vector *out);
