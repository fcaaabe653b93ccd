/* Trino's pages of rows. They are read in place, since a JSON tree would round a BIGINT. */
#include "source/remote/trino.h"

#include "base/base64.h"
#include "shared/number_text.h"
#include "source/text/json_lines.h"

typedef struct TrinoQuery {
    TrinoLink *link;
    Type *given;                 /* the result's types, as Trino states them */
    const RemoteNumber *numbers; /* what those must be, if it is a numbers_query */
    bool has_types;
    char *next_row; /* within the page's `data`; NULL once that is read */
} TrinoQuery;

static bool refuse_page(Context *cx)
{
    return reject(cx, SQLSTATE_LINK_FAILURE, "its reply is not what Trino's protocol describes");
}

static bool opens_with(String value, char bracket)
{
    return value.length > 0 && value.data[0] == bracket && !field_was_quoted(value);
}

/* Finds the members of an object that have these names. The others are passed over. */
static void read_members(String object, const char *const *names, String *values, size_t count)
{
    String key, value;
    for (size_t i = 0; i < count; i++)
        values[i] = field_absent();
    for (char *at = (char *)object.data; object.length > 0 && json_next_item(&at, &key, &value);)
        for (size_t i = 0; i < count; i++)
            if (string_equal(key, string_of(names[i])))
                values[i] = value;
}

