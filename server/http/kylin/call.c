#include "http/kylin/call.h"

#include "base/clock.h"
#include "service/access/caller.h"
#include "shared/number_text.h"

enum {
    DEFAULT_PAGE_SIZE = 10
};

const char *call_argument(const KylinCall *call, const char *name)
{
    const char *value = exchange_argument(call->exchange, name);
    return value && *value ? value : NULL;
}

bool call_begin(Exchange *exchange, KylinCall *call)
{
    Context *cx = &exchange->cx;
    *call = (KylinCall){exchange, cx, kylin_dialect(exchange), .out = respond_bytes_new(cx)};
    if (exchange->route->body == BODY_IN_MEMORY)
        call->body = json_body_read(cx, (String){exchange->body.data, exchange->body.length});
    const char *names[] = {call_argument(call, "project"), call_argument(call, "projectName"),
                           json_text(cx, call->body, "project")};
    for (size_t i = 0; i < COUNT_OF(names) && !call->project; i++)
        call->project = names[i];
    if (failed(cx))
        return false;
    bytes_append_text(call->out, call->dialect == KYLIN_V1 ? "" : KYLIN_ENVELOPE);
    return true;
}

static bool produce_nothing(Stream *stream)
{
    (void)stream;
    return false;
}

bool call_finish(KylinCall *call)
{
    Stream *stream = arena_new(call->cx, Stream);
    if (failed(call->cx))
        return false;
    bytes_append_text(call->out, call->dialect == KYLIN_V1 ? "" : "}");
    *stream = (Stream){JSON_MEDIA_TYPE, call->out, produce_nothing, .may_compress = true};
    return respond_stream(call->exchange, stream);
}

ObjectList call_projects(KylinCall *call, Right right)
{
    Context *cx = call->cx;
    ObjectId user = call->exchange->identity.user;
    ObjectList projects = {0};
    const Snapshot *snapshot = database_snapshot(cx, call->exchange->service->database);
    if (!snapshot || !call->project)
        return snapshot && user_projects(cx, snapshot, user, right, &projects) ? projects : (ObjectList){0};
    const Object *project = snapshot_find(snapshot, OBJECT_PROJECT, 0, call->project);
    Caller caller;
    if (!project)
        context_record_error(cx, (Span){0}, SQLSTATE_PROJECT_NOT_FOUND, "project \"%s\" not found", call->project);
    else if (caller_load(cx, snapshot, user, project->id, &caller) && caller_require(cx, &caller, right))
        list_push(cx, &projects, project);
    return projects;
}

static uint64_t count_argument(KylinCall *call, const char *name, uint64_t otherwise)
{
    const char *text = call_argument(call, name);
    int64_t count;
    if (text && parse_integer(string_of(text), &count) == PARSE_OK && count >= 0 && count <= INT32_MAX)
        return (uint64_t)count;
    if (text)
        context_record_error(call->cx, (Span){0}, SQLSTATE_BAD_ARGUMENT, "%s must be a whole number", name);
    return otherwise;
}

static bool has_page_object(const KylinCall *call, const char *name)
{
    return call->dialect == KYLIN_V4 || (call->dialect == KYLIN_V2 && name);
}

void call_begin_list(KylinCall *call, const char *name)
{
    bool is_v4 = call->dialect == KYLIN_V4;
    if (!has_page_object(call, name)) {
        call->page_size = count_argument(call, "limit", INT32_MAX);
        call->first_item = count_argument(call, "offset", 0);
        json_begin(call->out, NULL, '[');
        return;
    }
    call->page_size = count_argument(call, is_v4 ? "page_size" : "pageSize", DEFAULT_PAGE_SIZE);
    call->first_item = call->page_size * count_argument(call, is_v4 ? "page_offset" : "pageOffset", 0);
    json_begin(call->out, NULL, '{');
    json_begin(call->out, is_v4 ? "value" : name, '[');
}

bool call_lists_item(KylinCall *call)
{
    uint64_t item = call->item_count++;
    return item >= call->first_item && item - call->first_item < call->page_size;
}

