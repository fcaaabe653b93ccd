#include "driver/log.h"
#include "driver/statement.h"
#include <stdlib.h>

enum {
    DEFAULT_LOGIN_SECONDS = 15
};

SQLRETURN connection_allocate(Environment *environment, SQLHANDLE *result)
{
    Connection *connection = *result = calloc(1, sizeof *connection);
    if (!connection)
        return fail_for_memory(environment);
    handle_init(&connection->handle, SQL_HANDLE_DBC);
    connection->login_timeout = DEFAULT_LOGIN_SECONDS;
    connection->environment = environment;
    connection->next = environment->connections;
    environment->connections = connection;
    return SQL_SUCCESS;
}

static void release(Connection *connection)
{
    exchange_close_idle_sockets(connection);
    if (connection->log)
        (void)fclose(connection->log);
    options_free(&connection->options);
    connection->log = NULL;
    connection->session = (Session){0};
    connection->connected = false;
}

SQLRETURN connection_free(Connection *connection)
{
    if (!handle_enter(connection, SQL_HANDLE_DBC))
        return SQL_INVALID_HANDLE;
    if (connection->connected)
        return handle_leave(connection, fail(connection, STATE_SEQUENCE_ERROR, "the connection is still open"));
    handle_leave(connection, SQL_SUCCESS);

    Environment *environment = connection->environment;
    mutex_lock(environment->handle.lock);
    Connection **link = &environment->connections;
    while (*link != connection)
        link = &(*link)->next;
    *link = connection->next;
    mutex_unlock(environment->handle.lock);

    release(connection);
    handle_destroy(&connection->handle);
    free(connection);
    return SQL_SUCCESS;
}

static bool require_closed(Connection *connection)
{
    return !connection->connected || reject(connection, STATE_CONNECTION_IN_USE, "the connection is already open");
}

bool connection_open(Connection *connection)
{
    const Options *options = &connection->options;
    if (!options_interpret(connection, options, &connection->settings))
        return false;
    const char *log_path = options_find(options, OPTION_LOG_FILE), *project = options_get(options, OPTION_PROJECT);
    connection->log = log_path ? platform_open_for_append(log_path) : NULL;
    if (log_path && !connection->log)
        warn(connection, STATE_WARNING, "cannot write the log file %s", log_path);
    log_connection(connection->log, connection->settings.url, options_get(options, OPTION_UID), project);
    connection->kylin = connection->settings.kylin ? KYLIN_BARE : KYLIN_NONE;
    return connection->connected = session_greet(connection, project);
}

static bool read_argument(Connection *connection, Option option, InText text)
{
    Bytes value = {0};
    bool sound = text_read(connection, text, &value);
    if (sound && value.length)
        options_set(&connection->options, option, bytes_view(&value));
    bytes_free(&value);
    return sound;
}

SQLRETURN connection_connect(Connection *connection, InText dsn, InText user, InText password)
{
    if (!require_closed(connection))
        return SQL_ERROR;
    if (read_argument(connection, OPTION_DSN, dsn) && read_argument(connection, OPTION_UID, user) &&
        read_argument(connection, OPTION_PWD, password)) {
        options_read_dsn(&connection->options);
        if (connection_open(connection))
            return SQL_SUCCESS;
    }
    release(connection);
    return SQL_ERROR;
}

static SQLRETURN connect_by_string(Connection *connection, SQLHWND window, String text, SQLUSMALLINT completion)
{
    Options *options = &connection->options;
    if (!options_parse(options, text))
        return fail(connection, SQLSTATE_CANNOT_CONNECT,
                    "a value in the connection string starts with { and does not end with }");
    options_read_dsn(options);
    bool complete = options_find(options, OPTION_UID) && options_find(options, OPTION_PWD);
    bool prompts = completion == SQL_DRIVER_PROMPT || (completion != SQL_DRIVER_NOPROMPT && !complete);
    if (prompts && window && !platform_prompt(window, options))
        return SQL_NO_DATA;
    return result_of(connection_open(connection));
}

SQLRETURN connection_connect_by_string(Connection *connection, SQLHWND window, InText text, Output completed,
                                       SQLUSMALLINT completion)
{
    if (!require_closed(connection))
        return SQL_ERROR;
    if (completion > SQL_DRIVER_COMPLETE_REQUIRED)
        return fail(connection, STATE_BAD_COMPLETION, "there is no driver completion %u", completion);
    Bytes string = {0};
    SQLRETURN result = result_of(text_read(connection, text, &string));
    if (result == SQL_SUCCESS)
        result = connect_by_string(connection, window, bytes_view(&string), completion);
    if (result == SQL_SUCCESS) {
        bytes_clear(&string);
        options_write(&connection->options, &string);
        if (string.failed)
            result = fail_for_memory(connection);
        else
            result = output_text(connection, completed, bytes_view(&string));
    }
    bytes_free(&string);
    if (result != SQL_SUCCESS)
        release(connection);
    return result;
}

SQLRETURN connection_disconnect(Connection *connection)
{
    if (!connection_require_open(connection))
        return SQL_ERROR;
    const Session *session = &connection->session;
    bool ours = connection->process_generation == platform_process_generation();
    if (ours && connection->manual_commit && session->exists && session->in_transaction && !session->broken)
        return fail(connection, SQLSTATE_BAD_TRANSACTION_STATE, "commit or roll back before disconnecting");
    while (connection->statements)
        statement_free(connection->statements);
    while (connection->descriptors)
        descriptor_free(connection->descriptors);
    session_close(connection);
    release(connection);
    return SQL_SUCCESS;
}
