/* The requests that a connection makes for itself. */
#include "driver/exchange.h"

enum {
    COURTESY_SECONDS = 5
}; /* for requests whose failure is not reported */

static bool read_greeting(Connection *connection, Exchange *exchange)
{
    const Frame *frame = exchange_take(exchange, connection);
    if (!frame)
        return false;
    if (frame->kind != FRAME_SERVER)
        return exchange_reject_frame(exchange, connection);
    (void)snprintf(connection->server_version, sizeof connection->server_version, "%.*s",
                   (int)frame->server.version.length, frame->server.version.data);
    connection->nulls_sort_low = frame->server.nulls_sort_low;
    mutex_lock(&connection->shared_lock);
    options_set(&connection->options, OPTION_PROJECT, frame->server.project);
    options_set(&connection->options, OPTION_UID, frame->server.user);
    mutex_unlock(&connection->shared_lock);
    return connection->options.failed ? reject_for_memory(connection) : exchange_drain(exchange, connection);
}

/* Kylin's login names no project, so a wrong one shows only at the first statement. */
static bool greet_kylin(Connection *connection, void *handle, const char *project)
{
    Exchange exchange = {connection};
    bool greeted = exchange_begin(&exchange, handle, (QueryRequest){.project = project}, connection->login_timeout) &&
                   exchange_drain(&exchange, handle);
    exchange_free(&exchange);
    if (!greeted)
        return false;
    connection->kylin = exchange.kylin.has_envelope ? KYLIN_ENVELOPED : KYLIN_BARE;
    connection->nulls_sort_low = exchange.kylin.has_envelope;
    connection->server_version[0] = '\0';
    mutex_lock(&connection->shared_lock);
    if (project != options_get(&connection->options, OPTION_PROJECT))
        options_set(&connection->options, OPTION_PROJECT, string_of(project));
    mutex_unlock(&connection->shared_lock);
    return !connection->options.failed || reject_for_memory(handle);
}

/* If the server is not Kylin either, the first failure stands. */
static bool try_kylin(Connection *connection, const char *project)
{
    Handle unread = {0};
    connection->kylin = KYLIN_BARE;
    bool greeted = greet_kylin(connection, &unread, project);
    handle_destroy(&unread);
    if (greeted)
        handle_clear_diagnostics(&connection->handle);
    else
        connection->kylin = KYLIN_NONE;
    return greeted;
}

bool session_greet(Connection *connection, const char *project)
{
    if (connection->kylin)
        return greet_kylin(connection, connection, project);
    Exchange exchange = {connection};
    bool greeted =
        exchange_begin(&exchange, connection, (QueryRequest){.project = project}, connection->login_timeout) &&
        read_greeting(connection, &exchange);
    exchange_free(&exchange);
    return greeted || (exchange.met_stranger && !connection->connected && try_kylin(connection, project));
}

static bool run(Connection *connection, void *handle, QueryRequest request, uint64_t patience)
{
    Exchange exchange = {connection};
    bool done = exchange_begin(&exchange, handle, request, patience) && exchange_drain(&exchange, handle);
    exchange_free(&exchange);
    return done;
}

static bool run_quietly(Connection *connection, QueryRequest request)
{
    Handle unread = {0};
    bool done = run(connection, &unread, request, COURTESY_SECONDS);
    handle_destroy(&unread);
    return done;
}

bool session_is_alive(Connection *connection)
{
    return connection->connected && run_quietly(connection, (QueryRequest){0});
}

static Session current_session(Connection *connection)
{
    mutex_lock(&connection->shared_lock);
    Session session = connection->session;
    if (connection->process_generation != platform_process_generation())
        session = (Session){0};
    mutex_unlock(&connection->shared_lock);
    return session;
}

SQLRETURN session_end_transaction(Connection *connection, SQLSMALLINT completion)
{
    if (completion != SQL_COMMIT && completion != SQL_ROLLBACK)
        return fail(connection, STATE_BAD_COMPLETION_TYPE, "a transaction ends with SQL_COMMIT or SQL_ROLLBACK");
    if (!connection_require_open(connection))
        return SQL_ERROR;
    if (!current_session(connection).in_transaction)
        return SQL_SUCCESS;
    QueryRequest request = {.sql = string_of(completion == SQL_COMMIT ? "COMMIT" : "ROLLBACK")};
    return result_of(run(connection, connection, request, connection->connection_timeout));
}

void session_close(Connection *connection)
{
    Session session = current_session(connection);
    if (session.exists || session.in_transaction)
        run_quietly(connection, (QueryRequest){.close_session = true});
    mutex_lock(&connection->shared_lock);
    connection->session = (Session){0};
    mutex_unlock(&connection->shared_lock);
}

bool connection_copy_project(Connection *connection, Bytes *out)
{
    bytes_clear(out);
    mutex_lock(&connection->shared_lock);
    bytes_append_text(out, options_get(&connection->options, OPTION_PROJECT));
    mutex_unlock(&connection->shared_lock);
    return bytes_text(out);
}
