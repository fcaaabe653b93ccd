/* JDBC's metadata, as queries of the system views in JDBC's layouts. A connection sees one project, so nothing has a
 * catalog. */
#include "http/avatica/call.h"
#include "http/query_body.h"
#include "http/respond.h"
#include "shared/json_text.h"
#include "shared/type_table.h"

#define NO_TEXT "CAST(NULL AS VARCHAR)"
#define NO_NUMBER "CAST(NULL AS INTEGER)"
#define MATCHES " LIKE ? ESCAPE '\\'"
#define TABLE_NAMES NO_TEXT " AS TABLE_CAT, SCHEMA_NAME AS TABLE_SCHEM, TABLE_NAME"
#define TYPED_COLUMNS " FROM SYSTEM.COLUMNS JOIN TYPES ON TYPE_NAME = NAME"
#define COLUMN_SIZE "CASE WHEN PARAMETERS IS NOT NULL AND TYPE_PRECISION > 0 THEN TYPE_PRECISION ELSE WIDTH END"

static const char *quoted(Context *cx, const char *text)
{
    if (!text)
        return NO_TEXT;
    const char *literal = sql_quote_string(cx, string_of(text));
    return literal ? arena_printf(cx, "CAST(%s AS VARCHAR)", literal) : NULL;
}

/* Puts the type table before a query, as TYPES. */
static const char *with_types(Context *cx, const char *query)
{
    const char *rows = "";
    for (TypeId id = TYPE_BOOLEAN; id < TYPE_COUNT; id++) {
        const TypeInfo *info = &type_table[id];
        const char *name = quoted(cx, info->name), *prefix = quoted(cx, info->literal_prefix),
                   *suffix = quoted(cx, info->literal_suffix), *parameters = quoted(cx, info->create_parameters);
        Type type = type_of(id);
        if (failed(cx))
            return NULL;
        rows = arena_printf(cx, "%s%s(%s, %d, %u, %s, %s, %s, %d, %d, NULLIF(%d, -1))", rows, *rows ? ", " : "", name,
                            type_table[type_is_interval(type) ? TYPE_VARCHAR : id].jdbc_code, info->size, prefix,
                            suffix, parameters, type_is_numeric(type), type_is_text(type), type_decimal_digits(type));
    }
    return rows ? arena_printf(cx,
                               "WITH TYPES (NAME, CODE, WIDTH, PREFIX, SUFFIX, PARAMETERS, IS_NUMBER, IS_TEXT, DIGITS) "
                               "AS (VALUES %s) %s",
                               rows, query)
                : NULL;
}

static Avatica__ResultSetResponse *query_on(AvaticaCall *call, AvaticaStatement *statement, const char *sql,
                                            const char *const *arguments, size_t count)
{
    Submission submission;
    if (failed(call->cx) || !submission_begin(call, string_of(sql), &submission))
        return NULL;
    ExprList values = {0};
    for (size_t i = 0; i < count; i++)
        list_push(submission.cx, &values,
                  query_parameter_of_text(submission.cx, TYPE_VARCHAR, string_of(arguments[i]), i + 1));
    submission.request->parameters = (Parameters){values.items, count, 1};
    return submission_answer(call, &submission, statement, 0);
}

/* On a statement of its own, which the client closes. */
static void *query(AvaticaCall *call, const char *sql, const char *const *arguments, size_t count)
{
    AvaticaStatement *statement = avatica_statement_new(call->cx, call->connection);
    if (!statement)
        return NULL;
    Avatica__ResultSetResponse *response = query_on(call, statement, sql, arguments, count);
    if (response)
        response->own_statement = true;
    else
        avatica_statement_close(call->connection, statement->id);
    return response;
}

/* phoenixdb sends no pattern as an empty one. */
static const char *pattern(const char *text)
{
    return *text ? text : "%";
}

void *avatica_catalogs(AvaticaCall *call, const void *message)
{
    (void)message;
    return query(call, "SELECT " NO_TEXT " AS TABLE_CAT LIMIT 0", NULL, 0);
}

void *avatica_schemas(AvaticaCall *call, const void *message)
{
    const Avatica__SchemasRequest *request = message;
    return query(call,
                 "SELECT SCHEMA_NAME AS TABLE_SCHEM, " NO_TEXT " AS TABLE_CATALOG FROM SYSTEM.SCHEMAS "
                 "WHERE SCHEMA_NAME" MATCHES " ORDER BY 1",
                 (const char *[]){pattern(request->schema_pattern)}, 1);
}

