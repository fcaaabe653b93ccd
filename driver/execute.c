/* Preparing and executing. A prepare sends nothing: the server plans each execution with its values in hand. */
#include "driver/statement.h"

enum {
    GRACE_SECONDS = 2
};

static bool close_results(Statement *statement)
{
    if (statement->cursor.open)
        return reject(statement, STATE_BAD_CURSOR_STATE, "the statement's cursor is still open");
    cursor_close(statement);
    exchange_forget_cancel(&statement->cursor.exchange);
    statement->cursor.exchange.provenance = (Provenance){0};
    statement->catalog.length = 0;
    return true;
}

bool statement_start_over(Statement *statement)
{
    if (!close_results(statement))
        return false;
    statement->prepared = statement->described = statement->cursor.several = false;
    statement->marker_fields = NULL;
    statement->shape = (SqlShape){0};
    return true;
}

uint64_t statement_patience(const Statement *statement)
{
    return statement->query_timeout ? (uint64_t)statement->query_timeout + GRACE_SECONDS : 0;
}

static bool read_sql(void *handle, InText text, Bytes *sql)
{
    if (!text.data)
        return reject(handle, STATE_NULL_POINTER, "the statement's text is a null pointer");
    return text_read(handle, text, sql);
}

static bool take_text(Statement *statement, InText text)
{
    if (!statement_start_over(statement) || !read_sql(statement, text, &statement->sql))
        return false;
    statement->shape = sql_shape(bytes_view(&statement->sql));
    if (statement->shape.marker_count > INT16_MAX)
        return reject(statement, SQLSTATE_LIMIT_EXCEEDED, "a statement may have at most %d parameters", INT16_MAX);
    return true;
}

SQLRETURN statement_prepare(Statement *statement, InText text)
{
    if (!take_text(statement, text))
        return SQL_ERROR;
    statement->prepared = true;
    return SQL_SUCCESS;
}

/* For a text that is empty, or an array whose rows are all ignored. */
static SQLRETURN succeed_with_nothing(Statement *statement)
{
    statement->executed = true;
    statement->cursor.field_count = 0;
    statement->cursor.affected_rows = 0;
    return SQL_SUCCESS;
}

static SQLRETURN run(Statement *statement, const QueryRequest *request)
{
    Cursor *cursor = &statement->cursor;
    cursor->several = statement->shape.several_statements || request->parameter_row_count > 1;
    statement->described = false;
    if (request->parameter_row_count == 0)
        return succeed_with_nothing(statement);
    if (!exchange_begin(&cursor->exchange, statement, *request, statement_patience(statement)))
        return SQL_ERROR;
    cursor->exchange.may_write_late = statement->shape.several_statements;
    if (statement->shape.several_statements) /* a commit may come while their END waits behind unread rows */
        exchange_presume_writes(&cursor->exchange);
    SQLRETURN result = cursor_next_result(statement);
    if (result == SQL_NO_DATA)
        return succeed_with_nothing(statement);
    statement->described = result == SQL_SUCCESS && statement->prepared && !cursor->several;
    return result;
}

static SQLRETURN send_request(Statement *statement)
{
    QueryRequest request = {.sql = bytes_view(&statement->sql),
                            .max_rows = statement->max_rows,
                            .timeout_milliseconds = 1000 * (uint64_t)statement->query_timeout};
    parameters_fill_request(&statement->parameters, &request);
    SQLRETURN result = run(statement, &request);
    parameters_report(statement, result == SQL_SUCCESS);
    bool found_nothing = result == SQL_SUCCESS && statement->shape.searches_rows && !statement->cursor.several &&
                         statement->cursor.affected_rows == 0;
    if (found_nothing && !connection_is_odbc2(statement->connection))
        return SQL_NO_DATA;
    return result;
}

static SQLRETURN send_when_gathered(Statement *statement, SQLRETURN gathering)
{
    if (gathering != SQL_SUCCESS)
        return gathering;
    return send_request(statement);
}

SQLRETURN statement_execute(Statement *statement)
{
    if (!statement->prepared)
        return fail(statement, STATE_SEQUENCE_ERROR, "the statement is not prepared");
    if (!close_results(statement))
        return SQL_ERROR;
    return send_when_gathered(statement, parameters_begin(statement));
}

SQLRETURN statement_execute_text(Statement *statement, InText text)
{
    if (!take_text(statement, text))
        return SQL_ERROR;
    return send_when_gathered(statement, parameters_begin(statement));
}

SQLRETURN statement_supply_data(Statement *statement, SQLPOINTER *token)
{
    return send_when_gathered(statement, parameters_resume(statement, token));
}

SQLRETURN statement_more_results(Statement *statement)
{
    if (!statement->executed)
        return SQL_NO_DATA;
    return cursor_next_result(statement);
}

SQLRETURN statement_row_count(Statement *statement, SQLLEN *count)
{
    if (!statement->executed)
        return fail(statement, STATE_SEQUENCE_ERROR, "the statement has not been executed");
    STORE(count, statement->cursor.affected_rows);
    return SQL_SUCCESS;
}

/* The server reads ODBC's escapes itself. */
SQLRETURN connection_native_sql(Connection *connection, InText text, Output output)
{
    Bytes sql = {0};
    bool done = connection_require_open(connection) && read_sql(connection, text, &sql) &&
                output_text(connection, output, bytes_view(&sql)) == SQL_SUCCESS;
    bytes_free(&sql);
    return result_of(done);
}