static const char *state_of_error(String name)
{
    static const char *const known[][2] = {
        {"TABLE_NOT_FOUND", SQLSTATE_TABLE_NOT_FOUND},
        {"SCHEMA_NOT_FOUND", SQLSTATE_TABLE_NOT_FOUND},
        {"COLUMN_NOT_FOUND", SQLSTATE_COLUMN_NOT_FOUND},
        {"CATALOG_NOT_FOUND", SQLSTATE_OBJECT_NOT_FOUND},
        {"DIVISION_BY_ZERO", SQLSTATE_DIVISION_BY_ZERO},
        {"NUMERIC_VALUE_OUT_OF_RANGE", SQLSTATE_OUT_OF_RANGE},
        {"INVALID_CAST_ARGUMENT", SQLSTATE_BAD_CAST},
        {"SUBQUERY_MULTIPLE_ROWS", SQLSTATE_CARDINALITY},
        {"CONSTRAINT_VIOLATION", SQLSTATE_CONSTRAINT_VIOLATION},
        {"PERMISSION_DENIED", SQLSTATE_ACCESS_DENIED},
        {"NOT_SUPPORTED", SQLSTATE_NOT_SUPPORTED},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (string_equal(name, string_of(known[i][0])))
            return known[i][1];
    return SQLSTATE_GENERAL;
}

static bool report_error(Context *cx, String error)
{
    String found[2];
    read_members(error, (const char *const[]){"errorName", "message"}, found, COUNT_OF(found));
    return reject(cx, state_of_error(found[0]), "%.*s: %.*s", (int)found[0].length, found[0].data, (int)found[1].length,
                  found[1].data);
}

static bool read_types(Context *cx, RemoteQuery *query, String columns)
{
    TrinoQuery *trino = query->state;
    size_t count = 0;
    String column, type;
    for (char *at = (char *)columns.data; json_next_item(&at, NULL, &column); count++) {
        if (!opens_with(column, '{'))
            return refuse_page(cx);
        read_members(column, (const char *const[]){"type"}, &type, 1);
        const char *spelling = arena_text(cx, type);
        if (!spelling)
            return false;
        if (count >= query->column_count)
            continue;
        trino->given[count] = remote_column_of(SOURCE_DIALECT_TRINO, "", spelling).type;
        if (trino->numbers ? !number_check_type(cx, trino->numbers[count], trino->given[count])
                           : !query_check_type(cx, query, count, trino->given[count]))
            return false;
    }
    trino->has_types = true;
    return query_check_width(cx, query, count);
}

static bool read_page(Context *cx, RemoteQuery *query, const char *sql)
{
    enum {
        ID,
        NEXT,
        ERROR,
        COLUMNS,
        DATA,
        CHANGED,
        MEMBERS
    };
    static const char *const names[MEMBERS] = {"id", "nextUri", "error", "columns", "data", "updateCount"};
    TrinoQuery *trino = query->state;
    char *line = trino_link_request(cx, query, trino->link, sql);
    if (!line)
        return false;
    String found[MEMBERS];
    String page = json_container(line);
    read_members(page.length && page.data[0] == '{' ? page : field_absent(), names, found, MEMBERS);
    if (found[ID].length == 0)
        return refuse_page(cx);
    if (found[NEXT].length)
        ((char *)found[NEXT].data)[found[NEXT].length] = '\0';
    if (!trino_link_follow(cx, trino->link, found[NEXT].length ? found[NEXT].data : NULL))
        return false;
    if (found[ERROR].length)
        return opens_with(found[ERROR], '{') ? report_error(cx, found[ERROR]) : refuse_page(cx);
    if (found[CHANGED].length && parse_integer(found[CHANGED], &query->changed) != PARSE_OK)
        return refuse_page(cx);
    if (query->column_count == 0)
        return true;
    if (!trino->has_types && opens_with(found[COLUMNS], '[') && !read_types(cx, query, found[COLUMNS]))
        return false;
    trino->next_row = found[DATA].length ? (char *)found[DATA].data : NULL;
    return !trino->next_row || (trino->has_types && opens_with(found[DATA], '[')) || refuse_page(cx);
}

static bool post(Context *cx, RemoteQuery *query, const char *sql, const RemoteNumber *numbers)
{
    TrinoQuery *trino = query->state = arena_new(cx, TrinoQuery);
    if (!trino)
        return false;
    *trino = (TrinoQuery){trino_link_new(cx, query->source), arena_array(cx, Type, query->column_count), numbers};
    return !failed(cx) && read_page(cx, query, sql);
}

static bool check_numbers(Context *cx, const Source *source, RemoteStatement statement)
{
    size_t count = statement.numbers.count;
    const Type *types = arena_array(cx, Type, count);
    const char *sql = numbers_query(cx, statement);
    RemoteQuery *query = failed(cx) ? NULL : query_new(cx, source, types, count);
    return query && post(cx, query, sql, statement.numbers.items) && query_next(cx, query, &(Batch){0});
}

static bool start_trino(Context *cx, RemoteQuery *query, RemoteStatement statement)
{
    query->is_sent = (statement.numbers.count == 0 || check_numbers(cx, query->source, statement)) &&
                     post(cx, query, statement.sql, NULL);
    return query->is_sent;
}

static bool store_value(Context *cx, RemoteQuery *query, size_t column, size_t row, String value)
{
    TypeId given = ((TrinoQuery *)query->state)->given[column].id;
    if (value.length == 0 && !field_was_quoted(value))
        value = (String){0};
    else if (given == TYPE_CHAR)
        value = without_padding(value);
    else if (given == TYPE_VARBINARY && !base64_decode_in(cx, &query->scratch, &value))
        return refuse_page(cx);
    return query_store(cx, query, column, row, value);
}

static bool read_row(Context *cx, RemoteQuery *query, String values, size_t row)
{
    size_t column = 0;
    String value;
    for (char *at = (char *)values.data; opens_with(values, '[') && json_next_item(&at, NULL, &value); column++)
        if (column < query->column_count && !store_value(cx, query, column, row, value))
            return false;
    return query_check_width(cx, query, column);
}

/* A batch ends with its page, into which its strings point. */
static bool fill_trino(Context *cx, RemoteQuery *query, size_t *count)
{
    TrinoQuery *trino = query->state;
    while (*count == 0 && (trino->next_row || trino_link_has_next(trino->link))) {
        if (!trino->next_row && !read_page(cx, query, NULL))
            return false;
        for (String values; trino->next_row && *count < VECTOR_CAPACITY;) {
            if (!json_next_item(&trino->next_row, NULL, &values))
                trino->next_row = NULL;
            else if (!read_row(cx, query, values, (*count)++))
                return false;
        }
    }
    return trino->has_types || query->column_count == 0 || refuse_page(cx);
}

static bool describe_trino(Context *cx, const Source *source, const char *schema, RemoteTableList *tables)
{
    const char *literal = remote_enclose(cx, schema, '\'');
    const char *sql =
        literal ? arena_printf(cx,
                               "SELECT table_name, column_name, data_type, 0, 0 FROM information_schema.columns "
                               "WHERE table_schema = %s ORDER BY table_name, ordinal_position",
                               literal)
                : NULL;
    return describe_by_query(cx, source, schema, sql, tables);
}

/* The summary is the row with no column's name. Not every kind of table has statistics. */
bool trino_estimate(Context *cx, const Source *source, ExternalTable *table)
{
    enum {
        ROW_COUNT = 4
    };
    const Type text = type_of(TYPE_VARCHAR), number = type_of(TYPE_DOUBLE);
    const Type types[] = {text, number, number, number, number, text, text};
    Context child;
    context_init_child(&child, cx);
    const char *schema = remote_enclose(&child, table->schema, '"'), *name = remote_enclose(&child, table->name, '"');
    const char *sql = name ? arena_printf(&child, "SHOW STATS FOR %s.%s", schema, name) : NULL;
    RemoteQuery *query = query_start(&child, source, sql, types, COUNT_OF(types));
    Batch batch;
    while (query && query_next(&child, query, &batch) && batch.count > 0) {
        Value rows = vector_get(&batch.columns[ROW_COUNT], batch.count - 1);
        table->estimated_rows = !rows.is_null && rows.real > 0 && rows.real < 0x1p62 ? (uint64_t)rows.real : 0;
    }
    context_free(&child);
    return context_check(cx);
}

static bool probe_trino(Context *cx, Source *source)
{
    source->dialect = SOURCE_DIALECT_TRINO;
    source->name_quote = '"';
    RemoteQuery *query =
        query_start(cx, source, "SELECT count(*) FROM information_schema.schemata", &(Type){TYPE_BIGINT}, 1);
    Batch batch;
    while (query && query_next(cx, query, &batch))
        if (batch.count == 0)
            return true;
    return false;
}

const Connector trino_connector = {start_trino, fill_trino, describe_trino, probe_trino};
