#include "http/avatica/frame.h"

#include <math.h>

#include "base/base64.h"
#include "base/clock.h"
#include "http/avatica/types.h"
#include "http/plain_integer.h"
#include "shared/json_text.h"
#include "shared/value_text.h"

/* Protobuf's keys: a field's number, then 0 for a varint, 1 for eight bytes or 2 for a length and its bytes. */
enum {
    FRAME_OFFSET_KEY = 1 << 3,
    FRAME_DONE_KEY = 2 << 3,
    FRAME_ROW_KEY = 3 << 3 | 2,
    ROW_CELL_KEY = 1 << 3 | 2,
    CELL_SCALAR_KEY = 4 << 3 | 2,
    VALUE_REP_KEY = 1 << 3,
    VALUE_BOOL_KEY = 2 << 3,
    VALUE_STRING_KEY = 3 << 3 | 2,
    VALUE_NUMBER_KEY = 4 << 3,
    VALUE_BYTES_KEY = 5 << 3 | 2,
    VALUE_DOUBLE_KEY = 6 << 3 | 1,
    VALUE_NULL_KEY = 7 << 3
};

enum {
    FIELD_MAX_BYTES = 11, /* a key and a varint */
    SHORT_HEADING_BYTES = 2
};

/* Times and timestamps travel as milliseconds, rounded down. */
static int64_t travelling_integer(Type type, int64_t value)
{
    if (type.id != TYPE_TIME && type.id != TYPE_TIMESTAMP)
        return value;
    return value / MICROS_PER_MILLI - (value % MICROS_PER_MILLI < 0);
}

static size_t write_field(char *place, unsigned key, uint64_t value)
{
    size_t length = 0;
    place[length++] = (char)key;
    for (; value >= 0x80; value >>= 7)
        place[length++] = (char)(value | 0x80);
    place[length++] = (char)value;
    return length;
}

static inline void put_field(Bytes *out, unsigned key, uint64_t value)
{
    char *place = bytes_reserve(out, FIELD_MAX_BYTES);
    if (place)
        out->length += write_field(place, key, value);
}

static void put_signed(Bytes *out, int64_t value)
{
    put_field(out, VALUE_NUMBER_KEY, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

/* A message's length is known only at its end, so it starts with room for a short one. */
static inline size_t begin_message(Bytes *out)
{
    bytes_extend(out, SHORT_HEADING_BYTES);
    return out->length;
}

static inline void end_message(Bytes *out, unsigned key, size_t start)
{
    if (!bytes_reserve(out, FIELD_MAX_BYTES) || out->failed)
        return;
    size_t length = out->length - start;
    if (length >= 0x80) {
        size_t extra = write_field((char[FIELD_MAX_BYTES]){0}, key, length) - SHORT_HEADING_BYTES;
        memmove(out->data + start + extra, out->data + start, length);
        out->length += extra;
    }
    write_field(out->data + start - SHORT_HEADING_BYTES, key, length);
}

static void put_typed_value(Bytes *out, Type type, Value value)
{
    Avatica__Rep rep = value.is_null ? AVATICA__REP__NULL : avatica_rep(type);
    put_field(out, VALUE_REP_KEY, rep);
    if (value.is_null) {
        put_field(out, VALUE_NULL_KEY, true);
    } else if (type.id == TYPE_BOOLEAN) {
        put_field(out, VALUE_BOOL_KEY, (uint64_t)value.integer);
    } else if (type_is_floating(type)) {
        bytes_append(out, &(char){VALUE_DOUBLE_KEY}, 1);
        bytes_append(out, &value.real, sizeof value.real);
        if (type.id == TYPE_REAL) { /* Java reads the bits, and phoenixdb the double */
            int32_t bits;
            memcpy(&bits, &(float){(float)value.real}, sizeof bits);
            put_signed(out, bits);
        }
    } else if (type_is_integer(type) || type_is_datetime(type)) {
        put_signed(out, travelling_integer(type, value.integer));
    } else {
        char buffer[VALUE_TEXT_SIZE];
        String text =
            type_layout(type) == LAYOUT_STRING ? value.string : (String){buffer, format_value(type, &value, buffer)};
        put_field(out, type.id == TYPE_VARBINARY ? VALUE_BYTES_KEY : VALUE_STRING_KEY, text.length);
        bytes_append(out, text.data, text.length);
    }
}

static void put_protobuf_row(Bytes *out, const Result *result, const Batch *batch, size_t row)
{
    size_t row_start = begin_message(out);
    for (size_t i = 0; i < result->column_count; i++) {
        size_t cell_start = begin_message(out), value_start = begin_message(out);
        put_typed_value(out, result->columns[i].type, vector_get(&batch->columns[i], row));
        end_message(out, CELL_SCALAR_KEY, value_start);
        end_message(out, ROW_CELL_KEY, cell_start);
    }
    end_message(out, FRAME_ROW_KEY, row_start);
}

static bool put_json_cell(Context *cx, Bytes *out, Type type, Value value)
{
    if (!value.is_null && type_is_floating(type) && !isfinite(value.real))
        return reject(cx, SQLSTATE_OUT_OF_RANGE, "JSON cannot carry NaN or infinity; use serialization=protobuf");
    char *text = bytes_reserve(out, VALUE_TEXT_SIZE);
    if (!text)
        return true; /* the caller finds out->failed */
    if (value.is_null) {
        bytes_append_text(out, "null");
    } else if (type_is_text(type)) {
        json_quote(out, value.string);
    } else if (type.id == TYPE_VARBINARY) {
        bytes_append_text(out, "\"");
        base64_append(out, value.string);
        bytes_append_text(out, "\"");
    } else if (type_is_interval(type)) {
        char buffer[VALUE_TEXT_SIZE];
        json_quote(out, (String){buffer, format_value(type, &value, buffer)});
    } else if (type_is_datetime(type)) {
        out->length += format_integer(travelling_integer(type, value.integer), text);
    } else {
        out->length += format_value(type, &value, text);
    }
    return true;
}

bool avatica_frame_add_row(Context *cx, Bytes *out, bool is_json, const Result *result, const Batch *batch, size_t row)
{
    if (!is_json) {
        put_protobuf_row(out, result, batch, row);
        return true;
    }
    json_begin(out, NULL, '[');
    for (size_t i = 0; i < result->column_count; i++) {
        Type type = result->columns[i].type;
        const Vector *column = &batch->columns[i];
        char *digits = is_plain_integer(type, column, row) ? bytes_reserve(out, NUMBER_TEXT_SIZE) : NULL;
        if (digits)
            out->length += format_integer(column->integers[row], digits);
        else if (!put_json_cell(cx, out, type, vector_get(column, row)))
            return false;
        char *separator = bytes_extend(out, 1);
        if (separator)
            *separator = i + 1 < result->column_count ? ',' : ']';
    }
    return true;
}

void avatica_frame_begin(Bytes *out, bool is_json)
{
    bytes_clear(out);
    if (is_json)
        bytes_append_text(out, "{\"rows\":[");
}

void avatica_frame_end(Bytes *out, bool is_json, int64_t offset, bool is_done)
{
    if (is_json) {
        bytes_append_text(out, "]");
        json_put_integer(out, "offset", offset);
        json_put_flag(out, "done", is_done);
        bytes_append_text(out, "}");
    } else {
        put_field(out, FRAME_OFFSET_KEY, (uint64_t)offset);
        put_field(out, FRAME_DONE_KEY, is_done);
    }
}
