#include "driver/statement.h"
#include "shared/ascii.h"
#include <stdlib.h>

SQLRETURN statement_allocate(Connection *connection, SQLHANDLE *result)
{
    if (!connection_require_open(connection))
        return SQL_ERROR;
    Statement *statement = *result = calloc(1, sizeof *statement);
    if (!statement)
        return fail_for_memory(connection);
    handle_init(&statement->handle, SQL_HANDLE_STMT);
    statement->connection = statement->cursor.exchange.connection = statement->description.connection = connection;
    descriptor_init(&statement->own_ard, DESCRIPTOR_APPLICATION, connection, statement);
    descriptor_init(&statement->own_apd, DESCRIPTOR_APPLICATION, connection, statement);
    descriptor_init(&statement->ird, DESCRIPTOR_IRD, connection, statement);
    descriptor_init(&statement->ipd, DESCRIPTOR_IPD, connection, statement);
    statement->ard = &statement->own_ard;
    statement->apd = &statement->own_apd;
    statement->max_rows = (SQLULEN)MIN(connection->settings.max_rows, (uint64_t)(SQLULEN)-1);
    statement->query_timeout = (SQLULEN)connection->settings.query_timeout;
    statement->metadata_id = connection->metadata_id;
    statement->rowset_size = 1;
    statement->retrieve_data = SQL_RD_ON;

    mutex_lock(&connection->shared_lock);
    memcpy(statement->cursor_name, "SQL_CUR", strlen("SQL_CUR"));
    format_digits(++connection->statement_count, 10, statement->cursor_name + strlen("SQL_CUR"));
    statement->next = connection->statements;
    connection->statements = statement;
    mutex_unlock(&connection->shared_lock);
    return SQL_SUCCESS;
}

SQLRETURN statement_free(Statement *statement)
{
    if (!handle_enter(statement, SQL_HANDLE_STMT))
        return SQL_INVALID_HANDLE;
    cursor_close(statement);
    handle_leave(statement, SQL_SUCCESS);

    Connection *connection = statement->connection;
    mutex_lock(&connection->shared_lock);
    Statement **link = &connection->statements;
    while (*link != statement)
        link = &(*link)->next;
    *link = statement->next;
    mutex_unlock(&connection->shared_lock);

    cursor_free(&statement->cursor);
    parameters_free(&statement->parameters);
    descriptor_destroy(&statement->own_ard);
    descriptor_destroy(&statement->own_apd);
    descriptor_destroy(&statement->ird);
    descriptor_destroy(&statement->ipd);
    bytes_free(&statement->bindings.columns);
    bytes_free(&statement->pieces.conversions);
    bytes_free(&statement->pieces.staging);
    bytes_free(&statement->sql);
    exchange_free(&statement->description);
    bytes_free(&statement->catalog);
    handle_destroy(&statement->handle);
    free(statement);
    return SQL_SUCCESS;
}

/* A result that is still arriving counts as running, so a cancel between two fetches is not lost. */
SQLRETURN statement_cancel(Statement *statement)
{
    if (!handle_is(statement, SQL_HANDLE_STMT))
        return SQL_INVALID_HANDLE;
    /* The lock is tried first, or the cancelled call could end in between and lose its diagnostics below. */
    bool is_idle = mutex_try_lock(statement->handle.lock);
    exchange_cancel(&statement->cursor.exchange);
    exchange_cancel(&statement->description);
    if (!is_idle)
        return SQL_SUCCESS;
    handle_clear_diagnostics(&statement->handle);
    statement->parameters.waiting = false;
    if (connection_is_odbc2(statement->connection))
        cursor_close(statement);
    return handle_leave(statement, SQL_SUCCESS);
}

SQLRETURN statement_reset(Statement *statement, SQLUSMALLINT option)
{
    switch (option) {
    case SQL_CLOSE:
        cursor_close(statement);
        return SQL_SUCCESS;
    case SQL_UNBIND:
        return result_of(descriptor_set_count(statement->ard, 0));
    case SQL_RESET_PARAMS:
        return result_of(descriptor_set_count(statement->apd, 0) && descriptor_set_count(&statement->ipd, 0));
    default:
        return fail(statement, STATE_BAD_OPTION, "SQLFreeStmt has no option %u", option);
    }
}

SQLRETURN statement_close_cursor(Statement *statement)
{
    if (!statement->cursor.open)
        return fail(statement, STATE_BAD_CURSOR_STATE, "no cursor is open");
    cursor_close(statement);
    return SQL_SUCCESS;
}

SQLRETURN statement_get_cursor_name(Statement *statement, Output output)
{
    return output_text(statement, output, string_of(statement->cursor_name));
}

static bool starts_with(String text, String start)
{
    return ascii_equal_ignoring_case((String){text.data, MIN(text.length, start.length)}, start);
}

static bool name_cursor(Statement *statement, String name)
{
    Connection *connection = statement->connection;
    if (!name.length || name.length >= CURSOR_NAME_SIZE || starts_with(name, STRING("SQL_CUR")) ||
        starts_with(name, STRING("SQLCUR")))
        return reject(statement, STATE_BAD_CURSOR_NAME,
                      "a cursor's name has 1 to 128 bytes and does not start with SQL_CUR");
    bool taken = false;
    mutex_lock(&connection->shared_lock);
    for (const Statement *other = connection->statements; other; other = other->next)
        taken |= other != statement && ascii_equal_ignoring_case(name, string_of(other->cursor_name));
    if (!taken)
        memcpy(statement->cursor_name, name.data, name.length + 1);
    mutex_unlock(&connection->shared_lock);
    return !taken || reject(statement, STATE_DUPLICATE_CURSOR_NAME, "another cursor has this name");
}

SQLRETURN statement_set_cursor_name(Statement *statement, InText text)
{
    if (!text.data)
        return fail(statement, STATE_NULL_POINTER, "the cursor's name is a null pointer");
    if (statement->executed)
        return fail(statement, STATE_BAD_CURSOR_STATE, "the statement has already been executed");
    Bytes name = {0};
    bool named = text_read(statement, text, &name) && name_cursor(statement, bytes_view(&name));
    bytes_free(&name);
    return result_of(named);
}
