#include "driver/connection.h"
#include <stdlib.h>

SQLRETURN environment_allocate(SQLHANDLE *result)
{
    Environment *environment = *result = calloc(1, sizeof *environment);
    if (!environment)
        return SQL_ERROR;
    handle_init(&environment->handle, SQL_HANDLE_ENV);
    environment->odbc_version = SQL_OV_ODBC3;
    return SQL_SUCCESS;
}

SQLRETURN environment_free(Environment *environment)
{
    if (!handle_enter(environment, SQL_HANDLE_ENV))
        return SQL_INVALID_HANDLE;
    if (environment->connections)
        return handle_leave(environment,
                            fail(environment, STATE_SEQUENCE_ERROR, "the environment still has connections"));
    handle_leave(environment, SQL_SUCCESS);
    handle_destroy(&environment->handle);
    free(environment);
    return SQL_SUCCESS;
}

static SQLRETURN fail_for_attribute(Environment *environment, SQLINTEGER attribute)
{
    return fail(environment, STATE_BAD_OPTION, "there is no environment attribute %d", (int)attribute);
}

SQLRETURN environment_get_attribute(Environment *environment, SQLINTEGER attribute, Output output)
{
    switch (attribute) {
    case SQL_ATTR_ODBC_VERSION:
        return output_number(output, environment->odbc_version, sizeof(SQLINTEGER));
    case SQL_ATTR_OUTPUT_NTS:
        return output_number(output, SQL_TRUE, sizeof(SQLINTEGER));
    case SQL_ATTR_CONNECTION_POOLING:
    case SQL_ATTR_CP_MATCH:
        return output_number(output, 0, sizeof(SQLUINTEGER));
    default:
        return fail_for_attribute(environment, attribute);
    }
}

SQLRETURN environment_set_attribute(Environment *environment, SQLINTEGER attribute, SQLPOINTER value)
{
    SQLUINTEGER number = (SQLUINTEGER)(uintptr_t)value;
    switch (attribute) {
    case SQL_ATTR_ODBC_VERSION:
        if (number != SQL_OV_ODBC2 && number != SQL_OV_ODBC3 && number != SQL_OV_ODBC3_80)
            return fail(environment, STATE_BAD_ATTRIBUTE_VALUE, "there is no ODBC version %u", (unsigned)number);
        environment->odbc_version = (SQLINTEGER)number;
        return SQL_SUCCESS;
    case SQL_ATTR_OUTPUT_NTS:
        if (number != SQL_TRUE)
            return fail(environment, STATE_NOT_IMPLEMENTED, "text is always terminated");
        return SQL_SUCCESS;
    case SQL_ATTR_CONNECTION_POOLING: /* the driver manager's */
    case SQL_ATTR_CP_MATCH:
        return SQL_SUCCESS;
    default:
        return fail_for_attribute(environment, attribute);
    }
}

SQLRETURN environment_end_transactions(Environment *environment, SQLSMALLINT completion)
{
    bool all = true;
    for (Connection *connection = environment->connections; connection; connection = connection->next)
        all &= SQL_SUCCEEDED(
            WITH_HANDLE(SQL_HANDLE_DBC, connection,
                        connection->connected ? session_end_transaction(connection, completion) : SQL_SUCCESS));
    if (!all)
        return fail(environment, "25S01", "not every connection could end its transaction");
    return SQL_SUCCESS;
}
