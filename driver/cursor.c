#include "driver/statement.h"

bool cursor_describe(Statement *statement, void *handle, String schema)
{
    Cursor *cursor = &statement->cursor;
    Frame frame;
    bool read = frame_read(&cursor->reader, schema, &frame) == FRAME_READ;
    cursor->fields = read ? frame.fields : NULL;
    cursor->field_count = read ? frame.field_count : 0;
    statement->bindings.current = false;
    statement->pieces.conversion_count = 0;
    return read || reject_for_memory(handle);
}

static void leave_result(Cursor *cursor)
{
    cursor->open = cursor->spooled = cursor->streaming = cursor->failed = false;
    cursor->batch.row_count = 0;
    cursor->batch_start = 0;
    cursor->edge = CURSOR_BEFORE_START;
    cursor->affected_rows = -1;
    if (cursor->spool.index.data)
        spool_free(&cursor->spool);
}

void cursor_open_spooled(Statement *statement)
{
    statement->cursor.open = statement->cursor.spooled = statement->executed = true;
}

/* After a result's DONE: gives the socket back if nothing follows. A later statement's error waits for its turn. */
static bool finish_result(Statement *statement)
{
    Cursor *cursor = &statement->cursor;
    const Frame *next = exchange_peek(&cursor->exchange, statement);
    if (next && next->kind == FRAME_END && !(cursor->several && next->end.sqlstate[0]))
        return exchange_drain(&cursor->exchange, statement);
    return next;
}

static SQLRETURN read_batch(Statement *statement)
{
    Cursor *cursor = &statement->cursor;
    cursor->batch_start += (int64_t)cursor->batch.row_count;
    cursor->batch.row_count = 0;
    if (!cursor->streaming)
        return SQL_NO_DATA;
    const Frame *frame = exchange_take(&cursor->exchange, statement);
    if (frame && frame->kind == FRAME_BATCH) {
        cursor->batch = *frame;
        return SQL_SUCCESS;
    }
    cursor->streaming = false;
    if (frame &&
        (frame->kind == FRAME_DONE ? finish_result(statement) : exchange_reject_frame(&cursor->exchange, statement)))
        return SQL_NO_DATA;
    cursor->failed = true;
    return SQL_ERROR;
}

SQLRETURN cursor_load(Statement *statement, int64_t row)
{
    Cursor *cursor = &statement->cursor;
    if (cursor->failed)
        return fail(statement, SQLSTATE_GENERAL, "the result was cut short by an earlier error");
    if (cursor->spooled) {
        if (row >= cursor->spool.row_count)
            return SQL_NO_DATA;
        if (spool_load(&cursor->spool, statement, row, &cursor->reader, &cursor->batch, &cursor->batch_start))
            return SQL_SUCCESS;
        cursor->batch.row_count = 0;
        return SQL_ERROR;
    }
    SQLRETURN result;
    do
        result = read_batch(statement);
    while (result == SQL_SUCCESS && row >= cursor->batch_start + (int64_t)cursor->batch.row_count);
    return result;
}

static bool spool_result(Statement *statement)
{
    Cursor *cursor = &statement->cursor;
    SQLRETURN result;
    while ((result = read_batch(statement)) == SQL_SUCCESS)
        if (!spool_add(&cursor->spool, statement, cursor->batch.bytes, cursor->batch.row_count))
            return false;
    cursor->spooled = true;
    return result == SQL_NO_DATA;
}

/* Waits for the first batch too, since applications expect a query's errors from its execution. */
static bool open_result(Statement *statement)
{
    Cursor *cursor = &statement->cursor;
    if (!cursor_describe(statement, statement, exchange_take(&cursor->exchange, statement)->bytes))
        return false;
    cursor->open = cursor->streaming = true;
    return statement->cursor_type == SQL_CURSOR_STATIC ? spool_result(statement) : read_batch(statement) != SQL_ERROR;
}

/* Stops before the next SCHEMA or after END. */
static bool read_counts(Statement *statement)
{
    Cursor *cursor = &statement->cursor;
    Exchange *exchange = &cursor->exchange;
    bytes_clear(&cursor->counts);
    cursor->counts_taken = 0;
    while (exchange->client) {
        const Frame *frame = exchange_peek(exchange, statement);
        if (!frame || frame->kind == FRAME_SCHEMA)
            return frame;
        if (frame->kind == FRAME_END)
            return exchange_drain(exchange, statement);
        if (frame->kind == FRAME_DONE)
            bytes_append(&cursor->counts, &frame->done.affected_rows, sizeof(int64_t));
        else if (frame->kind != FRAME_PARAMETERS)
            return exchange_reject_frame(exchange, statement);
        if (cursor->counts.failed)
            return reject_for_memory(statement);
        exchange_take(exchange, statement);
    }
    return true;
}

static bool has_count(const Cursor *cursor)
{
    return cursor->counts_taken < cursor->counts.length / sizeof(int64_t);
}

static SQLRETURN advance(Statement *statement)
{
    Cursor *cursor = &statement->cursor;
    if (!cursor->several && cursor->open)
        return SQL_NO_DATA;
    while (cursor->streaming)
        if (read_batch(statement) == SQL_ERROR)
            return SQL_ERROR;
    leave_result(cursor);
    if (!has_count(cursor) && !read_counts(statement))
        return SQL_ERROR;
    if (has_count(cursor)) {
        cursor->affected_rows = (SQLLEN)((const int64_t *)cursor->counts.data)[cursor->counts_taken++];
        cursor->field_count = 0;
        return SQL_SUCCESS;
    }
    if (!cursor->exchange.client)
        return SQL_NO_DATA;
    return result_of(open_result(statement));
}

static void discard(Statement *statement)
{
    Cursor *cursor = &statement->cursor;
    exchange_end(&cursor->exchange);
    leave_result(cursor);
    cursor->counts.length = cursor->counts_taken = 0;
    statement->executed = false;
}

SQLRETURN cursor_next_result(Statement *statement)
{
    SQLRETURN result = advance(statement);
    if (result == SQL_SUCCESS)
        statement->executed = true;
    else
        discard(statement);
    /* The fields still describe the prepared text only if it has a single result. */
    statement->described &= !statement->cursor.several;
    return result;
}

void cursor_close(Statement *statement)
{
    Cursor *cursor = &statement->cursor;
    if (cursor->several && cursor->exchange.client) {
        Handle unread = {0};
        if (!exchange_drain(&cursor->exchange, &unread))
            warn(statement, STATE_WARNING, "a statement whose result was not read has failed");
        handle_destroy(&unread);
    }
    discard(statement);
}

void cursor_free(Cursor *cursor)
{
    exchange_free(&cursor->exchange);
    frame_reader_free(&cursor->reader);
    bytes_free(&cursor->counts);
    spool_free(&cursor->spool);
}
