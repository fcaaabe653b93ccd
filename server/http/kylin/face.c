#include "http/kylin/face.h"

#include "base/clock.h"
#include "http/kylin/rows.h"
#include "shared/json_text.h"
#include "shared/value_text.h"

typedef struct JsonStream {
    Stream stream;
    Reply *reply;
    bool has_envelope, has_begun;
    const Result *result; /* NULL if there is none */
    uint64_t row_count;
    int64_t affected_rows;
} JsonStream;

KylinDialect kylin_dialect(const Exchange *exchange)
{
    if (exchange_accepts(exchange, "application/vnd.apache.kylin-v4"))
        return KYLIN_V4;
    return exchange_accepts(exchange, "application/vnd.apache.kylin-v2") ? KYLIN_V2 : KYLIN_V1;
}

Type kylin_type(Type type)
{
    if (type.id == TYPE_REAL)
        type.id = TYPE_DOUBLE;
    else if (type.id == TYPE_NULL || type_is_interval(type))
        type.id = TYPE_VARCHAR;
    return type;
}

static void put_column(Bytes *out, const FrameField *field)
{
    Type type = kylin_type(field->type);
    json_begin(out, NULL, '{');
    json_put_string(out, "label", field->name);
    json_put_string(out, "name", field->column.length ? field->column : field->name);
    json_put_string(out, "schemaName", field->schema);
    json_put_raw(out, "catelogName", "null");
    json_put_string(out, "tableName", field->table);
    json_put_text(out, "columnTypeName", type_name(type));
    json_put_integer(out, "columnType", type_table[type.id].jdbc_code);
    json_put_integer(out, "precision", type_column_size(type, KYLIN_UNBOUNDED_LENGTH));
    json_put_integer(out, "scale", MAX(type_decimal_digits(type), 0));
    json_put_integer(out, "displaySize", MIN(type_display_size(type, KYLIN_UNBOUNDED_LENGTH), (uint32_t)INT32_MAX));
    json_put_integer(out, "isNullable", type.nullable);
    json_put_flag(out, "caseSensitive", type_is_text(type));
    json_put_flag(out, "signed", type_is_numeric(type));
    bytes_append_text(out, ",\"autoIncrement\":false,\"searchable\":true,\"currency\":false,\"readOnly\":true,"
                           "\"writable\":false,\"definitelyWritable\":false}");
}

/* Kylin's errors have no place for a SQLSTATE or a position but their text. */
static const char *error_text(Context *cx, const Error *error)
{
    const char *text = error->span.line ? arena_printf(cx, "[%s] line %u, column %u: %s", error->sqlstate,
                                                       error->span.line, error->span.column, error->message)
                                        : arena_printf(cx, "[%s] %s", error->sqlstate, error->message);
    return text ? text : error->message;
}

static void put_error_body(Exchange *exchange, Bytes *out, const Error *error)
{
    const char *text = error_text(&exchange->cx, error);
    bytes_append_text(out, "{\"code\":\"999\",\"data\":null,\"stacktrace\":\"\"");
    json_put_text(out, "msg", text);
    json_put_text(out, "exception", text);
    json_put_text(out, "sqlState", error->sqlstate);
    json_put_text(out, "url", exchange->route ? exchange->route->path : "");
    bytes_append_text(out, "}");
}

static void put_heading(JsonStream *json)
{
    Bytes *out = json->stream.out;
    bytes_append_text(out, json->has_envelope ? KYLIN_ENVELOPE "{" : "{");
    json_begin(out, "columnMetas", '[');
    for (size_t i = 0; json->result && i < json->result->column_count; i++)
        put_column(out, &json->result->columns[i]);
    bytes_append_text(out, "],\"results\":[");
}

/* As RFC 3339 has it. */
static void put_instant(Bytes *out, const char *name, int64_t instant)
{
    char text[TIME_TEXT_SIZE + 1];
    size_t length = format_timestamp(instant, text);
    *(char *)memchr(text, ' ', length) = 'T';
    text[length++] = 'Z';
    json_put_string(out, name, (String){text, length});
}

