/* The body is written directly: a cJSON tree would cost several allocations for each parameter. */
#include "shared/query_request.h"
#include "shared/json_text.h"
#include "shared/value_text.h"

static void put_text_member(Bytes *out, const char *name, const char *text)
{
    if (text)
        json_put_text(out, name, text);
}

static void put_limit(Bytes *out, const char *name, uint64_t limit)
{
    char text[NUMBER_TEXT_SIZE];
    text[format_unsigned(limit, text)] = '\0';
    put_text_member(out, name, limit ? text : NULL);
}

void query_request_write_toggles(const QueryRequest *request, Bytes *out)
{
    if (!request->max_rows && !request->timeout_milliseconds && !request->prepare_only && !request->without_cache &&
        !request->without_indexes)
        return;
    json_begin(out, "backdoorToggles", '{');
    put_limit(out, "ATTR_STATEMENT_MAX_ROWS", request->max_rows);
    put_limit(out, "DEBUG_TOGGLE_QUERY_TIMEOUT", request->timeout_milliseconds);
    put_text_member(out, "DEBUG_TOGGLE_PREPARE_ONLY", request->prepare_only ? "true" : NULL);
    put_text_member(out, "DEBUG_TOGGLE_DISABLE_QUERY_CACHE", request->without_cache ? "true" : NULL);
    put_text_member(out, "DISABLE_INDEXES", request->without_indexes ? "true" : NULL);
    bytes_append_text(out, "}");
}

static void put_value(Bytes *out, TypeId type, String value)
{
    if (!value.data) {
        json_put_raw(out, NULL, "null");
    } else if (type == TYPE_VARBINARY || memchr(value.data, 0, value.length)) {
        json_put_raw(out, NULL, "{\"hex\":\"");
        char *digits = bytes_extend(out, 2 * value.length);
        if (digits)
            format_hex(value, digits);
        bytes_append_text(out, "\"}");
    } else {
        json_put_string(out, NULL, value);
    }
}

static void put_parameters(const QueryRequest *request, Bytes *out)
{
    json_begin(out, "parameterTypes", '[');
    for (size_t i = 0; i < request->parameter_count; i++)
        json_put_string(out, NULL, string_of(type_table[request->parameter_types[i]].name));
    bytes_append_text(out, "]");
    json_begin(out, "parameterRows", '[');
    const String *value = request->parameter_values;
    for (size_t row = 0; row < request->parameter_row_count; row++) {
        json_begin(out, NULL, '[');
        for (size_t i = 0; i < request->parameter_count; i++)
            put_value(out, request->parameter_types[i], *value++);
        bytes_append_text(out, "]");
    }
    bytes_append_text(out, "]");
}

void query_request_write(const QueryRequest *request, Bytes *out)
{
    bytes_append_text(out, "{");
    if (request->sql.data)
        json_put_string(out, "sql", request->sql);
    put_text_member(out, "project", request->project);
    put_text_member(out, "timeZone", request->time_zone);
    put_text_member(out, "session", request->session);
    put_text_member(out, "compression", request->compress ? "lz4" : NULL);
    if (request->session_required)
        json_put_flag(out, "sessionRequired", true);
    if (request->close_session)
        json_put_flag(out, "closeSession", true);
    if (request->manual_commit)
        json_put_flag(out, "autocommit", false);
    query_request_write_toggles(request, out);
    if (request->parameter_count)
        put_parameters(request, out);
    bytes_append_text(out, "}");
}
