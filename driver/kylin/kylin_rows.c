/* Gathers Kylin's cells, which are all text, into typed batches. */
#include "driver/kylin/json_scan.h"
#include "driver/kylin/kylin.h"

enum {
    JDBC_NUMERIC = 2,
    JDBC_FLOAT = 6,
    JDBC_BIT = -7
};

typedef struct KylinColumn {
    Bytes values, nulls;
} KylinColumn;

void kylin_end(KylinReply *reply, const char *sqlstate, String message)
{
    if (reply->has_ended)
        return;
    reply->has_ended = true;
    FrameEnd end = {.message = message, .is_pushed_down = reply->is_pushed_down};
    (void)snprintf(end.sqlstate, sizeof end.sqlstate, "%s", sqlstate);
    if (frame_write_end(&reply->writer, &end) != FRAME_WRITTEN)
        reply->writer.out.failed = true;
}

static void check_written(KylinReply *reply, bool is_written)
{
    if (!is_written)
        kylin_end(reply, SQLSTATE_OUT_OF_MEMORY, STRING("the reply is too large for memory"));
}

String kylin_text(KylinReply *reply, String value)
{
    String text;
    if (json_unquote(value, &reply->texts, &text))
        return text;
    kylin_end(reply, SQLSTATE_LINK_FAILURE, STRING("Kylin sent text that is not valid"));
    return (String){0};
}

int64_t kylin_number(String value)
{
    int64_t number;
    return value.data && parse_integer(value, &number) == PARSE_OK ? number : 0;
}

/* Kylin has no encoding for binary values, so they stay text, like arrays and whatever else has no type here. */
static TypeId type_for_code(int64_t code)
{
    if (code == JDBC_NUMERIC)
        return TYPE_DECIMAL;
    if (code == JDBC_FLOAT)
        return TYPE_DOUBLE;
    if (code == JDBC_BIT)
        return TYPE_BOOLEAN;
    for (TypeId id = TYPE_BOOLEAN; id <= TYPE_TIMESTAMP; id++)
        if (type_table[id].jdbc_code == code && id != TYPE_VARBINARY)
            return id;
    return TYPE_VARCHAR;
}

Type kylin_type(int64_t code, int64_t precision, int64_t scale)
{
    Type type = type_of(type_for_code(code));
    if (type.id == TYPE_DECIMAL) {
        type.precision = precision > 0 ? (uint32_t)MIN(precision, DECIMAL_MAX_PRECISION) : DECIMAL_MAX_PRECISION;
        type.scale = (uint8_t)MIN(MAX(scale, 0), (int64_t)type.precision);
    } else if (type_is_text(type) && precision > 0 && precision <= VALUE_MAX_BYTES) {
        type.precision = (uint32_t)precision;
    } else if (type_is_text(type)) {
        type.id = TYPE_VARCHAR;
    }
    return type;
}

static size_t column_count(const KylinReply *reply)
{
    return reply->columns.length / sizeof(KylinColumn);
}

void kylin_begin_rows(KylinReply *reply, const FrameField *fields, size_t count)
{
    if (reply->has_ended || count == 0)
        return;
    bytes_append(&reply->fields, fields, count * sizeof *fields);
    char *columns = reply->fields.failed ? NULL : bytes_extend(&reply->columns, count * sizeof(KylinColumn));
    if (columns)
        memset(columns, 0, count * sizeof(KylinColumn));
    check_written(reply, columns && frame_write_schema(&reply->writer, fields, count) == FRAME_WRITTEN);
}

static bool read_cell(KylinReply *reply, size_t column, Type type, String text, Cell *cell)
{
    ParseStatus status = parse_value(type, text, cell);
    /* Kylin's quotients have more digits than their scale, and are rounded to it. A whole number never is. */
    if (status == PARSE_OK || (status == PARSE_INEXACT && !(type_is_exact_numeric(type) && type.scale == 0)))
        return true;
    char message[128];
    (void)snprintf(message, sizeof message, "Kylin sent a value in column %zu that does not fit its type, %s",
                   column + 1, TYPE_TEXT(type));
    kylin_end(reply, status == PARSE_MALFORMED ? SQLSTATE_BAD_CAST : SQLSTATE_OUT_OF_RANGE, string_of(message));
    return false;
}

void kylin_add_cell(KylinReply *reply, size_t column, String text)
{
    if (reply->has_ended)
        return;
    Type type = ((const FrameField *)reply->fields.data)[column].type;
    Cell cell = {0};
    if (text.data && !read_cell(reply, column, type, text, &cell))
        return;
    KylinColumn *cells = (KylinColumn *)reply->columns.data + column;
    bytes_append(&cells->values, &cell, layout_size(type_layout(type)));
    bytes_append(&cells->nulls, &(char){(char)!text.data}, 1);
    check_written(reply, !cells->values.failed && !cells->nulls.failed);
    reply->row_count += column + 1 == column_count(reply);
}

void kylin_flush_rows(KylinReply *reply)
{
    if (reply->has_ended || reply->row_count == 0)
        return;
    Bytes views = {0};
    for (size_t i = 0; i < column_count(reply); i++) {
        KylinColumn *cells = (KylinColumn *)reply->columns.data + i;
        bytes_append(&views, &(FrameColumn){cells->values.data, (uint8_t *)cells->nulls.data}, sizeof(FrameColumn));
        cells->values.length = cells->nulls.length = 0;
    }
    check_written(reply, !views.failed && frame_write_batch(&reply->writer, (const FrameField *)reply->fields.data,
                                                            (const FrameColumn *)views.data, column_count(reply),
                                                            reply->row_count) == FRAME_WRITTEN);
    reply->row_count = 0;
    bytes_free(&views);
}

void kylin_reply_free(KylinReply *reply)
{
    for (size_t i = 0; i < column_count(reply); i++) {
        KylinColumn *cells = (KylinColumn *)reply->columns.data + i;
        bytes_free(&cells->values);
        bytes_free(&cells->nulls);
    }
    Bytes *owned[] = {&reply->fields, &reply->columns, &reply->texts, &reply->message, &reply->sqlstate};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        bytes_free(owned[i]);
    frame_writer_free(&reply->writer);
    *reply = (KylinReply){.has_envelope = reply->has_envelope};
}