void call_end_list(KylinCall *call, const char *name)
{
    bytes_append_text(call->out, "]");
    if (!has_page_object(call, name))
        return;
    json_put_integer(call->out, "offset", (int64_t)(call->first_item / MAX(call->page_size, 1U)));
    json_put_integer(call->out, "limit", (int64_t)call->page_size);
    json_put_integer(call->out, call->dialect == KYLIN_V4 ? "total_size" : "size", (int64_t)call->item_count);
    bytes_append_text(call->out, "}");
}

static Field field_of(Context *cx, Type type, Value value)
{
    if (value.is_null)
        return (Field){0};
    if (type_is_text(type))
        return (Field){arena_text(cx, value.string)};
    char text[NUMBER_TEXT_SIZE];
    int64_t number = type.id == TYPE_TIMESTAMP ? value.integer / MICROS_PER_MILLI : value.integer;
    if (type_is_floating(type))
        number = (int64_t)value.real;
    return (Field){arena_text(cx, (String){text, format_integer(number, text)}), number};
}

static void keep_rows(Context *cx, const Result *result, const Batch *batch, Answer *answer)
{
    for (size_t row = 0; row < batch->count && !failed(cx); row++) {
        Field *fields = arena_array(cx, Field, result->column_count);
        for (size_t i = 0; fields && i < result->column_count; i++)
            fields[i] = field_of(cx, result->columns[i].type, vector_get(&batch->columns[i], row));
        list_push(cx, answer, fields);
    }
}

Answer call_run(KylinCall *call, const char *sql, const char *const *parameters, size_t count)
{
    Context *cx = call->cx;
    Exchange *exchange = call->exchange;
    ExprList values = {0};
    for (size_t i = 0; i < count; i++) {
        const char *text = parameters[i] ? arena_text(cx, string_of(parameters[i])) : NULL;
        list_push(cx, &values, text ? expr_text(cx, string_of(text)) : expr_null(cx, type_of(TYPE_VARCHAR)));
    }
    Reply *reply = failed(cx) ? NULL : reply_new(exchange->service, exchange->identity);
    Answer answer = {0};
    if (!reply) {
        context_record_out_of_memory(cx);
        return answer;
    }
    Request request = {string_of(sql), call->project, .parameters = {values.items, count, 1}};
    exchange_describe_client(exchange, &request);
    exchange->query_id = reply_query_id(reply);
    reply_start(reply, &request);
    for (const Result *result; (result = reply_next_result(reply));)
        for (Batch batch; reply_next_batch(reply, &batch);)
            keep_rows(cx, result, &batch, &answer);
    const Error *error = reply_finish(reply).error;
    if (error)
        context_record_error(cx, (Span){0}, error->sqlstate, "%s", error->message);
    reply_free(reply);
    return failed(cx) ? (Answer){0} : answer;
}

const char *call_sql_naming(KylinCall *call, const char *before, const char *name, const char *after)
{
    const char *quoted = name ? sql_quote_name(call->cx, name) : NULL;
    return quoted ? arena_printf(call->cx, "%s %s %s", before, quoted, after) : NULL;
}

const char *call_find_model(KylinCall *call, const char *name)
{
    static const char sql[] =
        "SELECT model_name FROM system.models WHERE UPPER(model_name) = UPPER(?) ORDER BY model_name <> ?";
    ObjectList projects = call_projects(call, RIGHT_READ);
    const char *found = NULL, *project = NULL;
    for (size_t i = 0; i < projects.count; i++) {
        call->project = projects.items[i]->name;
        Answer models = call_query(call, sql, name, name);
        if (models.count && found)
            return fail(call->cx, SQLSTATE_BAD_ARGUMENT, "several projects have a model \"%s\": add ?project=NAME",
                        name);
        if (models.count) {
            found = models.items[0][0].text;
            project = call->project;
        }
    }
    call->project = project;
    return found ? found : fail(call->cx, SQLSTATE_OBJECT_NOT_FOUND, "model \"%s\" not found", name);
}
