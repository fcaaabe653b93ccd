/* Turns Kylin's replies into frames. A query's is read piece by piece; the others are small, and are read whole. */
#include "driver/kylin/json_scan.h"
#include "driver/kylin/kylin.h"
#include "shared/utf8.h"

enum {
    HTTP_REDIRECTION = 300,
    MESSAGE_BYTES = 1024
};

static void reject_form(KylinReply *reply, long status)
{
    char message[64];
    (void)snprintf(message, sizeof message, "the reply is not what Kylin sends: HTTP %ld", status);
    kylin_end(reply, SQLSTATE_LINK_FAILURE, string_of(message));
}

/* Kylin sends no SQLSTATE, but Calcite's wording shows the common ones. */
static const char *sqlstate_of(KylinReply *reply)
{
    static const struct {
        const char *first, *second, *sqlstate;
    } wordings[] = {{"Column '", "not found", SQLSTATE_COLUMN_NOT_FOUND},
                    {"Object '", "not found", SQLSTATE_TABLE_NOT_FOUND},
                    {"Table '", "not found", SQLSTATE_TABLE_NOT_FOUND},
                    {"Encountered", "line", SQLSTATE_SYNTAX}};
    if (reply->sqlstate.length == strlen(SQLSTATE_GENERAL) && bytes_text(&reply->sqlstate))
        return reply->sqlstate.data;
    const char *message = bytes_text(&reply->message);
    for (size_t i = 0; message && i < COUNT_OF(wordings); i++) {
        const char *first = strstr(message, wordings[i].first);
        if (first && strstr(first, wordings[i].second))
            return wordings[i].sqlstate;
    }
    return SQLSTATE_GENERAL;
}

static void keep_first(KylinReply *reply, Bytes *kept, String value)
{
    String text = kylin_text(reply, value);
    if (text.length && !kept->length)
        bytes_append(kept, text.data, utf8_truncate(text, MESSAGE_BYTES).length);
}

static void note_outcome(KylinReply *reply, String name, String value)
{
    if (json_is_name(name, "isException"))
        reply->is_exception |= string_equal(value, STRING("true"));
    else if (json_is_name(name, "pushDown"))
        reply->is_pushed_down = string_equal(value, STRING("true"));
    else if (json_is_name(name, "code"))
        reply->is_exception |= !json_is_name(value, "000");
    else if (json_is_name(name, "exceptionMessage") || json_is_name(name, "exception") || json_is_name(name, "msg"))
        keep_first(reply, &reply->message, value);
    else if (json_is_name(name, "sqlState"))
        keep_first(reply, &reply->sqlstate, value);
}

static bool end_on_failure(KylinReply *reply, long status)
{
    if (!reply->is_exception && status < HTTP_REDIRECTION)
        return false;
    const char *sqlstate = sqlstate_of(reply);
    if (reply->message.length)
        kylin_end(reply, sqlstate, bytes_view(&reply->message));
    else
        reject_form(reply, status);
    return true;
}

static void end_result(KylinReply *reply)
{
    kylin_flush_rows(reply);
    if (!reply->has_ended &&
        frame_write_done(&reply->writer, &(FrameDone){reply->fields.length ? -1 : 0}) != FRAME_WRITTEN)
        reply->writer.out.failed = true;
    kylin_end(reply, "", STRING(""));
}

static String name_in(KylinReply *reply, String column, const char *member)
{
    String text = kylin_text(reply, json_find(column, member));
    return text.data ? text : STRING("");
}

/* Every column is described as nullable, since Kylin's outer joins and empty aggregates do not keep to what it says. */
static void read_columns(KylinReply *reply, String columns)
{
    Bytes fields = {0};
    for (String rest = json_inside(columns), column; json_take(&rest, &column);) {
        FrameField field = {kylin_type(kylin_number(json_find(column, "columnType")),
                                       kylin_number(json_find(column, "precision")),
                                       kylin_number(json_find(column, "scale"))),
                            name_in(reply, column, "label"), name_in(reply, column, "schemaName"),
                            name_in(reply, column, "tableName"), name_in(reply, column, "name")};
        bytes_append(&fields, &field, sizeof field);
    }
    reply->writer.out.failed |= fields.failed;
    kylin_begin_rows(reply, (const FrameField *)fields.data, fields.length / sizeof(FrameField));
    bytes_free(&fields);
}

