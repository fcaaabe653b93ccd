/* Logins, projects and tables. */
#include "http/kylin/call.h"
#include "http/kylin/routes.h"
#include "service/access/caller.h"

static void put_user(KylinCall *call, const Caller *caller)
{
    Bytes *out = call->out;
    json_begin(out, call->dialect == KYLIN_V1 ? "userDetails" : NULL, '{');
    json_put_text(out, "username", caller->user->name);
    json_put_raw(out, "authorities",
                 caller_has(caller, RIGHT_SERVER) ? "[{\"authority\":\"ROLE_ADMIN\"},{\"authority\":\"ALL_USERS\"}]"
                                                  : "[{\"authority\":\"ALL_USERS\"}]");
    bytes_append_text(out, ",\"enabled\":true,\"disabled\":false,\"locked\":false}");
}

bool kylin_authentication(Exchange *exchange)
{
    KylinCall call;
    Caller caller;
    const Snapshot *snapshot = database_snapshot(&exchange->cx, exchange->service->database);
    if (!snapshot || !caller_load(&exchange->cx, snapshot, exchange->identity.user, 0, &caller) ||
        !call_begin(exchange, &call))
        return false;
    bytes_append_text(call.out, call.dialect == KYLIN_V1 ? "{" : "");
    put_user(&call, &caller);
    bytes_append_text(call.out, call.dialect == KYLIN_V1 ? "}" : "");
    return call_finish(&call);
}

static void put_names(KylinCall *call, const char *member, const char *sql)
{
    Answer names = call_run(call, sql, NULL, 0);
    json_begin(call->out, member, '[');
    for (size_t i = 0; i < names.count; i++)
        json_put_text(call->out, NULL, names.items[i][0].text);
    bytes_append_text(call->out, "]");
}

static void put_project(KylinCall *call, const char *name)
{
    call->project = name;
    json_begin(call->out, NULL, '{');
    json_put_text(call->out, "name", name);
    json_put_text(call->out, "uuid", name);
    json_put_text(call->out, "description", "");
    put_names(
        call, "tables",
        "SELECT schema_name || '.' || table_name FROM system.tables WHERE table_type IN ('TABLE', 'VIEW') ORDER BY 1");
    put_names(call, "models", "SELECT model_name FROM system.models ORDER BY 1");
    bytes_append_text(call->out, ",\"status\":\"ENABLED\"}");
}

bool kylin_list_projects(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    ObjectList projects = call_projects(&call, RIGHT_READ);
    call_begin_list(&call, "projects");
    for (size_t i = 0; i < projects.count; i++)
        if (call_lists_item(&call))
            put_project(&call, projects.items[i]->name);
    call_end_list(&call, "projects");
    return call_finish(&call);
}

bool kylin_create_project(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    const char *nested = json_text(call.cx, call.body, "projectDescData");
    const char *name = json_text(call.cx, nested ? json_body_read(call.cx, string_of(nested)) : call.body, "name");
    if (!name || !*name)
        return reject(call.cx, SQLSTATE_BAD_ARGUMENT, "the project needs a name");
    call.project = NULL;
    call_run(&call, call_sql_naming(&call, "CREATE PROJECT", name, ""), NULL, 0);
    put_project(&call, name);
    return call_finish(&call);
}

bool kylin_drop_project(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    call_run(&call, call_sql_naming(&call, "DROP PROJECT", exchange->steps[0], ""), NULL, 0);
    bytes_append_text(call.out, "{}");
    return call_finish(&call);
}

enum {
    SCHEMA,
    TABLE,
    COLUMN,
    ORDINAL,
    TYPE,
    PRECISION,
    SCALE,
    NULLABLE,
    DEFAULT_TEXT
};

static Answer read_columns(KylinCall *call)
{
    if (!call->project)
        context_record_error(call->cx, (Span){0}, SQLSTATE_BAD_ARGUMENT, "the request names no project");
    return call_run(
        call,
        "SELECT schema_name, table_name, column_name, ordinal_position, type_name, type_precision, type_scale, "
        "is_nullable, column_default FROM system.columns WHERE schema_name NOT IN ('SYSTEM', 'INFORMATION_SCHEMA') "
        "ORDER BY 1, 2, 4",
        NULL, 0);
}