void *avatica_table_types(AvaticaCall *call, const void *message)
{
    (void)message;
    return query(call,
                 "SELECT CAST(T AS VARCHAR) AS TABLE_TYPE "
                 "FROM (VALUES 'LOCAL TEMPORARY', 'SYSTEM TABLE', 'TABLE', 'VIEW') AS V (T) ORDER BY 1",
                 NULL, 0);
}

void *avatica_tables(AvaticaCall *call, const void *message)
{
    const Avatica__TablesRequest *request = message;
    Context *cx = call->cx;
    TextList arguments = {0};
    list_push(cx, &arguments, pattern(request->schema_pattern));
    list_push(cx, &arguments, pattern(request->table_name_pattern));
    char *markers = arena_array(cx, char, strlen("?, ") * request->n_type_list + 1), *next = markers;
    for (size_t i = 0; markers && i < request->n_type_list; i++) {
        list_push(cx, &arguments, request->type_list[i]);
        next = stpcpy(next, i ? ", ?" : "?");
    }
    if (failed(cx))
        return NULL;
    const char *sql = arena_printf(
        cx,
        "SELECT " TABLE_NAMES ", TABLE_TYPE, REMARKS, " NO_TEXT " AS TYPE_CAT, " NO_TEXT " AS TYPE_SCHEM, " NO_TEXT
        " AS TYPE_NAME, " NO_TEXT " AS SELF_REFERENCING_COL_NAME, " NO_TEXT " AS REF_GENERATION FROM SYSTEM.TABLES "
        "WHERE SCHEMA_NAME" MATCHES " AND TABLE_NAME" MATCHES " AND TABLE_TYPE IN (%s) ORDER BY 4, 2, 3",
        request->n_type_list ? markers : "TABLE_TYPE");
    return query(call, sql, arguments.items, arguments.count);
}

void *avatica_columns(AvaticaCall *call, const void *message)
{
    static const char sql[] =
        "SELECT " TABLE_NAMES ", COLUMN_NAME, CODE AS DATA_TYPE, TYPE_NAME, " COLUMN_SIZE " AS COLUMN_SIZE, " NO_NUMBER
        " AS BUFFER_LENGTH, CASE WHEN NAME = 'DECIMAL' THEN TYPE_SCALE ELSE DIGITS END AS DECIMAL_DIGITS, "
        "CASE WHEN IS_NUMBER = 1 THEN 10 END AS NUM_PREC_RADIX, CASE WHEN IS_NULLABLE THEN 1 ELSE 0 END AS NULLABLE, "
        "REMARKS, COLUMN_DEFAULT AS COLUMN_DEF, " NO_NUMBER " AS SQL_DATA_TYPE, " NO_NUMBER
        " AS SQL_DATETIME_SUB, " NO_NUMBER " AS CHAR_OCTET_LENGTH, ORDINAL_POSITION, "
        "CAST(CASE WHEN IS_NULLABLE THEN 'YES' ELSE 'NO' END AS VARCHAR) AS IS_NULLABLE, " NO_TEXT
        " AS SCOPE_CATALOG, " NO_TEXT " AS SCOPE_SCHEMA, " NO_TEXT " AS SCOPE_TABLE, " NO_NUMBER
        " AS SOURCE_DATA_TYPE, 'NO' AS IS_AUTOINCREMENT, 'NO' AS IS_GENERATEDCOLUMN" TYPED_COLUMNS
        " WHERE SCHEMA_NAME" MATCHES " AND TABLE_NAME" MATCHES " AND COLUMN_NAME" MATCHES " ORDER BY 2, 3, 17";
    const Avatica__ColumnsRequest *request = message;
    const char *arguments[] = {pattern(request->schema_pattern), pattern(request->table_name_pattern),
                               pattern(request->column_name_pattern)};
    return query(call, with_types(call->cx, sql), arguments, COUNT_OF(arguments));
}

