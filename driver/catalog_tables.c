/* SQLTables and SQLColumns. */
#include "driver/catalog.h"
#include "shared/ascii.h"

static const ListingColumn table_columns[] = {{"TABLE_CAT", 't'},  {"TABLE_SCHEM", 't'}, {"TABLE_NAME", 't'},
                                              {"TABLE_TYPE", 't'}, {"REMARKS", 't'},     {0}};

static const ListingColumn column_columns[] = {{"TABLE_CAT", 't'},
                                               {"TABLE_SCHEM", 't'},
                                               {"TABLE_NAME", 'T'},
                                               {"COLUMN_NAME", 'T'},
                                               {"DATA_TYPE", 'S'},
                                               {"TYPE_NAME", 'T'},
                                               {"COLUMN_SIZE", 'i'},
                                               {"BUFFER_LENGTH", 'i'},
                                               {"DECIMAL_DIGITS", 's'},
                                               {"NUM_PREC_RADIX", 's'},
                                               {"NULLABLE", 'S'},
                                               {"REMARKS", 't'},
                                               {"COLUMN_DEF", 't'},
                                               {"SQL_DATA_TYPE", 'S'},
                                               {"SQL_DATETIME_SUB", 's'},
                                               {"CHAR_OCTET_LENGTH", 'i'},
                                               {"ORDINAL_POSITION", 'I'},
                                               {"IS_NULLABLE", 't'},
                                               {0}};

/* Whether the text is this one character, or empty if `only` is 0. */
static bool is_just(InText text, int only)
{
    if (!text.data)
        return only == 0;
    size_t length = text.length == SQL_NTS ? text_terminated_length(text.data, text.wide) : (size_t)text.length;
    if (only == 0 || length != 1)
        return only == 0 && length == 0;
    return only == (text.wide ? *(const SQLWCHAR *)text.data : *(const SQLCHAR *)text.data);
}

static void list_project(Lookup *lookup)
{
    listing_string(lookup->listing, lookup_string(lookup, 0));
    listing_end_row(lookup->listing);
}

static void list_schema(Lookup *lookup)
{
    listing_text(lookup->listing, NULL);
    list_project(lookup);
}

static SQLRETURN list_table_types(Statement *statement)
{
    static const char *const types[] = {"LOCAL TEMPORARY", "SYSTEM TABLE", "TABLE", "VIEW"};
    Listing *listing = statement_start_over(statement) ? listing_begin(statement, table_columns) : NULL;
    for (size_t i = 0; listing && i < COUNT_OF(types); i++) {
        for (int unused = 0; unused < 3; unused++)
            listing_text(listing, NULL);
        listing_text(listing, types[i]);
        listing_end_row(listing);
    }
    return listing_finish(listing, true);
}

/* The list is like TABLE,VIEW or 'TABLE', 'VIEW'. */
static bool is_listed(String list, String type)
{
    for (size_t start = 0, end = 0; start < list.length; start = ++end) {
        while (end < list.length && list.data[end] != ',')
            end++;
        String item = ascii_trim((String){list.data + start, end - start});
        if (item.length >= 2 && item.data[0] == '\'')
            item = (String){item.data + 1, item.length - 2};
        if (ascii_equal_ignoring_case(item, type) || string_equal(item, STRING("%")))
            return true;
    }
    return ascii_trim(list).length == 0;
}

static void list_table(Lookup *lookup)
{
    if (!is_listed(bytes_view(lookup->argument), lookup_string(lookup, 2)))
        return;
    lookup_list_names(lookup, 0, 4);
    listing_end_row(lookup->listing);
}

