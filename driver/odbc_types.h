/* odbc_types.h: ODBC's codes for C types and SQL types. */
#pragma once
#include "driver/platform.h"
#include "shared/time_text.h"
#include "shared/type_table.h"

typedef enum CClass {
    C_UNKNOWN,
    C_TEXT,
    C_BINARY,
    C_BIT,
    C_INTEGER,
    C_FLOATING,
    C_NUMERIC,
    C_DATETIME,
    C_INTERVAL,
    C_GUID
} CClass;

typedef struct CType {
    SQLSMALLINT code; /* ODBC 3's, whichever was asked for */
    CClass class;
    uint8_t size; /* 0 for text and binary */
    bool is_signed;
} CType;

/* SQL_C_DEFAULT is C_UNKNOWN: resolve it first. */
CType c_type_of(SQLSMALLINT code);
/* What SQL_C_DEFAULT means for a SQL type; SQL_C_DEFAULT again if there is no such type. */
SQLSMALLINT c_type_default(SQLSMALLINT sql_type);

/* The type of ours that holds an ODBC SQL type; TYPE_NULL if there is no such type. */
TypeId type_from_odbc(SQLSMALLINT sql_type);

/* Dates and times have other codes in ODBC 2. */
SQLSMALLINT code_for_odbc3(SQLSMALLINT code);
SQLSMALLINT code_for_version(SQLSMALLINT code, bool odbc2);

static inline bool code_is_interval(SQLSMALLINT code)
{
    return code >= SQL_INTERVAL_YEAR && code <= SQL_INTERVAL_MINUTE_TO_SECOND;
}

static inline bool code_is_datetime(SQLSMALLINT code)
{
    return code >= SQL_TYPE_DATE && code <= SQL_TYPE_TIMESTAMP;
}

/* A concise code of a datetime or interval is its subcode plus one of these. */
enum {
    DATETIME_CODE_BASE = SQL_TYPE_DATE - SQL_CODE_DATE,
    INTERVAL_CODE_BASE = SQL_INTERVAL_YEAR - SQL_CODE_YEAR
};

typedef struct IntervalFields {
    IntervalField first, last;
} IntervalFields;

IntervalFields interval_fields(SQLSMALLINT code);
SQLUINTEGER *interval_member(SQL_INTERVAL_STRUCT *interval, IntervalField field);

static inline TypeId interval_type(IntervalFields fields)
{
    return fields.first <= INTERVAL_FIELD_MONTH ? TYPE_INTERVAL_YEAR_MONTH : TYPE_INTERVAL_DAY_SECOND;
}