void *avatica_type_info(AvaticaCall *call, const void *message)
{
    static const char sql[] =
        "SELECT NAME AS TYPE_NAME, CODE AS DATA_TYPE, WIDTH AS \"PRECISION\", PREFIX AS LITERAL_PREFIX, "
        "SUFFIX AS LITERAL_SUFFIX, PARAMETERS AS CREATE_PARAMS, 1 AS NULLABLE, IS_TEXT = 1 AS CASE_SENSITIVE, "
        "2 + IS_TEXT AS SEARCHABLE, FALSE AS UNSIGNED_ATTRIBUTE, FALSE AS FIXED_PREC_SCALE, FALSE AS AUTO_INCREMENT, "
        "NAME AS LOCAL_TYPE_NAME, DIGITS AS MINIMUM_SCALE, "
        "CASE WHEN NAME = 'DECIMAL' THEN WIDTH ELSE DIGITS END AS MAXIMUM_SCALE, " NO_NUMBER
        " AS SQL_DATA_TYPE, " NO_NUMBER " AS SQL_DATETIME_SUB, CASE WHEN IS_NUMBER = 1 THEN 10 END AS NUM_PREC_RADIX "
        "FROM TYPES WHERE NAME NOT LIKE 'INTERVAL%' ORDER BY 2";
    (void)message;
    return query(call, with_types(call->cx, sql), NULL, 0);
}

/* Only phoenixdb asks for these. It reads them by position, in Phoenix's layout, where an index is a secondary one. */
bool avatica_open_metadata(AvaticaCall *call, AvaticaStatement *statement, const Avatica__QueryState *state)
{
    static const char keys[] =
        "SELECT " TABLE_NAMES ", COLUMN_NAME, KEY_POSITION, 'PRIMARY', 'A', CODE, TYPE_NAME, " COLUMN_SIZE
        ", CODE, " NO_TEXT TYPED_COLUMNS
        " WHERE KEY_POSITION IS NOT NULL AND ? IN (SCHEMA_NAME, '') AND ? IN (TABLE_NAME, '') ORDER BY 2, 3, 4";
    if (state->operation == AVATICA__QUERY_STATE__OPERATION__GET_INDEX_INFO)
        return query_on(call, statement, "SELECT " NO_TEXT " LIMIT 0", NULL, 0) != NULL;
    if (state->operation != AVATICA__QUERY_STATE__OPERATION__GET_PRIMARY_KEYS || state->n_arguments != 3)
        return reject(call->cx, SQLSTATE_NOT_SUPPORTED, "this metadata operation is not supported");
    const char *arguments[] = {state->arguments[1]->string_value, state->arguments[2]->string_value};
    return query_on(call, statement, with_types(call->cx, keys), arguments, COUNT_OF(arguments)) != NULL;
}

static const struct {
    char *name, *value;
} properties[] = {{"GET_DATABASE_PRODUCT_NAME", PACKAGE_NAME}, {"GET_DATABASE_PRODUCT_VERSION", PACKAGE_VERSION}};

static void *properties_as_json(Context *cx)
{
    Bytes *map = respond_bytes_new(cx);
    if (!map)
        return NULL;
    json_begin(map, NULL, '{');
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        json_put_text(map, properties[i].name, properties[i].value);
    bytes_append_text(map, "}");
    if (map->failed)
        context_record_out_of_memory(cx);
    return message_new(cx, Avatica__DatabasePropertyMap, database_property_map, binary_of_string(bytes_view(map)));
}

void *avatica_database_properties(AvaticaCall *call, const void *message)
{
    typedef Avatica__DatabasePropertyResponse__Entry Entry;
    (void)message;
    Context *cx = call->cx;
    if (call->is_json)
        return properties_as_json(cx);
    Entry **entries = arena_array(cx, Entry *, COUNT_OF(properties));
    for (size_t i = 0; entries && i < COUNT_OF(properties); i++) {
        Avatica__DatabasePropertyResponse__Key *key = message_new(cx, Avatica__DatabasePropertyResponse__Key,
                                                                  database_property_response__key, properties[i].name);
        Avatica__TypedValue *value = message_new(cx, Avatica__TypedValue, typed_value, AVATICA__REP__STRING,
                                                 .string_value = binary_of_string(string_of(properties[i].value)));
        entries[i] = message_new(cx, Entry, database_property_response__entry, key, value);
    }
    return message_new(cx, Avatica__DatabasePropertyResponse, database_property_response, COUNT_OF(properties),
                       entries);
}
