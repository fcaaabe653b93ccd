/* The catalog calls that report keys. A table's only index in ODBC's sense is its primary key. */
#include "driver/catalog.h"

#define KEY_NAME "PRIMARY"
#define KEY_QUERY                                                                                            \
    "SELECT SCHEMA_NAME, TABLE_NAME, COLUMN_NAME, KEY_POSITION, TYPE_NAME, TYPE_PRECISION, TYPE_SCALE FROM " \
    "SYSTEM.COLUMNS",                                                                                        \
        "1, 2, 4"
enum {
    KEY_COLUMN = 2,
    KEY_POSITION,
    KEY_TYPE
};

static Lookup look_up_key(Statement *statement, TableName name)
{
    Lookup lookup = lookup_begin(statement, name.catalog, NAME_ORDINARY);
    lookup_check(&lookup, name.table.data, STATE_NULL_POINTER, "the table's name is a null pointer");
    lookup_filter(&lookup, "SCHEMA_NAME", name.schema, NAME_ORDINARY);
    lookup_filter(&lookup, "TABLE_NAME", name.table, NAME_ORDINARY);
    lookup_require(&lookup, "KEY_POSITION IS NOT NULL");
    return lookup;
}

static void list_primary_key(Lookup *lookup)
{
    lookup_list_names(lookup, 0, 3);
    listing_number(lookup->listing, lookup_number(lookup, KEY_POSITION));
    listing_text(lookup->listing, KEY_NAME);
    listing_end_row(lookup->listing);
}

SQLRETURN catalog_primary_keys(Statement *statement, TableName name)
{
    static const ListingColumn columns[] = {{"TABLE_CAT", 't'},
                                            {"TABLE_SCHEM", 't'},
                                            {"TABLE_NAME", 'T'},
                                            {"COLUMN_NAME", 'T'},
                                            {"KEY_SEQ", 'S'},
                                            {"PK_NAME", 't'},
                                            {0}};
    Lookup lookup = look_up_key(statement, name);
    return lookup_run(&lookup, &(LookupQuery){columns, KEY_QUERY, list_primary_key});
}

static void list_index_column(Lookup *lookup)
{
    Listing *listing = lookup->listing;
    lookup_list_names(lookup, 0, 2);
    listing_number(listing, SQL_FALSE);
    listing_text(listing, NULL);
    listing_text(listing, KEY_NAME);
    listing_number(listing, SQL_INDEX_CLUSTERED);
    listing_number(listing, lookup_number(lookup, KEY_POSITION));
    listing_string(listing, lookup_string(lookup, KEY_COLUMN));
    listing_end_row(listing);
}

SQLRETURN catalog_statistics(Statement *statement, TableName name, SQLUSMALLINT unique, SQLUSMALLINT accuracy)
{
    static const ListingColumn columns[] = {{"TABLE_CAT", 't'},
                                            {"TABLE_SCHEM", 't'},
                                            {"TABLE_NAME", 'T'},
                                            {"NON_UNIQUE", 's'},
                                            {"INDEX_QUALIFIER", 't'},
                                            {"INDEX_NAME", 't'},
                                            {"TYPE", 'S'},
                                            {"ORDINAL_POSITION", 's'},
                                            {"COLUMN_NAME", 't'},
                                            {"ASC_OR_DESC", 't'},
                                            {"CARDINALITY", 'i'},
                                            {"PAGES", 'i'},
                                            {"FILTER_CONDITION", 't'},
                                            {0}};
    Lookup lookup = look_up_key(statement, name);
    lookup_check(&lookup, unique <= SQL_INDEX_ALL, STATE_BAD_UNIQUENESS, "there is no such uniqueness option");
    lookup_check(&lookup, accuracy <= SQL_ENSURE, STATE_BAD_ACCURACY, "there is no such accuracy option");
    return lookup_run(&lookup, &(LookupQuery){columns, KEY_QUERY, list_index_column});
}

static void list_row_identifier(Lookup *lookup)
{
    listing_number(lookup->listing, SQL_SCOPE_SESSION);
    listing_string(lookup->listing, lookup_string(lookup, KEY_COLUMN));
    catalog_list_type(lookup, catalog_read_type(lookup, KEY_TYPE));
    listing_number(lookup->listing, SQL_PC_NOT_PSEUDO);
    listing_end_row(lookup->listing);
}

