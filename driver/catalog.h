/* catalog.h: ODBC's catalog calls. */
#pragma once
#include "driver/lookup.h"

typedef struct TableName {
    InText catalog, schema, table;
} TableName;

/* catalog_tables.c */
SQLRETURN catalog_tables(Statement *statement, TableName name, InText types);
SQLRETURN catalog_columns(Statement *statement, TableName name, InText column);
/* The type that a row gives as TYPE_NAME, TYPE_PRECISION and TYPE_SCALE, from column `first` on. */
Type catalog_read_type(const Lookup *lookup, size_t first);
/* Adds DATA_TYPE, TYPE_NAME, COLUMN_SIZE, BUFFER_LENGTH and DECIMAL_DIGITS. */
void catalog_list_type(Lookup *lookup, Type type);

/* catalog_keys.c */
SQLRETURN catalog_primary_keys(Statement *statement, TableName name);
SQLRETURN catalog_foreign_keys(Statement *statement, TableName primary, TableName foreign);
SQLRETURN catalog_statistics(Statement *statement, TableName name, SQLUSMALLINT unique, SQLUSMALLINT accuracy);
SQLRETURN catalog_special_columns(Statement *statement, SQLUSMALLINT kind, TableName name, SQLUSMALLINT scope,
                                  SQLUSMALLINT nullable);

/* catalog_types.c */
SQLRETURN catalog_type_info(Statement *statement, SQLSMALLINT wanted);

/* catalog_empty.c: there are no procedures, and privileges are granted on projects. */
typedef enum EmptyCatalog {
    EMPTY_PROCEDURES,
    EMPTY_PROCEDURE_COLUMNS,
    EMPTY_TABLE_PRIVILEGES,
    EMPTY_COLUMN_PRIVILEGES
} EmptyCatalog;
SQLRETURN catalog_empty(Statement *statement, EmptyCatalog which, TableName name, InText column);
