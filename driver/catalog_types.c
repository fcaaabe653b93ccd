/* SQLGetTypeInfo, from the shared type table. */
#include "driver/catalog.h"

static const ListingColumn columns[] = {
    {"TYPE_NAME", 'T'},        {"DATA_TYPE", 'S'},          {"COLUMN_SIZE", 'i'},        {"LITERAL_PREFIX", 't'},
    {"LITERAL_SUFFIX", 't'},   {"CREATE_PARAMS", 't'},      {"NULLABLE", 'S'},           {"CASE_SENSITIVE", 'S'},
    {"SEARCHABLE", 'S'},       {"UNSIGNED_ATTRIBUTE", 's'}, {"FIXED_PREC_SCALE", 'S'},   {"AUTO_UNIQUE_VALUE", 's'},
    {"LOCAL_TYPE_NAME", 't'},  {"MINIMUM_SCALE", 's'},      {"MAXIMUM_SCALE", 's'},      {"SQL_DATA_TYPE", 'S'},
    {"SQL_DATETIME_SUB", 's'}, {"NUM_PREC_RADIX", 'i'},     {"INTERVAL_PRECISION", 's'}, {0}};

/* Codes that no column is described with, but that applications look for. Each has a spelling of its own, because
 * Power Query finds a column's type by name. */
static const struct {
    SQLSMALLINT code;
    TypeId type;
    const char *name;
} synonyms[] = {{SQL_CHAR, TYPE_CHAR, "CHARACTER"},
                {SQL_VARCHAR, TYPE_VARCHAR, "CHARACTER VARYING"},
                {SQL_DECIMAL, TYPE_DECIMAL, "DEC"},
                {SQL_FLOAT, TYPE_DOUBLE, "FLOAT"}};

static void list_type(Listing *listing, const Connection *connection, Type type, SQLSMALLINT code, const char *name)
{
    const TypeInfo *info = &type_table[type.id];
    Record record = describe_type(type, connection);
    bool numeric = type_is_numeric(type), scaled = type_decimal_digits(type) >= 0;
    listing_text(listing, name);
    listing_number(listing, code);
    listing_number(listing, info->size);
    listing_text(listing, info->literal_prefix);
    listing_text(listing, info->literal_suffix);
    listing_text(listing, info->create_parameters);
    listing_number(listing, SQL_NULLABLE);
    listing_number(listing, record.case_sensitive);
    listing_number(listing, record.searchable);
    listing_number_if(listing, numeric, SQL_FALSE);
    listing_number(listing, SQL_FALSE);
    listing_number_if(listing, numeric, SQL_FALSE);
    listing_text(listing, name);
    listing_number_if(listing, scaled, record.scale);
    listing_number_if(listing, scaled, type.id == TYPE_DECIMAL ? DECIMAL_MAX_PRECISION : record.scale);
    listing_number(listing, record.datetime_interval_code ? record.type : code);
    listing_number_if(listing, record.datetime_interval_code, record.datetime_interval_code);
    listing_number_if(listing, numeric, 10);
    listing_number_if(listing, type_is_interval(type), record.datetime_interval_precision);
    listing_end_row(listing);
}

static void list_code(Listing *listing, const Connection *connection, SQLSMALLINT code)
{
    bool odbc2 = connection_is_odbc2(connection);
    for (TypeId id = TYPE_BOOLEAN; id < TYPE_COUNT; id++)
        if (code_for_version(type_table[id].odbc_code, odbc2) == code && !(odbc2 && code_is_interval(code)))
            list_type(listing, connection, type_of(id), code, type_table[id].name);
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (synonyms[i].code == code)
            list_type(listing, connection, type_of(synonyms[i].type), code, synonyms[i].name);
}

SQLRETURN catalog_type_info(Statement *statement, SQLSMALLINT wanted)
{
    const Connection *connection = statement->connection;
    if (wanted != SQL_ALL_TYPES && type_from_odbc(wanted) == TYPE_NULL)
        return fail(statement, STATE_BAD_SQL_TYPE, "there is no SQL type %d", wanted);
    wanted = code_for_version(code_for_odbc3(wanted), connection_is_odbc2(connection));
    Listing *listing = statement_start_over(statement) ? listing_begin(statement, columns) : NULL;
    for (int code = SQL_GUID; listing && code <= SQL_INTERVAL_MINUTE_TO_SECOND; code++)
        if (wanted == SQL_ALL_TYPES || wanted == code)
            list_code(listing, connection, (SQLSMALLINT)code);
    return listing_finish(listing, true);
}
