/* api_text.h: the entry points that have a narrow and a wide form, written once. api_narrow.c and api_wide.c each
 * include it, with API(name) and CHARACTER defined. */
#pragma once
#include "driver/catalog.h"
#include "driver/diagnostics.h"

#define WIDE (sizeof(CHARACTER) > 1)

/* The system's headers disagree about this one argument. */
#if defined(_WIN32) && !defined(_WIN64)
typedef SQLPOINTER NumberPointer;
#else
typedef SQLLEN *NumberPointer;
#endif

static InText in(const CHARACTER *text, SQLLEN length)
{
    return (InText){text, length, WIDE};
}

/* ODBC counts some buffers in characters and others in bytes. */
static Output characters(CHARACTER *buffer, SQLLEN capacity, SQLSMALLINT *length)
{
    return (Output){buffer, capacity, WIDE, .counts_characters = true, .short_length = length};
}

static Output short_bytes(SQLPOINTER buffer, SQLLEN capacity, SQLSMALLINT *length)
{
    return (Output){buffer, capacity, WIDE, .short_length = length};
}

static Output bytes(SQLPOINTER buffer, SQLLEN capacity, SQLINTEGER *length)
{
    return (Output){buffer, capacity, WIDE, .length = length};
}

#define NAME_ARGUMENT(name) CHARACTER *name, SQLSMALLINT name##_length
#define NAME(name) in(name, name##_length)
#define TABLE_ARGUMENTS(side) NAME_ARGUMENT(side##_catalog), NAME_ARGUMENT(side##_schema), NAME_ARGUMENT(side##_name)
#define TABLE(side) ((TableName){NAME(side##_catalog), NAME(side##_schema), NAME(side##_name)})

SQLRETURN SQL_API API(SQLConnect)(SQLHDBC connection, NAME_ARGUMENT(dsn), NAME_ARGUMENT(user), NAME_ARGUMENT(password))
{
    return WITH_HANDLE(SQL_HANDLE_DBC, connection,
                       connection_connect(connection, NAME(dsn), NAME(user), NAME(password)));
}

SQLRETURN SQL_API API(SQLDriverConnect)(SQLHDBC connection, SQLHWND window, NAME_ARGUMENT(text), CHARACTER *completed,
                                        SQLSMALLINT capacity, SQLSMALLINT *length, SQLUSMALLINT completion)
{
    return WITH_HANDLE(SQL_HANDLE_DBC, connection,
                       connection_connect_by_string(connection, window, NAME(text),
                                                    characters(completed, capacity, length), completion));
}

SQLRETURN SQL_API API(SQLGetInfo)(SQLHDBC connection, SQLUSMALLINT type, SQLPOINTER value, SQLSMALLINT capacity,
                                  SQLSMALLINT *length)
{
    return WITH_HANDLE(SQL_HANDLE_DBC, connection,
                       connection_get_info(connection, type, short_bytes(value, capacity, length)));
}

SQLRETURN SQL_API API(SQLGetConnectAttr)(SQLHDBC connection, SQLINTEGER attribute, SQLPOINTER value,
                                         SQLINTEGER capacity, SQLINTEGER *length)
{
    return WITH_HANDLE(SQL_HANDLE_DBC, connection,
                       connection_get_attribute(connection, attribute, bytes(value, capacity, length)));
}

SQLRETURN SQL_API API(SQLSetConnectAttr)(SQLHDBC connection, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER length)
{
    return WITH_HANDLE(SQL_HANDLE_DBC, connection,
                       connection_set_attribute(connection, attribute, value, text_of_bytes(value, length, WIDE)));
}

SQLRETURN SQL_API API(SQLNativeSql)(SQLHDBC connection, CHARACTER *text, SQLINTEGER text_length, CHARACTER *native,
                                    SQLINTEGER capacity, SQLINTEGER *length)
{
    Output output = {native, capacity, WIDE, .counts_characters = true, .length = length};
    return WITH_HANDLE(SQL_HANDLE_DBC, connection, connection_native_sql(connection, NAME(text), output));
}

SQLRETURN SQL_API API(SQLGetStmtAttr)(SQLHSTMT statement, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER capacity,
                                      SQLINTEGER *length)
{
    return WITH_STATEMENT(statement, statement_get_attribute(statement, attribute, bytes(value, capacity, length)));
}