/* The rows from `first` on that are of one table. */
static size_t table_width(Answer columns, size_t first)
{
    const Field *table = columns.items[first];
    size_t end = first;
    while (end < columns.count && strcmp(columns.items[end][TABLE].text, table[TABLE].text) == 0 &&
           strcmp(columns.items[end][SCHEMA].text, table[SCHEMA].text) == 0)
        end++;
    return end - first;
}

static Type type_in(const Field *column)
{
    TypeId id = TYPE_NULL;
    type_find(string_of(column[TYPE].text), &id);
    return kylin_type((Type){(uint8_t)id, (uint8_t)column[SCALE].number, column[NULLABLE].number,
                             (uint32_t)column[PRECISION].number});
}

static void begin_in_table(Bytes *out, const Field *column)
{
    json_begin(out, NULL, '{');
    json_put_text(out, "table_CAT", "defaultCatalog");
    json_put_text(out, "table_SCHEM", column[SCHEMA].text);
    json_put_text(out, "table_NAME", column[TABLE].text);
    json_put_text(out, "remarks", NULL);
}

/* The JDBC drivers of Kylin 3 and 4 fail on any other key. */
static void put_jdbc_column(Bytes *out, const Field *column)
{
    Type type = type_in(column);
    uint32_t size = type_column_size(type, KYLIN_UNBOUNDED_LENGTH);
    begin_in_table(out, column);
    json_put_text(out, "column_NAME", column[COLUMN].text);
    json_put_text(out, "type_NAME", TYPE_TEXT(type));
    json_put_integer(out, "data_TYPE", type_table[type.id].jdbc_code);
    json_put_integer(out, "column_SIZE", size);
    json_put_integer(out, "char_OCTET_LENGTH", type_is_text(type) ? (int64_t)size : -1);
    json_put_integer(out, "decimal_DIGITS", MAX(type_decimal_digits(type), 0));
    json_put_integer(out, "nullable", type.nullable);
    json_put_text(out, "is_NULLABLE", type.nullable ? "YES" : "NO");
    json_put_text(out, "column_DEF", column[DEFAULT_TEXT].text);
    json_put_integer(out, "ordinal_POSITION", column[ORDINAL].number);
    bytes_append_text(out, ",\"buffer_LENGTH\":-1,\"num_PREC_RADIX\":10,\"sql_DATA_TYPE\":-1,\"sql_DATETIME_SUB\":-1,"
                           "\"source_DATA_TYPE\":-1,\"is_AUTOINCREMENT\":\"\",\"scope_CATLOG\":null,"
                           "\"scope_SCHEMA\":null,\"scope_TABLE\":null}");
}

bool kylin_tables_and_columns(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    Answer columns = read_columns(&call);
    json_begin(call.out, NULL, '[');
    for (size_t first = 0, width; first < columns.count; first += width) {
        width = table_width(columns, first);
        begin_in_table(call.out, columns.items[first]);
        bytes_append_text(call.out,
                          ",\"table_TYPE\":\"TABLE\",\"type_CAT\":null,\"type_SCHEM\":null,\"type_NAME\":null,"
                          "\"self_REFERENCING_COL_NAME\":null,\"ref_GENERATION\":null,\"columns\":[");
        for (size_t i = first; i < first + width; i++)
            put_jdbc_column(call.out, columns.items[i]);
        bytes_append_text(call.out, "]}");
    }
    bytes_append_text(call.out, "]");
    return call_finish(&call);
}

static void put_source_table(Bytes *out, const Field *const *columns, size_t count)
{
    json_begin(out, NULL, '{');
    json_put_text(out, "database", columns[0][SCHEMA].text);
    json_put_text(out, "name", columns[0][TABLE].text);
    json_begin(out, "columns", '[');
    for (size_t i = 0; i < count; i++) {
        json_begin(out, NULL, '{');
        json_put_text(out, "id", columns[i][ORDINAL].text);
        json_put_text(out, "name", columns[i][COLUMN].text);
        json_put_text(out, "datatype", TYPE_TEXT(type_in(columns[i])));
        bytes_append_text(out, ",\"comment\":null}");
    }
    bytes_append_text(out, "]}");
}

bool kylin_list_tables(Exchange *exchange)
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    Answer columns = read_columns(&call);
    call_begin_list(&call, NULL);
    for (size_t first = 0, width; first < columns.count; first += width) {
        width = table_width(columns, first);
        if (call_lists_item(&call))
            put_source_table(call.out, columns.items + first, width);
    }
    call_end_list(&call, NULL);
    return call_finish(&call);
}
