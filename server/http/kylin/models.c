/* Models and cubes as Kylin describes them. Dimensions and join conditions that are not bare columns have no place in
 * its descriptions, and are left out. */
#include "http/kylin/call.h"
#include "http/kylin/routes.h"
#include "shared/ascii.h"

/* Kylin knows the fact table by its name, and takes no alias for it. */
typedef struct Described {
    KylinCall *call;
    const char *model;
    Answer joins, fields;
} Described;

enum {
    JOIN_ALIAS,
    JOIN_TABLE,
    JOIN_FULL_NAME,
    JOIN_TYPE,
    JOIN_KEY,
    JOIN_OTHER_ALIAS,
    JOIN_OTHER_KEY
};

enum {
    FIELD_FUNCTION,
    FIELD_NAME,
    FIELD_ALIAS,
    FIELD_COLUMN,
    FIELD_EXPRESSION,
    FIELD_ORDINAL
};

static bool describe(KylinCall *call, const char *model, Described *described)
{
    *described = (Described){call, model};
    described->joins = call_query(call,
                                  "SELECT table_alias, table_name, schema_name || '.' || table_name, join_type, "
                                  "key_column, other_alias, other_column "
                                  "FROM system.model_joins WHERE model_name = ? ORDER BY ordinal_position, key_column",
                                  model);
    described->fields = call_query(
        call,
        "SELECT function_name || CASE WHEN is_distinct THEN '_DISTINCT' ELSE '' END, "
        "COALESCE(field_name, function_name || '_' || CAST(ordinal_position AS VARCHAR), column_name), table_alias, "
        "column_name, expression, ordinal_position "
        "FROM system.model_fields WHERE model_name = ? AND filter_condition IS NULL ORDER BY ordinal_position",
        model);
    return described->joins.count > 0 || reject(call->cx, SQLSTATE_OBJECT_NOT_FOUND, "model \"%s\" not found", model);
}

static const char *kylin_alias(const Described *described, const char *alias)
{
    const Field *fact = described->joins.items[0];
    return strcmp(alias, fact[JOIN_ALIAS].text) == 0 ? fact[JOIN_TABLE].text : alias;
}

static const char *qualified(const Described *described, const char *alias, const char *column)
{
    return arena_printf(described->call->cx, "%s.%s", kylin_alias(described, alias), column);
}

static void put_keys(const Described *described, const char *member, const char *alias, size_t alias_at, size_t key_at)
{
    Bytes *out = described->call->out;
    json_begin(out, member, '[');
    for (size_t i = 1; i < described->joins.count; i++) {
        const Field *join = described->joins.items[i];
        if (strcmp(join[JOIN_ALIAS].text, alias) == 0 && join[JOIN_KEY].text && join[JOIN_OTHER_KEY].text)
            json_put_text(out, NULL, qualified(described, join[alias_at].text, join[key_at].text));
    }
    bytes_append_text(out, "]");
}

static void put_lookups(const Described *described)
{
    Bytes *out = described->call->out;
    json_put_text(out, "fact_table", described->joins.items[0][JOIN_FULL_NAME].text);
    json_begin(out, "lookups", '[');
    for (size_t i = 1; i < described->joins.count; i++) {
        const Field *join = described->joins.items[i];
        if (strcmp(join[JOIN_ALIAS].text, described->joins.items[i - 1][JOIN_ALIAS].text) == 0)
            continue;
        json_begin(out, NULL, '{');
        json_put_text(out, "table", join[JOIN_FULL_NAME].text);
        json_put_text(out, "alias", join[JOIN_ALIAS].text);
        json_put_text(out, "kind", "LOOKUP");
        json_begin(out, "join", '{');
        json_put_text(out, "type", join[JOIN_TYPE].text);
        put_keys(described, "primary_key", join[JOIN_ALIAS].text, JOIN_ALIAS, JOIN_KEY);
        put_keys(described, "foreign_key", join[JOIN_ALIAS].text, JOIN_OTHER_ALIAS, JOIN_OTHER_KEY);
        bytes_append_text(out, "}}");
    }
    bytes_append_text(out, "]");
}

