/* The body is written directly: a cJSON tree would cost several allocations for each parameter. */
#include "shared/query_request.h"
#include "shared/value_text.h"

static void put_string(Bytes *out, String text)
{
    size_t start = 0;
    bytes_append_text(out, "\"");
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if ((unsigned char)byte >= ' ' && byte != '"' && byte != '\\')
            continue;
        char escape[] = {'\\', 'u', '0', '0', 0, 0};
        format_hex((String){&byte, 1}, escape + 4);
        bytes_append(out, text.data + start, i - start);
        bytes_append(out, escape, sizeof escape);
        start = i + 1;
    }
    bytes_append(out, text.data + start, text.length - start);
    bytes_append_text(out, "\"");
}

/* Separates an item from the one before it, if there is one. */
static void begin_item(Bytes *out)
{
    if (!out->failed && !strchr("{[", out->data[out->length - 1]))
        bytes_append_text(out, ",");
}

static void put_member(Bytes *out, const char *name, const char *json)
{
    begin_item(out);
    bytes_append_text(out, "\"");
    bytes_append_text(out, name);
    bytes_append_text(out, "\":");
    bytes_append_text(out, json);
}

static void put_text_member(Bytes *out, const char *name, const char *text)
{
    if (!text)
        return;
    put_member(out, name, "");
    put_string(out, string_of(text));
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
    put_member(out, "backdoorToggles", "{");
    put_limit(out, "ATTR_STATEMENT_MAX_ROWS", request->max_rows);
    put_limit(out, "DEBUG_TOGGLE_QUERY_TIMEOUT", request->timeout_milliseconds);
    put_text_member(out, "DEBUG_TOGGLE_PREPARE_ONLY", request->prepare_only ? "true" : NULL);
    put_text_member(out, "DEBUG_TOGGLE_DISABLE_QUERY_CACHE", request->without_cache ? "true" : NULL);
    put_text_member(out, "DISABLE_INDEXES", request->without_indexes ? "true" : NULL);
    bytes_append_text(out, "}");
}

static void put_value(Bytes *out, TypeId type, String value)
{
    begin_item(out);
    if (!value.data) {
        bytes_append_text(out, "null");
    } else if (type == TYPE_VARBINARY || memchr(value.data, 0, value.length)) {
        bytes_append_text(out, "{\"hex\":\"");
        char *digits = bytes_extend(out, 2 * value.length);
        if (digits)
            format_hex(value, digits);
        bytes_append_text(out, "\"}");
    } else {
        put_string(out, value);
    }
}

static void put_parameters(const QueryRequest *request, Bytes *out)
{
    put_member(out, "parameterTypes", "[");
    for (size_t i = 0; i < request->parameter_count; i++) {
        begin_item(out);
        put_string(out, string_of(type_table[request->parameter_types[i]].name));
    }
    bytes_append_text(out, "]");
    put_member(out, "parameterRows", "[");
    const String *value = request->parameter_values;
    for (size_t row = 0; row < request->parameter_row_count; row++) {
        begin_item(out);
        bytes_append_text(out, "[");
        for (size_t i = 0; i < request->parameter_count; i++)
            put_value(out, request->parameter_types[i], *value++);
        bytes_append_text(out, "]");
    }
    bytes_append_text(out, "]");
}

void query_request_write(const QueryRequest *request, Bytes *out)
{
    bytes_append_text(out, "{");
    if (request->sql.data) {
        put_member(out, "sql", "");
        put_string(out, request->sql);
    }
    put_text_member(out, "project", request->project);
    put_text_member(out, "timeZone", request->time_zone);
    put_text_member(out, "session", request->session);
    put_text_member(out, "compression", request->compress ? "lz4" : NULL);
    if (request->session_required)
        put_member(out, "sessionRequired", "true");
    if (request->close_session)
        put_member(out, "closeSession", "true");
    if (request->manual_commit)
        put_member(out, "autocommit", "false");
    query_request_write_toggles(request, out);
    if (request->parameter_count)
        put_parameters(request, out);
    bytes_append_text(out, "}");
}