SQLRETURN catalog_tables(Statement *statement, TableName name, InText types)
{
    static const LookupQuery projects = {table_columns, "SELECT PROJECT_NAME FROM SYSTEM.PROJECTS", "1", list_project,
                                         KYLIN_PROJECTS};
    static const LookupQuery schemas = {table_columns, "SELECT SCHEMA_NAME FROM SYSTEM.SCHEMAS", "1", list_schema,
                                        KYLIN_SCHEMAS};
    static const LookupQuery tables = {table_columns,
                                       "SELECT SCHEMA_NAME, TABLE_NAME, TABLE_TYPE, REMARKS FROM SYSTEM.TABLES",
                                       "3, 1, 2", list_table, KYLIN_TABLES};
    /* ODBC asks for the three enumerations with % in one argument and empty text in the others. */
    bool enumerates = name.table.data && is_just(name.table, 0);
    if (enumerates && is_just(name.catalog, 0) && is_just(name.schema, 0) && is_just(types, '%'))
        return list_table_types(statement);
    Lookup lookup = lookup_begin(
        statement, name.catalog,
        connection_is_odbc2(statement->connection) && !is_just(name.catalog, '%') ? NAME_ORDINARY : NAME_PATTERN);
    if (enumerates && is_just(name.catalog, '%') && is_just(name.schema, 0))
        return lookup_run(&lookup, &projects);
    if (enumerates && is_just(name.schema, '%'))
        return lookup_run(&lookup, &schemas);

    Bytes wanted = {0};
    lookup.failed = lookup.failed || !text_read(statement, types, &wanted);
    lookup.argument = &wanted;
    lookup_filter(&lookup, "SCHEMA_NAME", name.schema, NAME_PATTERN);
    lookup_filter(&lookup, "TABLE_NAME", name.table, NAME_PATTERN);
    SQLRETURN result = lookup_run(&lookup, &tables);
    bytes_free(&wanted);
    return result;
}

Type catalog_read_type(const Lookup *lookup, size_t first)
{
    TypeId id = TYPE_VARCHAR;
    type_find(lookup_string(lookup, first), &id);
    Type type = type_of(id);
    if (type_table[id].create_parameters)
        type.precision = (uint32_t)lookup_number(lookup, first + 1);
    if (id == TYPE_DECIMAL)
        type.scale = (uint8_t)lookup_number(lookup, first + 2);
    return type;
}

void catalog_list_type(Lookup *lookup, Type type)
{
    const Connection *connection = lookup->statement->connection;
    Listing *listing = lookup->listing;
    Record record = describe_type(type, connection);
    listing_number(listing, code_for_version(record.concise_type, connection_is_odbc2(connection)));
    listing_text(listing, record.type_name);
    listing_number(listing, (int64_t)record.length);
    listing_number(listing, record.octet_length);
    listing_number_if(listing, type_decimal_digits(type) >= 0, record.scale);
}

static void list_column(Lookup *lookup)
{
    enum {
        TYPE = 3,
        NULLABLE = 6,
        REMARKS,
        DEFAULT,
        POSITION
    };
    Listing *listing = lookup->listing;
    Type type = catalog_read_type(lookup, TYPE);
    Record record = describe_type(type, lookup->statement->connection);
    bool nullable = lookup_number(lookup, NULLABLE);
    lookup_list_names(lookup, 0, 3);
    catalog_list_type(lookup, type);
    listing_number_if(listing, type_is_numeric(type), 10);
    listing_number(listing, nullable);
    listing_string(listing, lookup_string(lookup, REMARKS));
    listing_string(listing, lookup_string(lookup, DEFAULT));
    listing_number(listing, record.type);
    listing_number_if(listing, record.datetime_interval_code, record.datetime_interval_code);
    listing_number_if(listing, type_layout(type) == LAYOUT_STRING, record.octet_length);
    listing_number(listing, lookup_number(lookup, POSITION));
    listing_text(listing, nullable ? "YES" : "NO");
    listing_end_row(listing);
}

SQLRETURN catalog_columns(Statement *statement, TableName name, InText column)
{
    static const LookupQuery query = {
        column_columns,
        "SELECT SCHEMA_NAME, TABLE_NAME, COLUMN_NAME, TYPE_NAME, TYPE_PRECISION, TYPE_SCALE, IS_NULLABLE, REMARKS, "
        "COLUMN_DEFAULT, ORDINAL_POSITION FROM SYSTEM.COLUMNS",
        "1, 2, 10", list_column, KYLIN_COLUMNS};
    Lookup lookup = lookup_begin(statement, name.catalog, is_just(name.catalog, '%') ? NAME_PATTERN : NAME_ORDINARY);
    lookup_filter(&lookup, "SCHEMA_NAME", name.schema, NAME_PATTERN);
    lookup_filter(&lookup, "TABLE_NAME", name.table, NAME_PATTERN);
    lookup_filter(&lookup, "COLUMN_NAME", column, NAME_PATTERN);
    return lookup_run(&lookup, &query);
}
