/* Short values are spelled a column at a time, in loops that know their type, and then laid out in rows. */
#include "http/kylin/rows.h"

#include "shared/digits.h"
#include "shared/json_text.h"
#include "shared/value_text.h"

enum {
    SECONDS_LENGTH = sizeof "2000-01-01 00:00:00" - 1,
    MILLIS_LENGTH = sizeof "2000-01-01 00:00:00.000" - 1,
    TIME_LENGTH = sizeof "00:00:00" - 1,
    CELLS = 2048
};

/* A value's text, which needs no escape, without its quotes. */
typedef struct ShortText {
    char text[31];
    uint8_t length; /* 0 for any other value */
} ShortText;

/* Kylin's JDBC drivers misread any fraction of a timestamp but three digits, and fail on a fraction of a time. */
static size_t format_for_kylin(Type type, const Value *value, char *text)
{
    size_t length = format_value(type, value, text);
    if (type.id == TYPE_TIME)
        return TIME_LENGTH;
    if (type.id != TYPE_TIMESTAMP || length == SECONDS_LENGTH)
        return length;
    memset(text + length, '0', 3);
    return MILLIS_LENGTH;
}

static void put_cell(Bytes *out, Type type, Value value)
{
    if (value.is_null) {
        bytes_append(out, "null", strlen("null"));
    } else if (type_is_text(type)) {
        json_quote(out, value.string);
    } else {
        bool is_binary = type.id == TYPE_VARBINARY;
        char *text = bytes_reserve(out, (is_binary ? 2 * value.string.length : VALUE_TEXT_SIZE) + 2);
        if (!text)
            return;
        if (is_binary)
            format_hex(value.string, text + 1);
        size_t length = is_binary ? 2 * value.string.length : format_for_kylin(type, &value, text + 1);
        text[0] = text[length + 1] = '"';
        out->length += length + 2;
    }
}

static void spell_integers(const int64_t *values, const uint8_t *nulls, size_t count, ShortText *cells)
{
    for (size_t row = 0; row < count; row++) {
        if (LIKELY((uint64_t)values[row] < EIGHT_DIGITS)) {
            ShortDigits digits = short_digits((uint32_t)values[row]);
            memcpy(cells[row].text, &digits.text, sizeof digits.text);
            cells[row].length = (uint8_t)digits.length;
        } else {
            char text[NUMBER_TEXT_SIZE];
            cells[row].length = (uint8_t)format_integer(values[row], text);
            memcpy(cells[row].text, text, sizeof cells->text);
        }
    }
    for (size_t row = 0; nulls && row < count; row++)
        cells[row].length = nulls[row] ? 0 : cells[row].length;
}

static void spell_text(String text, ShortText *cell)
{
    bool is_short = text.length <= sizeof cell->text && json_plain_length(text) == text.length;
    cell->length = is_short ? (uint8_t)text.length : 0;
    if (cell->length > 0)
        memcpy(cell->text, text.data, text.length);
}

static void spell_column(Type type, Vector column, size_t count, ShortText *cells)
{
    if (column.shape == VECTOR_FLAT && type_is_integer(type)) {
        spell_integers(column.integers, column.nulls, count, cells);
    } else if (column.shape == VECTOR_FLAT && type_is_text(type)) {
        for (size_t row = 0; row < count; row++)
            spell_text(column.nulls && column.nulls[row] ? STRING("") : column.strings[row], &cells[row]);
    } else if (column.shape == VECTOR_DICTIONARY && column.dictionary->count <= count / 2) {
        ShortText entries[CELLS / 2];
        spell_column(type, column.dictionary->entries, column.dictionary->count, entries);
        for (size_t row = 0; row < count; row++)
            cells[row] = entries[column.codes[row]];
    } else {
        for (size_t row = 0; row < count; row++)
            cells[row].length = 0;
    }
}

/* `cells` has those of the first `spelled` columns, `step` apart. */
static void put_row(Bytes *out, const Result *result, const Batch *batch, size_t row, const ShortText *cells,
                    size_t step, size_t spelled)
{
    size_t width = result->column_count, room = (width + 1) * (sizeof(ShortText) + strlen("\"\","));
    char *next = bytes_reserve(out, room);
    if (next)
        *next++ = '[';
    for (size_t i = 0; next && i < width; i++) {
        if (LIKELY(i < spelled && cells[i * step].length > 0)) {
            size_t length = cells[i * step].length;
            *next = '"';
            memcpy(next + 1, &cells[i * step], sizeof(ShortText));
            memcpy(next + 1 + length, "\",", 2);
            next += length + 3;
            continue;
        }
        out->length = (size_t)(next - out->data);
        put_cell(out, result->columns[i].type, vector_get(&batch->columns[i], row));
        next = bytes_reserve(out, room);
        if (next)
            *next++ = ',';
    }
    if (next) {
        next -= width > 0;
        *next++ = ']';
        *next++ = ',';
        out->length = (size_t)(next - out->data);
    }
}

void kylin_put_rows(Bytes *out, const Result *result, const Batch *batch, bool is_first)
{
    ShortText cells[CELLS];
    size_t spelled = MIN(result->column_count, (size_t)CELLS), step = CELLS / MAX(spelled, (size_t)1);
    if (!is_first)
        bytes_append_text(out, ",");
    for (size_t first = 0; first < batch->count; first += step) {
        size_t count = MIN(batch->count - first, step);
        for (size_t i = 0; i < spelled; i++)
            spell_column(result->columns[i].type, vector_slice(batch->columns[i], first), count, cells + i * step);
        for (size_t row = 0; row < count; row++)
            put_row(out, result, batch, first + row, cells + row, step, spelled);
    }
    out->length -= !out->failed && (batch->count > 0 || !is_first); /* the last comma */
}