SQLRETURN SQL_API API(SQLSetStmtAttr)(SQLHSTMT statement, SQLINTEGER attribute, SQLPOINTER value, SQLINTEGER length)
{
    (void)length;
    return WITH_STATEMENT(statement, statement_set_attribute(statement, attribute, value));
}

SQLRETURN SQL_API API(SQLPrepare)(SQLHSTMT statement, CHARACTER *text, SQLINTEGER text_length)
{
    return WITH_STATEMENT(statement, statement_prepare(statement, NAME(text)));
}

SQLRETURN SQL_API API(SQLExecDirect)(SQLHSTMT statement, CHARACTER *text, SQLINTEGER text_length)
{
    return WITH_STATEMENT(statement, statement_execute_text(statement, NAME(text)));
}

SQLRETURN SQL_API API(SQLDescribeCol)(SQLHSTMT statement, SQLUSMALLINT number, CHARACTER *name, SQLSMALLINT capacity,
                                      SQLSMALLINT *length, SQLSMALLINT *type, SQLULEN *size, SQLSMALLINT *digits,
                                      SQLSMALLINT *nullable)
{
    return WITH_STATEMENT(statement, statement_describe_column(statement, number, characters(name, capacity, length),
                                                               (Description){type, size, digits, nullable}));
}

SQLRETURN SQL_API API(SQLColAttribute)(SQLHSTMT statement, SQLUSMALLINT number, SQLUSMALLINT field, SQLPOINTER text,
                                       SQLSMALLINT capacity, SQLSMALLINT *length, NumberPointer value)
{
    return WITH_STATEMENT(
        statement, statement_column_attribute(statement, number, field, short_bytes(text, capacity, length), value));
}

SQLRETURN SQL_API API(SQLGetCursorName)(SQLHSTMT statement, CHARACTER *name, SQLSMALLINT capacity, SQLSMALLINT *length)
{
    return WITH_STATEMENT(statement, statement_get_cursor_name(statement, characters(name, capacity, length)));
}

SQLRETURN SQL_API API(SQLSetCursorName)(SQLHSTMT statement, NAME_ARGUMENT(name))
{
    return WITH_STATEMENT(statement, statement_set_cursor_name(statement, NAME(name)));
}

SQLRETURN SQL_API API(SQLGetDescField)(SQLHDESC descriptor, SQLSMALLINT number, SQLSMALLINT field, SQLPOINTER value,
                                       SQLINTEGER capacity, SQLINTEGER *length)
{
    return WITH_HANDLE(SQL_HANDLE_DESC, descriptor,
                       descriptor_get_field(descriptor, number, field, bytes(value, capacity, length)));
}

SQLRETURN SQL_API API(SQLSetDescField)(SQLHDESC descriptor, SQLSMALLINT number, SQLSMALLINT field, SQLPOINTER value,
                                       SQLINTEGER length)
{
    return WITH_HANDLE(SQL_HANDLE_DESC, descriptor,
                       descriptor_set_field(descriptor, number, field, value, text_of_bytes(value, length, WIDE)));
}

SQLRETURN SQL_API API(SQLGetDescRec)(SQLHDESC descriptor, SQLSMALLINT number, CHARACTER *name, SQLSMALLINT capacity,
                                     SQLSMALLINT *length, SQLSMALLINT *type, SQLSMALLINT *subtype, SQLLEN *octets,
                                     SQLSMALLINT *precision, SQLSMALLINT *scale, SQLSMALLINT *nullable)
{
    RecordOutline outline = {0};
    SQLRETURN result =
        WITH_HANDLE(SQL_HANDLE_DESC, descriptor,
                    descriptor_get_outline(descriptor, number, characters(name, capacity, length), &outline));
    STORE(type, outline.type);
    STORE(subtype, outline.subtype);
    STORE(octets, outline.octet_length);
    STORE(precision, outline.precision);
    STORE(scale, outline.scale);
    STORE(nullable, outline.nullable);
    return result;
}

SQLRETURN SQL_API API(SQLGetDiagRec)(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT number, CHARACTER *sqlstate,
                                     SQLINTEGER *native, CHARACTER *message, SQLSMALLINT capacity, SQLSMALLINT *length)
{
    return diagnostics_get_record(type, handle, number, characters(sqlstate, SQL_SQLSTATE_SIZE + 1, NULL), native,
                                  characters(message, capacity, length));
}

