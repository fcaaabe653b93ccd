/* The entry points that carry no text. api_text.h has the rest. No entry point calls another: the name might bind to
 * the driver manager's function instead. */
#include "driver/statement.h"

SQLRETURN SQL_API SQLAllocHandle(SQLSMALLINT type, SQLHANDLE parent, SQLHANDLE *result)
{
    STORE(result, NULL);
    if (type == SQL_HANDLE_ENV)
        return (SQLRETURN)(result ? environment_allocate(result) : SQL_ERROR);
    if (!handle_enter(parent, type == SQL_HANDLE_DBC ? SQL_HANDLE_ENV : SQL_HANDLE_DBC))
        return SQL_INVALID_HANDLE;
    if (!result)
        return handle_leave(parent, fail(parent, STATE_NULL_POINTER, "the place for the handle is a null pointer"));
    switch (type) {
    case SQL_HANDLE_DBC:
        return handle_leave(parent, connection_allocate(parent, result));
    case SQL_HANDLE_STMT:
        return handle_leave(parent, statement_allocate(parent, result));
    case SQL_HANDLE_DESC:
        return handle_leave(parent, descriptor_allocate(parent, result));
    default:
        return handle_leave(parent, fail(parent, STATE_BAD_OPTION, "there is no handle type %d", type));
    }
}

SQLRETURN SQL_API SQLFreeHandle(SQLSMALLINT type, SQLHANDLE handle)
{
    switch (type) {
    case SQL_HANDLE_ENV:
        return environment_free(handle);
    case SQL_HANDLE_DBC:
        return connection_free(handle);
    case SQL_HANDLE_STMT:
        return statement_free(handle);
    case SQL_HANDLE_DESC:
        return descriptor_free(handle);
    default:
        return SQL_INVALID_HANDLE;
    }
}

SQLRETURN SQL_API SQLFreeStmt(SQLHSTMT statement, SQLUSMALLINT option)
{
    if (option == SQL_DROP)
        return statement_free(statement);
    return WITH_STATEMENT(statement, statement_reset(statement, option));
}

SQLRETURN SQL_API SQLGetEnvAttr(SQLHENV environment, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER capacity,
                                SQLINTEGER *length)
{
    return WITH_HANDLE(SQL_HANDLE_ENV, environment,
                       environment_get_attribute(environment, attribute, (Output){value, capacity, .length = length}));
}

SQLRETURN SQL_API SQLSetEnvAttr(SQLHENV environment, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER length)
{
    (void)length;
    return WITH_HANDLE(SQL_HANDLE_ENV, environment, environment_set_attribute(environment, attribute, value));
}

SQLRETURN SQL_API SQLDisconnect(SQLHDBC connection)
{
    return WITH_HANDLE(SQL_HANDLE_DBC, connection, connection_disconnect(connection));
}

SQLRETURN SQL_API SQLGetFunctions(SQLHDBC connection, SQLUSMALLINT function, SQLUSMALLINT *supported)
{
    return WITH_HANDLE(SQL_HANDLE_DBC, connection, connection_get_functions(connection, function, supported));
}

SQLRETURN SQL_API SQLEndTran(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT completion)
{
    if (type == SQL_HANDLE_ENV)
        return WITH_HANDLE(SQL_HANDLE_ENV, handle, environment_end_transactions(handle, completion));
    return WITH_HANDLE(SQL_HANDLE_DBC, handle, session_end_transaction(handle, completion));
}

SQLRETURN SQL_API SQLExecute(SQLHSTMT statement)
{
    return WITH_STATEMENT(statement, statement_execute(statement));
}

SQLRETURN SQL_API SQLCancel(SQLHSTMT statement)
{
    return statement_cancel(statement);
}

SQLRETURN SQL_API SQLCancelHandle(SQLSMALLINT type, SQLHANDLE handle)
{
    if (type == SQL_HANDLE_STMT)
        return statement_cancel(handle);
    /* Nothing on a connection runs asynchronously, so there is nothing to cancel. */
    return type == SQL_HANDLE_DBC && handle_is(handle, type) ? SQL_SUCCESS : SQL_INVALID_HANDLE;
}

SQLRETURN SQL_API SQLNumParams(SQLHSTMT statement, SQLSMALLINT *count)
{
    return WITH_STATEMENT(statement, statement_parameter_count(statement, count));
}