SQLRETURN catalog_special_columns(Statement *statement, SQLUSMALLINT kind, TableName name, SQLUSMALLINT scope,
                                  SQLUSMALLINT nullable)
{
    static const ListingColumn columns[] = {{"SCOPE", 's'},          {"COLUMN_NAME", 'T'},   {"DATA_TYPE", 'S'},
                                            {"TYPE_NAME", 'T'},      {"COLUMN_SIZE", 'i'},   {"BUFFER_LENGTH", 'i'},
                                            {"DECIMAL_DIGITS", 's'}, {"PSEUDO_COLUMN", 's'}, {0}};
    Lookup lookup = look_up_key(statement, name);
    lookup_check(&lookup, kind == SQL_BEST_ROWID || kind == SQL_ROWVER, STATE_BAD_COLUMN_TYPE,
                 "there is no such kind of column");
    lookup_check(&lookup, scope <= SQL_SCOPE_SESSION, STATE_BAD_SCOPE, "there is no such scope");
    lookup_check(&lookup, nullable <= SQL_NULLABLE, STATE_BAD_NULLABLE, "there is no such nullable option");
    return lookup_run(&lookup, kind == SQL_ROWVER ? &(LookupQuery){columns}
                                                  : &(LookupQuery){columns, KEY_QUERY, list_row_identifier});
}

static void list_foreign_key(Lookup *lookup)
{
    enum {
        PRIMARY_SIDE = 0,
        FOREIGN_SIDE = 3,
        POSITION = 6,
        NAME
    };
    Listing *listing = lookup->listing;
    lookup_list_names(lookup, PRIMARY_SIDE, 3);
    lookup_list_names(lookup, FOREIGN_SIDE, 3);
    listing_number(listing, lookup_number(lookup, POSITION));
    listing_number(listing, SQL_NO_ACTION);
    listing_number(listing, SQL_NO_ACTION);
    listing_string(listing, lookup_string(lookup, NAME));
    listing_text(listing, NULL);
    listing_number(listing, SQL_NOT_DEFERRABLE);
    listing_end_row(listing);
}

SQLRETURN catalog_foreign_keys(Statement *statement, TableName primary, TableName foreign)
{
    static const ListingColumn columns[] = {{"PKTABLE_CAT", 't'},   {"PKTABLE_SCHEM", 't'}, {"PKTABLE_NAME", 'T'},
                                            {"PKCOLUMN_NAME", 'T'}, {"FKTABLE_CAT", 't'},   {"FKTABLE_SCHEM", 't'},
                                            {"FKTABLE_NAME", 'T'},  {"FKCOLUMN_NAME", 'T'}, {"KEY_SEQ", 'S'},
                                            {"UPDATE_RULE", 's'},   {"DELETE_RULE", 's'},   {"FK_NAME", 't'},
                                            {"PK_NAME", 't'},       {"DEFERRABILITY", 's'}, {0}};
    static const char select[] = "SELECT PK_SCHEMA_NAME, PK_TABLE_NAME, PK_COLUMN_NAME, FK_SCHEMA_NAME, FK_TABLE_NAME, "
                                 "FK_COLUMN_NAME, KEY_POSITION, KEY_NAME FROM SYSTEM.FOREIGN_KEYS";
    Lookup lookup = lookup_begin(statement, foreign.catalog.data ? foreign.catalog : primary.catalog, NAME_ORDINARY);
    lookup_check(&lookup, primary.table.data || foreign.table.data, STATE_NULL_POINTER,
                 "both tables' names are null pointers");
    lookup_filter(&lookup, "PK_SCHEMA_NAME", primary.schema, NAME_ORDINARY);
    lookup_filter(&lookup, "PK_TABLE_NAME", primary.table, NAME_ORDINARY);
    lookup_filter(&lookup, "FK_SCHEMA_NAME", foreign.schema, NAME_ORDINARY);
    lookup_filter(&lookup, "FK_TABLE_NAME", foreign.table, NAME_ORDINARY);
    return lookup_run(&lookup,
                      &(LookupQuery){columns, select, foreign.table.data ? "1, 2, 4, 5, 8, 7" : "4, 5, 1, 2, 8, 7",
                                     list_foreign_key});
}