SQLRETURN SQL_API API(SQLGetDiagField)(SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT number, SQLSMALLINT field,
                                       SQLPOINTER value, SQLSMALLINT capacity, SQLSMALLINT *length)
{
    return diagnostics_get_field(type, handle, number, field, short_bytes(value, capacity, length));
}

SQLRETURN SQL_API API(SQLError)(SQLHENV environment, SQLHDBC connection, SQLHSTMT statement, CHARACTER *sqlstate,
                                SQLINTEGER *native, CHARACTER *message, SQLSMALLINT capacity, SQLSMALLINT *length)
{
    Output state = characters(sqlstate, SQL_SQLSTATE_SIZE + 1, NULL), text = characters(message, capacity, length);
    if (statement)
        return diagnostics_take_next(SQL_HANDLE_STMT, statement, state, native, text);
    if (connection)
        return diagnostics_take_next(SQL_HANDLE_DBC, connection, state, native, text);
    return diagnostics_take_next(SQL_HANDLE_ENV, environment, state, native, text);
}

SQLRETURN SQL_API API(SQLGetTypeInfo)(SQLHSTMT statement, SQLSMALLINT type)
{
    return WITH_STATEMENT(statement, catalog_type_info(statement, type));
}

SQLRETURN SQL_API API(SQLTables)(SQLHSTMT statement, TABLE_ARGUMENTS(table), NAME_ARGUMENT(types))
{
    return WITH_STATEMENT(statement, catalog_tables(statement, TABLE(table), NAME(types)));
}

SQLRETURN SQL_API API(SQLColumns)(SQLHSTMT statement, TABLE_ARGUMENTS(table), NAME_ARGUMENT(column))
{
    return WITH_STATEMENT(statement, catalog_columns(statement, TABLE(table), NAME(column)));
}

SQLRETURN SQL_API API(SQLPrimaryKeys)(SQLHSTMT statement, TABLE_ARGUMENTS(table))
{
    return WITH_STATEMENT(statement, catalog_primary_keys(statement, TABLE(table)));
}

SQLRETURN SQL_API API(SQLForeignKeys)(SQLHSTMT statement, TABLE_ARGUMENTS(primary), TABLE_ARGUMENTS(foreign))
{
    return WITH_STATEMENT(statement, catalog_foreign_keys(statement, TABLE(primary), TABLE(foreign)));
}

SQLRETURN SQL_API API(SQLStatistics)(SQLHSTMT statement, TABLE_ARGUMENTS(table), SQLUSMALLINT unique,
                                     SQLUSMALLINT accuracy)
{
    return WITH_STATEMENT(statement, catalog_statistics(statement, TABLE(table), unique, accuracy));
}

SQLRETURN SQL_API API(SQLSpecialColumns)(SQLHSTMT statement, SQLUSMALLINT kind, TABLE_ARGUMENTS(table),
                                         SQLUSMALLINT scope, SQLUSMALLINT nullable)
{
    return WITH_STATEMENT(statement, catalog_special_columns(statement, kind, TABLE(table), scope, nullable));
}

SQLRETURN SQL_API API(SQLProcedures)(SQLHSTMT statement, TABLE_ARGUMENTS(procedure))
{
    return WITH_STATEMENT(statement, catalog_empty(statement, EMPTY_PROCEDURES, TABLE(procedure), in(NULL, 0)));
}

SQLRETURN SQL_API API(SQLProcedureColumns)(SQLHSTMT statement, TABLE_ARGUMENTS(procedure), NAME_ARGUMENT(column))
{
    return WITH_STATEMENT(statement, catalog_empty(statement, EMPTY_PROCEDURE_COLUMNS, TABLE(procedure), NAME(column)));
}

SQLRETURN SQL_API API(SQLTablePrivileges)(SQLHSTMT statement, TABLE_ARGUMENTS(table))
{
    return WITH_STATEMENT(statement, catalog_empty(statement, EMPTY_TABLE_PRIVILEGES, TABLE(table), in(NULL, 0)));
}

SQLRETURN SQL_API API(SQLColumnPrivileges)(SQLHSTMT statement, TABLE_ARGUMENTS(table), NAME_ARGUMENT(column))
{
    return WITH_STATEMENT(statement, catalog_empty(statement, EMPTY_COLUMN_PRIVILEGES, TABLE(table), NAME(column)));
}