SQLRETURN SQL_API SQLDescribeParam(SQLHSTMT statement, SQLUSMALLINT number, SQLSMALLINT *type, SQLULEN *size,
                                   SQLSMALLINT *digits, SQLSMALLINT *nullable)
{
    return WITH_STATEMENT(statement,
                          statement_describe_parameter(statement, number, (Description){type, size, digits, nullable}));
}

SQLRETURN SQL_API SQLBindParameter(SQLHSTMT statement, SQLUSMALLINT number, SQLSMALLINT direction, SQLSMALLINT c_type,
                                   SQLSMALLINT sql_type, SQLULEN size, SQLSMALLINT digits, SQLPOINTER data,
                                   SQLLEN capacity, SQLLEN *indicator)
{
    return WITH_STATEMENT(statement, statement_bind_parameter(statement, number, direction, c_type, sql_type, size,
                                                              digits, data, capacity, indicator));
}

SQLRETURN SQL_API SQLParamData(SQLHSTMT statement, SQLPOINTER *token)
{
    return WITH_HANDLE(SQL_HANDLE_STMT, statement, statement_supply_data(statement, token));
}

SQLRETURN SQL_API SQLPutData(SQLHSTMT statement, SQLPOINTER data, SQLLEN length)
{
    return WITH_HANDLE(SQL_HANDLE_STMT, statement, parameters_put(statement, data, length));
}

SQLRETURN SQL_API SQLNumResultCols(SQLHSTMT statement, SQLSMALLINT *count)
{
    return WITH_STATEMENT(statement, statement_column_count(statement, count));
}

SQLRETURN SQL_API SQLBindCol(SQLHSTMT statement, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                             SQLLEN capacity, SQLLEN *indicator)
{
    return WITH_STATEMENT(statement, statement_bind_column(statement, number, c_type, data, capacity, indicator));
}

SQLRETURN SQL_API SQLFetch(SQLHSTMT statement)
{
    return WITH_STATEMENT(statement, statement_fetch(statement, SQL_FETCH_NEXT, 0));
}

SQLRETURN SQL_API SQLFetchScroll(SQLHSTMT statement, SQLSMALLINT orientation, SQLLEN offset)
{
    return WITH_STATEMENT(statement, statement_fetch(statement, orientation, offset));
}

SQLRETURN SQL_API SQLExtendedFetch(SQLHSTMT statement, SQLUSMALLINT orientation, SQLLEN offset, SQLULEN *fetched,
                                   SQLUSMALLINT *statuses)
{
    return WITH_STATEMENT(statement,
                          statement_fetch_extended(statement, (SQLSMALLINT)orientation, offset, fetched, statuses));
}

SQLRETURN SQL_API SQLGetData(SQLHSTMT statement, SQLUSMALLINT number, SQLSMALLINT c_type, SQLPOINTER data,
                             SQLLEN capacity, SQLLEN *indicator)
{
    return WITH_STATEMENT(statement, statement_get_data(statement, number, c_type, data, capacity, indicator));
}

SQLRETURN SQL_API SQLRowCount(SQLHSTMT statement, SQLLEN *count)
{
    return WITH_STATEMENT(statement, statement_row_count(statement, count));
}

SQLRETURN SQL_API SQLMoreResults(SQLHSTMT statement)
{
    return WITH_STATEMENT(statement, statement_more_results(statement));
}

SQLRETURN SQL_API SQLCloseCursor(SQLHSTMT statement)
{
    return WITH_STATEMENT(statement, statement_close_cursor(statement));
}

SQLRETURN SQL_API SQLSetDescRec(SQLHDESC descriptor, SQLSMALLINT number, SQLSMALLINT type, SQLSMALLINT subtype,
                                SQLLEN capacity, SQLSMALLINT precision, SQLSMALLINT scale, SQLPOINTER data,
                                SQLLEN *length, SQLLEN *indicator)
{
    RecordOutline outline = {type, subtype, precision, scale, .octet_length = capacity};
    return WITH_HANDLE(SQL_HANDLE_DESC, descriptor,
                       descriptor_set_outline(descriptor, number, outline, data, length, indicator));
}

SQLRETURN SQL_API SQLCopyDesc(SQLHDESC source, SQLHDESC target)
{
    if (!handle_is(source, SQL_HANDLE_DESC))
        return SQL_INVALID_HANDLE;
    return WITH_HANDLE(SQL_HANDLE_DESC, target, descriptor_copy(source, target));
}