static void put_dimension(const Described *described, const Field *field, bool of_cube)
{
    Bytes *out = described->call->out;
    if (of_cube) {
        json_put_text(out, "table", kylin_alias(described, field[FIELD_ALIAS].text));
        json_put_text(out, "column", field[FIELD_COLUMN].text);
        json_put_text(out, "derived", NULL);
    } else {
        json_put_text(out, "column", qualified(described, field[FIELD_ALIAS].text, field[FIELD_COLUMN].text));
        json_put_text(out, "status", "DIMENSION");
    }
}

static void put_measure(const Described *described, const Field *field, bool of_cube)
{
    Bytes *out = described->call->out;
    const char *column = field[FIELD_COLUMN].text, *expression = field[FIELD_EXPRESSION].text;
    if (of_cube)
        json_begin(out, "function", '{');
    json_put_text(out, "expression", field[FIELD_FUNCTION].text);
    json_put_raw(out, of_cube ? "parameter" : "parameter_value", of_cube ? "{" : "[{");
    json_put_text(out, "type", column ? "column" : "constant");
    if (column)
        expression = qualified(described, field[FIELD_ALIAS].text, column);
    json_put_text(out, "value", expression ? expression : "1");
    bytes_append_text(out, of_cube ? "}}" : "}]");
}

static void put_fields(const Described *described, const char *member, bool are_measures, bool of_cube)
{
    Bytes *out = described->call->out;
    json_begin(out, member, '[');
    for (size_t i = 0; i < described->fields.count; i++) {
        const Field *field = described->fields.items[i];
        bool is_measure = field[FIELD_FUNCTION].text != NULL;
        if (is_measure != are_measures || (!field[FIELD_COLUMN].text && field[FIELD_EXPRESSION].text))
            continue;
        json_begin(out, NULL, '{');
        json_put_integer(out, "id", field[FIELD_ORDINAL].number);
        json_put_text(out, "name", field[FIELD_NAME].text);
        (is_measure ? put_measure : put_dimension)(described, field, of_cube);
        bytes_append_text(out, "}");
    }
    bytes_append_text(out, "]");
}

static void begin_named(KylinCall *call, const char *member, const char *model)
{
    json_begin(call->out, member, '{');
    json_put_text(call->out, "uuid", model);
    json_put_text(call->out, "name", model);
    json_put_text(call->out, "project", call->project);
}

static void put_model(KylinCall *call, const char *model)
{
    Described described;
    if (!describe(call, model, &described))
        return;
    begin_named(call, NULL, model);
    json_put_text(call->out, "alias", model);
    put_lookups(&described);
    put_fields(&described, "simplified_dimensions", false, false);
    put_fields(&described, "simplified_measures", true, false);
    bytes_append_text(call->out, "}");
}

static void put_cube(KylinCall *call, const char *model)
{
    Answer sizes = call_query(call, "SELECT segment_count, bytes FROM system.models WHERE model_name = ?", model);
    begin_named(call, NULL, model);
    json_put_text(call->out, "descriptor", model);
    json_put_text(call->out, "model", model);
    json_put_text(call->out, "status", sizes.count && sizes.items[0][0].number ? "READY" : "DISABLED");
    json_put_integer(call->out, "size_kb", sizes.count ? sizes.items[0][1].number >> 10 : 0);
    json_begin(call->out, "segments", '[');
    put_segments(call, model, false);
    bytes_append_text(call->out, "]}");
}

static bool list(Exchange *exchange, const char *name, const char *filter, void (*put)(KylinCall *, const char *))
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    const char *wanted = call_argument(&call, filter), *exact = call_argument(&call, "exact");
    const char *sql =
        wanted && exact && ascii_upper(*exact) == 'F'
            ? "SELECT model_name FROM system.models WHERE POSITION(UPPER(?) IN UPPER(model_name)) > 0 ORDER BY 1"
            : "SELECT model_name FROM system.models WHERE (UPPER(?) = UPPER(model_name)) IS NOT FALSE ORDER BY 1";
    ObjectList projects = call_projects(&call, RIGHT_READ);
    call_begin_list(&call, name);
    for (size_t i = 0; i < projects.count; i++) {
        call.project = projects.items[i]->name;
        Answer models = call_query(&call, sql, wanted);
        for (size_t place = 0; place < models.count; place++)
            if (call_lists_item(&call))
                put(&call, models.items[place][0].text);
    }
    call_end_list(&call, name);
    return call_finish(&call);
}

