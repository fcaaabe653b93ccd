/* cursor.h: a statement's results, one after another, and the batch of rows that is at hand. A forward-only cursor
 * reads straight from the socket; a static one reads the whole result into a spool first. */
#pragma once
#include "driver/exchange.h"
#include "driver/spool.h"

typedef enum CursorEdge {
    CURSOR_BEFORE_START,
    CURSOR_ON_ROWS,
    CURSOR_AFTER_END
} CursorEdge;

typedef struct Cursor {
    Frame batch;         /* has no rows until one is loaded */
    int64_t batch_start; /* rows count from 0 */
    CursorEdge edge;
    int64_t rowset_start, rowset_size; /* of the last fetch */

    const FrameField *fields; /* outlast the cursor, to describe a prepared statement */
    size_t field_count;
    FrameReader reader; /* holds them */

    bool open, spooled;
    bool streaming; /* the result's DONE has not been read */
    bool failed;
    bool several; /* the reply may hold more than one result */
    SQLLEN affected_rows;
    Bytes counts; /* int64_t: of results without rows that have been read ahead */
    size_t counts_taken;
    Exchange exchange;
    Spool spool;
} Cursor;

/* Moves to the reply's next result; SQL_NO_DATA if there is none. Results without rows are read ahead as far as the
 * next query, so that a failure among them is reported at once. */
SQLRETURN cursor_next_result(Statement *statement);

/* Takes the fields of a SCHEMA frame. */
bool cursor_describe(Statement *statement, void *handle, String schema);
/* Opens the cursor on what the caller has put in its spool. */
void cursor_open_spooled(Statement *statement);

SQLRETURN cursor_load(Statement *statement, int64_t row);

/* Makes `batch` hold the row; SQL_NO_DATA past the end. Only a spooled cursor can go back. */
static inline SQLRETURN cursor_seek(Statement *statement, const Cursor *cursor, int64_t row)
{
    if (LIKELY((uint64_t)(row - cursor->batch_start) < cursor->batch.row_count))
        return SQL_SUCCESS;
    return cursor_load(statement, row);
}

/* Discards all results. A lone query is cancelled; a text of several statements runs to its end. */
void cursor_close(Statement *statement);
void cursor_free(Cursor *cursor);
