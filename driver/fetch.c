/* Moves the cursor by ODBC's positioning rules, and fills the rowset. */
#include "driver/statement.h"

enum {
    BEFORE_START = -1
};
#define AFTER_END INT64_MAX

bool statement_require_cursor(Statement *statement)
{
    if (statement->cursor.open)
        return true;
    if (statement->executed)
        return reject(statement, STATE_BAD_CURSOR_STATE, "the statement has no rows to fetch");
    return reject(statement, STATE_SEQUENCE_ERROR, "the statement has not been executed");
}

static int64_t next_start(const Cursor *cursor)
{
    if (cursor->edge == CURSOR_ON_ROWS)
        return cursor->rowset_start + cursor->rowset_size;
    return cursor->edge == CURSOR_BEFORE_START ? 0 : AFTER_END;
}

/* A move back that overshoots by less than a rowset stops at the first row. */
static int64_t move_back(Statement *statement, int64_t from, int64_t distance, int64_t size)
{
    if (distance <= from)
        return from - distance;
    if (from == 0 || distance > size)
        return BEFORE_START;
    warn(statement, STATE_BEFORE_FIRST_ROWSET, "the fetch would have started before the first row");
    return 0;
}

static int64_t scrolled_start(Statement *statement, SQLSMALLINT orientation, int64_t offset, int64_t size)
{
    const Cursor *cursor = &statement->cursor;
    int64_t rows = cursor->spool.row_count;
    bool before = cursor->edge == CURSOR_BEFORE_START, after = cursor->edge == CURSOR_AFTER_END;
    offset = MAX(MIN(offset, INT64_MAX / 2), -(INT64_MAX / 2));
    if (orientation == SQL_FETCH_FIRST)
        return 0;
    if (orientation == SQL_FETCH_LAST)
        return MAX(rows - size, 0);
    if (orientation == SQL_FETCH_PRIOR)
        return before ? BEFORE_START : move_back(statement, after ? rows : cursor->rowset_start, size, size);
    if (orientation == SQL_FETCH_ABSOLUTE || (before && offset > 0) || (after && offset < 0))
        return offset >= 0 ? offset - 1 : move_back(statement, rows, -offset, size);
    if (before || after)
        return before ? BEFORE_START : AFTER_END;
    return offset >= 0 ? cursor->rowset_start + offset : move_back(statement, cursor->rowset_start, -offset, size);
}

/* Returns how the last step through the result went. */
static SQLRETURN fill_rowset(Statement *statement, int64_t start, Rowset rowset, size_t *filled)
{
    Cursor *cursor = &statement->cursor;
    while (*filled < rowset.size) {
        SQLRETURN result = cursor_seek(statement, cursor, start + (int64_t)*filled);
        if (result != SQL_SUCCESS)
            return result;
        size_t row = (size_t)(start - cursor->batch_start + (int64_t)*filled);
        size_t count = MIN(cursor->batch.row_count - row, rowset.size - *filled);
        for (size_t i = 0; rowset.statuses && i < count; i++)
            rowset.statuses[*filled + i] = SQL_ROW_SUCCESS;
        if (statement->bindings.columns.length && statement->retrieve_data == SQL_RD_ON)
            bindings_fill(statement, row, count, *filled, rowset.statuses);
        *filled += count;
    }
    return SQL_SUCCESS;
}

static SQLRETURN fetch_from(Statement *statement, int64_t start, Rowset rowset)
{
    Cursor *cursor = &statement->cursor;
    size_t filled = 0;
    SQLRETURN result = SQL_NO_DATA;
    statement->pieces.column = statement->bindings.failed_cells = 0;
    if (start != BEFORE_START && start != AFTER_END)
        result = fill_rowset(statement, start, rowset, &filled);
    else if (cursor->failed)
        result = cursor_load(statement, 0);
    if (result == SQL_ERROR)
        filled = 0;
    STORE(rowset.fetched, filled);
    for (size_t i = filled; rowset.statuses && i < rowset.size; i++)
        rowset.statuses[i] = SQL_ROW_NOROW;
    cursor->rowset_start = start;
    cursor->rowset_size = (int64_t)rowset.size;
    if (filled == 0) {
        cursor->edge = start == BEFORE_START ? CURSOR_BEFORE_START : CURSOR_AFTER_END;
        return result;
    }
    cursor->edge = CURSOR_ON_ROWS;
    /* A row in error is only a warning where a status array can say which it is. */
    return result_of(!statement->bindings.failed_cells || (rowset.size > 1 && rowset.statuses));
}

static SQLRETURN fetch(Statement *statement, SQLSMALLINT orientation, SQLLEN offset, Rowset rowset)
{
    if (!statement_require_cursor(statement))
        return SQL_ERROR;
    bool resolved = statement->bindings.current && statement->bindings.ard_version == statement->ard->version;
    if (!resolved && !bindings_resolve(statement))
        return SQL_ERROR;
    if (orientation == SQL_FETCH_NEXT)
        return fetch_from(statement, next_start(&statement->cursor), rowset);
    if (orientation < SQL_FETCH_FIRST || orientation > SQL_FETCH_RELATIVE ||
        statement->cursor_type != SQL_CURSOR_STATIC)
        return fail(statement, STATE_BAD_FETCH_TYPE, "this cursor cannot fetch with orientation %d", orientation);
    return fetch_from(statement, scrolled_start(statement, orientation, offset, (int64_t)rowset.size), rowset);
}

SQLRETURN statement_fetch(Statement *statement, SQLSMALLINT orientation, SQLLEN offset)
{
    const Descriptor *ird = &statement->ird;
    return fetch(statement, orientation, offset,
                 (Rowset){statement->ard->array_size, ird->rows_processed_ptr, ird->array_status_ptr});
}

SQLRETURN statement_fetch_extended(Statement *statement, SQLSMALLINT orientation, SQLLEN offset, SQLULEN *fetched,
                                   SQLUSMALLINT *statuses)
{
    return fetch(statement, orientation, offset, (Rowset){statement->rowset_size, fetched, statuses});
}
