#include "driver/connection.h"

/* From ODBC 3.8's interface between the driver manager and drivers. */
enum {
    ATTRIBUTE_RESET_CONNECTION = 116
};

enum {
    PACKET_BYTES = 1 << 17
};

static SQLRETURN fail_for_attribute(Connection *connection, SQLINTEGER attribute)
{
    if (attribute == SQL_ATTR_TRANSLATE_LIB || attribute == SQL_ATTR_TRANSLATE_OPTION ||
        attribute == SQL_ATTR_ENLIST_IN_DTC)
        return fail(connection, STATE_NOT_IMPLEMENTED, "connection attribute %d is not supported", (int)attribute);
    return fail(connection, STATE_BAD_OPTION, "there is no connection attribute %d for this call", (int)attribute);
}

static SQLRETURN output_integer(Output output, SQLUINTEGER value)
{
    return output_number(output, value, sizeof value);
}

SQLRETURN connection_get_attribute(Connection *connection, SQLINTEGER attribute, Output output)
{
    switch (attribute) {
    case SQL_ATTR_ACCESS_MODE:
        return output_integer(output, connection->access_mode);
    case SQL_ATTR_ASYNC_ENABLE:
        return output_number(output, SQL_ASYNC_ENABLE_OFF, sizeof(SQLULEN));
    case SQL_ATTR_AUTO_IPD:
    case SQL_ATTR_ASYNC_DBC_FUNCTIONS_ENABLE:
        return output_integer(output, SQL_FALSE);
    case SQL_ATTR_AUTOCOMMIT:
        return output_integer(output, !connection->manual_commit);
    case SQL_ATTR_CONNECTION_DEAD:
        return output_integer(output, !session_is_alive(connection));
    case SQL_ATTR_CONNECTION_TIMEOUT:
        return output_integer(output, connection->connection_timeout);
    case SQL_ATTR_CURRENT_CATALOG:
        return output_text(connection, output, string_of(options_get(&connection->options, OPTION_PROJECT)));
    case SQL_ATTR_LOGIN_TIMEOUT:
        return output_integer(output, connection->login_timeout);
    case SQL_ATTR_METADATA_ID:
        return output_integer(output, connection->metadata_id);
    case SQL_ATTR_PACKET_SIZE:
        return output_integer(output, PACKET_BYTES);
    case SQL_ATTR_QUIET_MODE:
        return output_pointer(output, connection->quiet_window);
    case SQL_ATTR_TXN_ISOLATION:
        return output_integer(output, SQL_TXN_READ_COMMITTED);
    default:
        return fail_for_attribute(connection, attribute);
    }
}

static SQLRETURN set_autocommit(Connection *connection, bool on)
{
    if (on && connection->connected && connection->manual_commit &&
        session_end_transaction(connection, SQL_COMMIT) == SQL_ERROR)
        return SQL_ERROR;
    mutex_lock(&connection->shared_lock);
    connection->manual_commit = !on;
    mutex_unlock(&connection->shared_lock);
    return SQL_SUCCESS;
}

static bool change_project(Connection *connection, const char *project)
{
    if (!connection->connected) {
        options_set(&connection->options, OPTION_PROJECT, string_of(project));
        return true;
    }
    if (strcmp(project, options_get(&connection->options, OPTION_PROJECT)) == 0)
        return true;
    if (connection->session.exists)
        return reject(connection, STATE_CANNOT_SET_NOW,
                      "the project cannot change under a transaction, temporary table or setting");
    return session_greet(connection, project);
}

static SQLRETURN set_catalog(Connection *connection, InText text)
{
    if (!text.data)
        return fail(connection, STATE_NULL_POINTER, "the catalog's name is a null pointer");
    Bytes project = {0};
    bool changed = text_read(connection, text, &project) && change_project(connection, project.data);
    bytes_free(&project);
    return result_of(changed);
}

static SQLRETURN set_isolation(Connection *connection, SQLUINTEGER level)
{
    if (level == SQL_TXN_REPEATABLE_READ || level == SQL_TXN_SERIALIZABLE)
        return fail(connection, STATE_NOT_IMPLEMENTED, "transactions are READ COMMITTED");
    if (level == SQL_TXN_READ_UNCOMMITTED)
        warn(connection, STATE_VALUE_CHANGED, "transactions are READ COMMITTED");
    else if (level != SQL_TXN_READ_COMMITTED)
        return fail(connection, STATE_BAD_ATTRIBUTE_VALUE, "there is no isolation level %u", (unsigned)level);
    return SQL_SUCCESS;
}

static SQLRETURN set_switch(Connection *connection, SQLINTEGER attribute, SQLUINTEGER value)
{
    if (value > 1)
        return fail(connection, STATE_BAD_ATTRIBUTE_VALUE, "connection attribute %d is 0 or 1", (int)attribute);
    if (attribute == SQL_ATTR_AUTOCOMMIT)
        return set_autocommit(connection, value);
    if (attribute == SQL_ATTR_ACCESS_MODE)
        connection->access_mode = value;
    else if (attribute == SQL_ATTR_METADATA_ID)
        connection->metadata_id = value;
    else if (value)
        return fail(connection, STATE_NOT_IMPLEMENTED, "asynchronous execution is not supported");
    return SQL_SUCCESS;
}

SQLRETURN connection_set_attribute(Connection *connection, SQLINTEGER attribute, SQLPOINTER value, InText text)
{
    SQLUINTEGER number = (SQLUINTEGER)(uintptr_t)value;
    switch (attribute) {
    case SQL_ATTR_ACCESS_MODE:
    case SQL_ATTR_ASYNC_ENABLE:
    case SQL_ATTR_ASYNC_DBC_FUNCTIONS_ENABLE:
    case SQL_ATTR_AUTOCOMMIT:
    case SQL_ATTR_METADATA_ID:
        return set_switch(connection, attribute, number);
    case SQL_ATTR_CURRENT_CATALOG:
        return set_catalog(connection, text);
    case SQL_ATTR_TXN_ISOLATION:
        return set_isolation(connection, number);
    case SQL_ATTR_CONNECTION_TIMEOUT:
        connection->connection_timeout = number;
        return SQL_SUCCESS;
    case SQL_ATTR_LOGIN_TIMEOUT:
        if (connection->connected)
            return fail(connection, STATE_CANNOT_SET_NOW, "the connection is already open");
        connection->login_timeout = number;
        return SQL_SUCCESS;
    case SQL_ATTR_PACKET_SIZE:
        if (number != PACKET_BYTES)
            warn(connection, STATE_VALUE_CHANGED, "the packet size is fixed");
        return SQL_SUCCESS;
    case SQL_ATTR_QUIET_MODE:
        connection->quiet_window = value;
        return SQL_SUCCESS;
    case ATTRIBUTE_RESET_CONNECTION:
        session_close(connection);
        return set_autocommit(connection, true);
    default:
        return fail_for_attribute(connection, attribute);
    }
}