bool kylin_list_models(Exchange *exchange)
{
    return list(exchange, "models", kylin_dialect(exchange) == KYLIN_V4 ? "model_name" : "modelName", put_model);
}

bool kylin_list_cubes(Exchange *exchange)
{
    return list(exchange, "cubes", "cubeName", put_cube);
}

/* The path names the model, and perhaps its project before it. */
static bool answer_of_one(Exchange *exchange, void (*put)(KylinCall *, const char *))
{
    KylinCall call;
    if (!call_begin(exchange, &call))
        return false;
    if (exchange->steps[1])
        call.project = exchange->steps[0];
    const char *model = call_find_model(&call, exchange->steps[exchange->steps[1] != NULL]);
    if (model)
        put(&call, model);
    return call_finish(&call);
}

static void put_cube_description(KylinCall *call, const char *model)
{
    Described described;
    if (!describe(call, model, &described))
        return;
    bool is_wrapped = call->dialect == KYLIN_V2;
    bytes_append_text(call->out, is_wrapped ? "{" : "");
    begin_named(call, is_wrapped ? "cube" : NULL, model);
    json_put_text(call->out, "model_name", model);
    put_fields(&described, "dimensions", false, true);
    put_fields(&described, "measures", true, true);
    bytes_append_text(call->out, is_wrapped ? "}}" : "}");
}

static void put_indexes(KylinCall *call, const char *model)
{
    Answer indexes = call_query(call,
                                "SELECT index_name, index_type, state IN ('BUILT', 'PARTLY BUILT'), row_count, bytes "
                                "FROM system.indexes WHERE model_name = ? ORDER BY 1",
                                model);
    call_begin_list(call, "indexes");
    for (size_t i = 0; i < indexes.count; i++) {
        const Field *index = indexes.items[i];
        if (!call_lists_item(call))
            continue;
        json_begin(call->out, NULL, '{');
        json_put_text(call->out, "name", index[0].text);
        json_put_text(call->out, "source",
                      strcmp(index[1].text, "TABLE") == 0 ? "CUSTOM_TABLE_INDEX" : "CUSTOM_AGG_INDEX");
        json_put_text(call->out, "status", index[2].number ? "ONLINE" : "NO_BUILD");
        json_put_integer(call->out, "row_count", index[3].number);
        json_put_integer(call->out, "data_size", index[4].number);
        bytes_append_text(call->out, "}");
    }
    call_end_list(call, "indexes");
}

static void put_segment_page(KylinCall *call, const char *model)
{
    call_begin_list(call, "segments");
    put_segments(call, model, true);
    call_end_list(call, "segments");
}

static void drop(KylinCall *call, const char *model)
{
    call_run(call, call_sql_naming(call, "DROP MODEL", model, ""), NULL, 0);
    bytes_append_text(call->out, "{}");
}

static void purge(KylinCall *call, const char *model)
{
    call_run(call, call_sql_naming(call, "DROP SEGMENTS ON", model, ""), NULL, 0);
    put_cube(call, model);
}

bool kylin_describe_model(Exchange *exchange)
{
    return answer_of_one(exchange, put_model);
}

bool kylin_get_cube(Exchange *exchange)
{
    return answer_of_one(exchange, put_cube);
}

bool kylin_describe_cube(Exchange *exchange)
{
    return answer_of_one(exchange, put_cube_description);
}

bool kylin_list_indexes(Exchange *exchange)
{
    return answer_of_one(exchange, put_indexes);
}

bool kylin_list_segments(Exchange *exchange)
{
    return answer_of_one(exchange, put_segment_page);
}

bool kylin_drop_cube(Exchange *exchange)
{
    return answer_of_one(exchange, drop);
}

bool kylin_purge_cube(Exchange *exchange)
{
    return answer_of_one(exchange, purge);
}