static void put_ending(JsonStream *json, const Outcome *outcome)
{
    Bytes *out = json->stream.out;
    Context *cx = &json->stream.exchange->cx;
    char id[NUMBER_TEXT_SIZE];
    bytes_append_text(out, "]");
    json_put_flag(out, "isException", outcome->error != NULL);
    json_put_text(out, "exceptionMessage", outcome->error ? error_text(cx, outcome->error) : NULL);
    json_put_text(out, "sqlState", outcome->error ? outcome->error->sqlstate : NULL);
    json_put_integer(out, "affectedRowCount", MIN(json->affected_rows, INT32_MAX));
    json_put_integer(out, "resultRowCount", (int64_t)json->row_count);
    json_put_string(out, "queryId", (String){id, format_unsigned(reply_query_id(json->reply), id)});
    json_put_integer(out, "duration", (int64_t)outcome->elapsed / MICROS_PER_MILLI);
    /* The outcome is settled, so a failure in the reply's context costs only this label. */
    json_put_text(out, "cube",
                  outcome->indexes ? arena_printf(reply_context(json->reply), "CUBE[name=%s]", outcome->indexes) : "");
    json_put_integer(out, "totalScanCount", (int64_t)outcome->scanned_rows);
    json_put_integer(out, "totalScanBytes", (int64_t)outcome->scanned_bytes);
    json_put_flag(out, "storageCacheUsed", outcome->from_cache);
    json_put_flag(out, "pushDown", outcome->is_pushed_down);
    if (outcome->as_of)
        put_instant(out, "asOf", (int64_t)outcome->as_of);
    bytes_append_text(out, ",\"partial\":false,\"hitExceptionCache\":false}");
    bytes_append_text(out, json->has_envelope ? "}" : "");
}

/* Kylin 3 tells of a failed statement by status 500, if it is not too late; Kylin 5 within the usual object. */
static void finish(JsonStream *json)
{
    Outcome outcome = reply_finish(json->reply);
    if (!outcome.error || json->has_envelope || json->stream.has_started) {
        put_ending(json, &outcome);
        return;
    }
    bool is_of_request = strcmp(outcome.error->sqlstate, SQLSTATE_PROJECT_NOT_FOUND) == 0;
    json->stream.status = is_of_request ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_INTERNAL_SERVER_ERROR;
    bytes_clear(json->stream.out);
    put_error_body(json->stream.exchange, json->stream.out, outcome.error);
}

static void run_to_last_result(JsonStream *json)
{
    while ((json->result = reply_next_result(json->reply))) {
        json->affected_rows += MAX(json->result->affected_rows, 0);
        if (json->result->is_last)
            return;
        for (Batch batch; reply_next_batch(json->reply, &batch);)
            continue;
    }
}

static bool produce_json(Stream *stream)
{
    JsonStream *json = (JsonStream *)stream;
    if (!json->has_begun) {
        json->has_begun = true;
        run_to_last_result(json);
        put_heading(json);
    }
    Batch batch;
    if (json->result && reply_next_batch(json->reply, &batch)) {
        kylin_put_rows(stream->out, json->result, &batch, json->row_count == 0);
        json->row_count += batch.count;
        return true;
    }
    finish(json);
    return false;
}

bool respond_kylin_json(Exchange *exchange, Reply *reply)
{
    JsonStream *json = arena_new(&exchange->cx, JsonStream);
    Bytes *out = respond_bytes_new(&exchange->cx);
    if (!json || !out)
        return false;
    json->stream = (Stream){JSON_MEDIA_TYPE, out, produce_json, .may_compress = true};
    json->reply = reply;
    json->has_envelope = kylin_dialect(exchange) != KYLIN_V1;
    return respond_stream(exchange, &json->stream);
}

bool respond_kylin_error(Exchange *exchange, const Error *error)
{
    Bytes *out = respond_bytes_new(&exchange->cx);
    if (!out)
        return false;
    put_error_body(exchange, out, error);
    return !out->failed && respond(exchange, status_of_error(error), JSON_MEDIA_TYPE, bytes_view(out));
}