static void read_row(KylinReply *reply, String row)
{
    if (reply->rows_left == 0)
        return;
    reply->rows_left--;
    size_t count = reply->fields.length / sizeof(FrameField), column = 0;
    String rest = json_inside(row), cell;
    while (column < count && json_take(&rest, &cell))
        kylin_add_cell(reply, column++, kylin_text(reply, cell));
    if (count == 0 || column < count || json_peek(&rest) != ']')
        kylin_end(reply, SQLSTATE_LINK_FAILURE, STRING("Kylin sent a row that does not match its columns"));
}

static bool take_bracket(String *rest, char bracket)
{
    if (json_peek(rest) != bracket)
        return false;
    *rest = (String){rest->data + 1, rest->length - 1};
    return true;
}

/* The envelope's data and the rows are entered. Any other member is taken only when all of it has come. */
static bool read_member(KylinReply *reply, String *input)
{
    String rest = *input, name, value;
    if (!json_take(&rest, &name))
        return false;
    if (reply->depth == 1 && json_is_name(name, "data") && take_bracket(&rest, '{'))
        reply->depth++;
    else if (json_is_name(name, "results") && take_bracket(&rest, '['))
        reply->is_in_rows = true;
    else if (!json_take(&rest, &value))
        return false;
    else if (json_is_name(name, "columnMetas") && !reply->fields.length)
        read_columns(reply, value);
    else
        note_outcome(reply, name, value);
    *input = rest;
    return true;
}

/* False if it must wait for more. */
static bool read_next(KylinReply *reply, String *rest, long status)
{
    if (reply->is_in_rows) {
        String row;
        if (json_take(rest, &row))
            read_row(reply, row);
        else if (take_bracket(rest, ']'))
            reply->is_in_rows = false;
        else
            return false;
        return true;
    }
    if (reply->depth == 0) {
        reply->depth = take_bracket(rest, '{');
        return reply->depth > 0;
    }
    if (!take_bracket(rest, '}'))
        return read_member(reply, rest);
    if (--reply->depth == 0 && !end_on_failure(reply, status))
        end_result(reply);
    return true;
}

static void read_document(KylinReply *reply, String input, long status)
{
    String document = {0};
    json_take(&input, &document);
    bool is_object = document.length && *document.data == '{';
    for (String rest = json_inside(document), name, value;
         is_object && json_take(&rest, &name) && json_take(&rest, &value);)
        note_outcome(reply, name, value);
    if (end_on_failure(reply, status))
        return;
    reply->has_envelope = is_object && json_find(document, "code").data;
    String payload = reply->has_envelope ? json_find(document, "data") : document;
    bool is_login = reply->call == KYLIN_LOGIN;
    if (!payload.length || *payload.data != (is_login ? '{' : '[') ||
        (is_login && !reply->has_envelope && !json_find(payload, "userDetails").data))
        reject_form(reply, status);
    else if (!is_login)
        kylin_list_catalog(reply, payload);
    end_result(reply);
}

size_t kylin_translate(Translator *translator, String input, bool is_whole, long status)
{
    KylinReply *reply = (KylinReply *)translator;
    bytes_clear(&reply->texts);
    if (input.length > FRAME_MAX_BYTES) {
        kylin_end(reply, SQLSTATE_LIMIT_EXCEEDED, STRING("a part of Kylin's reply is too large"));
        return 0;
    }
    if (!bytes_reserve(&reply->texts, input.length + 1)) {
        kylin_end(reply, SQLSTATE_OUT_OF_MEMORY, STRING("out of memory"));
        return 0;
    }
    String rest = input;
    if (reply->call == KYLIN_QUERY) {
        while (!reply->has_ended && read_next(reply, &rest, status))
            continue;
        kylin_flush_rows(reply);
    } else if (is_whole) {
        read_document(reply, input, status);
    }
    if (is_whole)
        reject_form(reply, status);
    return input.length - rest.length;
}
