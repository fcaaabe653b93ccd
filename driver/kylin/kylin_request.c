#include "driver/kylin/kylin.h"
#include "driver/sql_text.h"
#include "shared/json_text.h"

/* Kylin 5 answers in its envelope, and older versions without one. */
#define ACCEPTED "application/vnd.apache.kylin-v4-public+json, text/plain, */*"

static const char *const java_classes[TYPE_COUNT] = {
    [TYPE_BOOLEAN] = "java.lang.Boolean",   [TYPE_TINYINT] = "java.lang.Byte",  [TYPE_SMALLINT] = "java.lang.Short",
    [TYPE_INTEGER] = "java.lang.Integer",   [TYPE_BIGINT] = "java.lang.Long",   [TYPE_DECIMAL] = "java.math.BigDecimal",
    [TYPE_REAL] = "java.lang.Float",        [TYPE_DOUBLE] = "java.lang.Double", [TYPE_CHAR] = "java.lang.String",
    [TYPE_VARCHAR] = "java.lang.String",    [TYPE_DATE] = "java.sql.Date",      [TYPE_TIME] = "java.sql.Time",
    [TYPE_TIMESTAMP] = "java.sql.Timestamp"};

/* Kylin would bind a NULL number as 0, so a NULL goes into the text instead. */
static void put_sql(const QueryRequest *request, Bytes *out)
{
    Bytes sql = {0};
    String rest = request->sql;
    for (size_t i = 0, marker; i < request->parameter_count && (marker = sql_find_marker(rest)) < rest.length; i++) {
        bytes_append(&sql, rest.data, marker);
        bytes_append_text(&sql, request->parameter_values[i].data ? "?" : " NULL ");
        rest = (String){rest.data + marker + 1, rest.length - marker - 1};
    }
    bytes_append(&sql, rest.data, rest.length);
    json_put_string(out, "sql", bytes_view(&sql));
    out->failed |= sql.failed;
    bytes_free(&sql);
}

static bool put_parameters(void *handle, const QueryRequest *request, Bytes *out)
{
    if (request->parameter_row_count > 1)
        return reject(handle, STATE_NOT_IMPLEMENTED, "Kylin takes no arrays of parameters");
    json_begin(out, "params", '[');
    for (size_t i = 0; i < request->parameter_count; i++) {
        const char *class_name = java_classes[request->parameter_types[i]];
        if (!request->parameter_values[i].data)
            continue;
        if (!class_name)
            return reject(handle, STATE_NOT_IMPLEMENTED, "Kylin takes no parameter of type %s",
                          type_table[request->parameter_types[i]].name);
        json_begin(out, NULL, '{');
        json_put_text(out, "className", class_name);
        json_put_string(out, "value", request->parameter_values[i]);
        bytes_append_text(out, "}");
    }
    bytes_append_text(out, "]");
    return true;
}

static bool put_query(void *handle, const QueryRequest *request, Bytes *out)
{
    json_begin(out, NULL, '{');
    put_sql(request, out);
    json_put_text(out, "project", request->project);
    json_put_flag(out, "acceptPartial", false);
    json_put_integer(out, "limit", request->max_rows <= INT32_MAX ? (int64_t)request->max_rows : 0);
    query_request_write_toggles(request, out);
    if (!put_parameters(handle, request, out))
        return false;
    bytes_append_text(out, "}");
    return true;
}

bool kylin_request(void *handle, KylinDialect dialect, const QueryRequest *request, KylinReply *reply, Bytes *buffer,
                   ClientRequest *post)
{
    KylinCall call = request->sql.data || reply->call != KYLIN_QUERY ? reply->call : KYLIN_LOGIN;
    *reply = (KylinReply){
        {kylin_translate, &reply->writer.out}, call, .rows_left = request->max_rows ? request->max_rows : UINT64_MAX};
    post->accept = ACCEPTED;
    post->translator = &reply->translator;
    if (call == KYLIN_LOGIN) {
        post->path = "/kylin/api/user/authentication";
        post->body = STRING("{}");
    } else if (call == KYLIN_QUERY) {
        if (!put_query(handle, request, buffer))
            return false;
        post->path = request->prepare_only ? QUERY_PATH "/prestate" : QUERY_PATH;
        post->body = bytes_view(buffer);
    } else {
        /* The buffer holds the project, for the reply, and then the path. */
        size_t path_at = strlen(request->project) + 1;
        bytes_append(buffer, request->project, path_at);
        bytes_append_text(buffer, dialect == KYLIN_ENVELOPED ? QUERY_PATH : "/kylin/api");
        bytes_append_text(buffer, "/tables_and_columns?project=");
        client_append_escaped(buffer, string_of(request->project));
        reply->project = bytes_text(buffer);
        post->path = reply->project ? reply->project + path_at : NULL;
        post->is_get = true;
    }
    return !buffer->failed || reject_for_memory(handle);
}
