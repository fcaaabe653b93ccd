#include "driver/odbc_types.h"

static const CType c_types[] = {
    {SQL_C_CHAR, C_TEXT},
    {SQL_C_WCHAR, C_TEXT},
    {SQL_C_SLONG, C_INTEGER, 4, true},
    {SQL_C_LONG, C_INTEGER, 4, true},
    {SQL_C_ULONG, C_INTEGER, 4},
    {SQL_C_SBIGINT, C_INTEGER, 8, true},
    {SQL_C_UBIGINT, C_INTEGER, 8},
    {SQL_C_SSHORT, C_INTEGER, 2, true},
    {SQL_C_SHORT, C_INTEGER, 2, true},
    {SQL_C_USHORT, C_INTEGER, 2},
    {SQL_C_STINYINT, C_INTEGER, 1, true},
    {SQL_C_TINYINT, C_INTEGER, 1, true},
    {SQL_C_UTINYINT, C_INTEGER, 1},
    {SQL_C_DOUBLE, C_FLOATING, sizeof(SQLDOUBLE)},
    {SQL_C_FLOAT, C_FLOATING, sizeof(SQLREAL)},
    {SQL_C_BIT, C_BIT, 1},
    {SQL_C_BINARY, C_BINARY},
    {SQL_C_NUMERIC, C_NUMERIC, sizeof(SQL_NUMERIC_STRUCT)},
    {SQL_C_TYPE_DATE, C_DATETIME, sizeof(SQL_DATE_STRUCT)},
    {SQL_C_TYPE_TIME, C_DATETIME, sizeof(SQL_TIME_STRUCT)},
    {SQL_C_TYPE_TIMESTAMP, C_DATETIME, sizeof(SQL_TIMESTAMP_STRUCT)},
    {SQL_C_GUID, C_GUID, sizeof(SQLGUID)},
};

static const struct {
    SQLSMALLINT code;
    TypeId type;
    SQLSMALLINT c_default;
} sql_types[] = {
    {SQL_WVARCHAR, TYPE_VARCHAR, SQL_C_WCHAR},
    {SQL_WCHAR, TYPE_VARCHAR, SQL_C_WCHAR},
    {SQL_WLONGVARCHAR, TYPE_VARCHAR, SQL_C_WCHAR},
    {SQL_VARCHAR, TYPE_VARCHAR, SQL_C_CHAR},
    {SQL_CHAR, TYPE_VARCHAR, SQL_C_CHAR},
    {SQL_LONGVARCHAR, TYPE_VARCHAR, SQL_C_CHAR},
    {SQL_GUID, TYPE_VARCHAR, SQL_C_GUID},
    {SQL_INTEGER, TYPE_INTEGER, SQL_C_SLONG},
    {SQL_BIGINT, TYPE_BIGINT, SQL_C_SBIGINT},
    {SQL_SMALLINT, TYPE_SMALLINT, SQL_C_SSHORT},
    {SQL_TINYINT, TYPE_TINYINT, SQL_C_STINYINT},
    {SQL_BIT, TYPE_BOOLEAN, SQL_C_BIT},
    {SQL_NUMERIC, TYPE_DECIMAL, SQL_C_CHAR},
    {SQL_DECIMAL, TYPE_DECIMAL, SQL_C_CHAR},
    {SQL_DOUBLE, TYPE_DOUBLE, SQL_C_DOUBLE},
    {SQL_FLOAT, TYPE_DOUBLE, SQL_C_DOUBLE},
    {SQL_REAL, TYPE_REAL, SQL_C_FLOAT},
    {SQL_VARBINARY, TYPE_VARBINARY, SQL_C_BINARY},
    {SQL_BINARY, TYPE_VARBINARY, SQL_C_BINARY},
    {SQL_LONGVARBINARY, TYPE_VARBINARY, SQL_C_BINARY},
    {SQL_TYPE_DATE, TYPE_DATE, SQL_C_TYPE_DATE},
    {SQL_TYPE_TIME, TYPE_TIME, SQL_C_TYPE_TIME},
    {SQL_TYPE_TIMESTAMP, TYPE_TIMESTAMP, SQL_C_TYPE_TIMESTAMP},
};

SQLSMALLINT code_for_odbc3(SQLSMALLINT code)
{
    return (SQLSMALLINT)(code >= SQL_DATE && code <= SQL_TIMESTAMP ? code - SQL_DATE + SQL_TYPE_DATE : code);
}

SQLSMALLINT code_for_version(SQLSMALLINT code, bool odbc2)
{
    return (SQLSMALLINT)(odbc2 && code_is_datetime(code) ? code - SQL_TYPE_DATE + SQL_DATE : code);
}

CType c_type_of(SQLSMALLINT code)
{
    code = code_for_odbc3(code);
    for (size_t i = 0; i < COUNT_OF(c_types); i++)
        if (c_types[i].code == code)
            return c_types[i];
    return code_is_interval(code) ? (CType){code, C_INTERVAL, sizeof(SQL_INTERVAL_STRUCT)} : (CType){code};
}

SQLSMALLINT c_type_default(SQLSMALLINT sql_type)
{
    for (size_t i = 0; i < COUNT_OF(sql_types); i++)
        if (sql_types[i].code == code_for_odbc3(sql_type))
            return sql_types[i].c_default;
    return (SQLSMALLINT)(code_is_interval(sql_type) ? sql_type : SQL_C_DEFAULT);
}

TypeId type_from_odbc(SQLSMALLINT sql_type)
{
    for (size_t i = 0; i < COUNT_OF(sql_types); i++)
        if (sql_types[i].code == code_for_odbc3(sql_type))
            return sql_types[i].type;
    return code_is_interval(sql_type) ? interval_type(interval_fields(sql_type)) : TYPE_NULL;
}

IntervalFields interval_fields(SQLSMALLINT code)
{
    static const IntervalFields ranges[] = {
        {INTERVAL_FIELD_YEAR, INTERVAL_FIELD_MONTH},   {INTERVAL_FIELD_DAY, INTERVAL_FIELD_HOUR},
        {INTERVAL_FIELD_DAY, INTERVAL_FIELD_MINUTE},   {INTERVAL_FIELD_DAY, INTERVAL_FIELD_SECOND},
        {INTERVAL_FIELD_HOUR, INTERVAL_FIELD_MINUTE},  {INTERVAL_FIELD_HOUR, INTERVAL_FIELD_SECOND},
        {INTERVAL_FIELD_MINUTE, INTERVAL_FIELD_SECOND}};
    if (code >= SQL_INTERVAL_YEAR_TO_MONTH)
        return ranges[code - SQL_INTERVAL_YEAR_TO_MONTH];
    IntervalField only = (IntervalField)(code - SQL_INTERVAL_YEAR);
    return (IntervalFields){only, only};
}

SQLUINTEGER *interval_member(SQL_INTERVAL_STRUCT *interval, IntervalField field)
{
    SQL_YEAR_MONTH_STRUCT *months = &interval->intval.year_month;
    SQL_DAY_SECOND_STRUCT *days = &interval->intval.day_second;
    SQLUINTEGER *const members[] = {&months->year, &months->month, &days->day,
                                    &days->hour,   &days->minute,  &days->second};
    return members[field];
}
