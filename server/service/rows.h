/* rows.h: a small table that is built a row at a time, as the result of a statement or the content of a system view.
 *
 *     static const RowsColumn columns[] = {{"JOB_ID", TYPE_BIGINT}, {"STATE", TYPE_VARCHAR}};
 *     rows_add(rows, integer_value(job->id), text_value(job->state));
 *
 * A failure is recorded in the table's context, so a run of calls needs one failed(cx) at its end. */
#pragma once
#include "base/list.h"
#include "vector/vector.h"

typedef struct RowsColumn {
    const char *name;
    TypeId type; /* not DECIMAL */
} RowsColumn;

typedef struct Rows {
    Context *cx;
    const RowsColumn *columns;
    size_t column_count;
    LIST(Value) cells; /* row after row */
} Rows;

/* For BOOLEAN, the integers, and dates and times. */
static inline Value integer_value(int64_t integer)
{
    return (Value){.integer = integer};
}

static inline Value count_value(uint64_t count)
{
    return integer_value((int64_t)count);
}

static inline Value double_value(double real)
{
    return (Value){.real = real};
}

/* NULL gives NULL. */
static inline Value text_value(const char *text)
{
    return text ? (Value){.string = string_of(text)} : NULL_VALUE;
}

/* Takes a value for each column, and copies their text. */
bool rows_add_values(Rows *rows, const Value *values);
#define rows_add(rows, ...) rows_add_values(rows, (const Value[]){__VA_ARGS__})

static inline size_t rows_count(const Rows *rows)
{
    return rows->cells.count / rows->column_count;
}

/* A flat vector of every row for each column, in the table's context. */
MUST_USE Vector *rows_to_vectors(const Rows *rows);
