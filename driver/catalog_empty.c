#include "driver/catalog.h"

static const ListingColumn procedures[] = {
    {"PROCEDURE_CAT", 't'},    {"PROCEDURE_SCHEM", 't'},   {"PROCEDURE_NAME", 'T'},
    {"NUM_INPUT_PARAMS", 'i'}, {"NUM_OUTPUT_PARAMS", 'i'}, {"NUM_RESULT_SETS", 'i'},
    {"REMARKS", 't'},          {"PROCEDURE_TYPE", 's'},    {0}};

static const ListingColumn procedure_columns[] = {
    {"PROCEDURE_CAT", 't'},     {"PROCEDURE_SCHEM", 't'},  {"PROCEDURE_NAME", 'T'}, {"COLUMN_NAME", 'T'},
    {"COLUMN_TYPE", 'S'},       {"DATA_TYPE", 'S'},        {"TYPE_NAME", 'T'},      {"COLUMN_SIZE", 'i'},
    {"BUFFER_LENGTH", 'i'},     {"DECIMAL_DIGITS", 's'},   {"NUM_PREC_RADIX", 's'}, {"NULLABLE", 'S'},
    {"REMARKS", 't'},           {"COLUMN_DEF", 't'},       {"SQL_DATA_TYPE", 'S'},  {"SQL_DATETIME_SUB", 's'},
    {"CHAR_OCTET_LENGTH", 'i'}, {"ORDINAL_POSITION", 'I'}, {"IS_NULLABLE", 't'},    {0}};

static const ListingColumn table_privileges[] = {
    {"TABLE_CAT", 't'}, {"TABLE_SCHEM", 't'}, {"TABLE_NAME", 'T'},   {"GRANTOR", 't'},
    {"GRANTEE", 'T'},   {"PRIVILEGE", 'T'},   {"IS_GRANTABLE", 't'}, {0}};

static const ListingColumn column_privileges[] = {{"TABLE_CAT", 't'},   {"TABLE_SCHEM", 't'},  {"TABLE_NAME", 'T'},
                                                  {"COLUMN_NAME", 'T'}, {"GRANTOR", 't'},      {"GRANTEE", 'T'},
                                                  {"PRIVILEGE", 'T'},   {"IS_GRANTABLE", 't'}, {0}};

SQLRETURN catalog_empty(Statement *statement, EmptyCatalog which, TableName name, InText column)
{
    static const ListingColumn *const shapes[] = {[EMPTY_PROCEDURES] = procedures,
                                                  [EMPTY_PROCEDURE_COLUMNS] = procedure_columns,
                                                  [EMPTY_TABLE_PRIVILEGES] = table_privileges,
                                                  [EMPTY_COLUMN_PRIVILEGES] = column_privileges};
    Lookup lookup = lookup_begin(statement, name.catalog, NAME_ORDINARY);
    /* Nothing is asked of the server, but bad arguments are still errors. */
    lookup_filter(&lookup, "SCHEMA_NAME", name.schema, NAME_PATTERN);
    lookup_filter(&lookup, "TABLE_NAME", name.table, NAME_PATTERN);
    lookup_filter(&lookup, "COLUMN_NAME", column, NAME_PATTERN);
    return lookup_run(&lookup, &(LookupQuery){shapes[which]});
}
