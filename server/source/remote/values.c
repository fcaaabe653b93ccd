/* A source's values, from their text into vectors. */
#include "base/buffer.h"
#include "function/time/time_zone.h"
#include "shared/utf8.h"
#include "shared/value_text.h"
#include "source/remote/connector.h"

enum {
    SHOWN_VALUE_BYTES = 60
};

const char *numbers_query(Context *cx, RemoteStatement statement)
{
    Buffer sql = buffer_for(cx);
    for (size_t i = 0; i < statement.numbers.count; i++)
        buffer_printf(cx, &sql, "%s%s", i ? ", " : "SELECT ", statement.numbers.items[i].text);
    buffer_printf(cx, &sql, " FROM %s WHERE 1 = 0", statement.tables);
    return buffer_finish_text(cx, &sql);
}

/* The message names no column, since it may be one that only a row policy reads. */
bool number_check_type(Context *cx, RemoteNumber number, Type given)
{
    return (type_is_exact_numeric(given) && given.scale == number.type.scale) ||
           reject(cx, SQLSTATE_COLUMN_NOT_FOUND, "a column that was %s has another type", TYPE_TEXT(number.type));
}

bool query_check_width(Context *cx, const RemoteQuery *query, size_t count)
{
    return count == query->column_count ||
           reject(cx, SQLSTATE_LINK_FAILURE, "it gave %zu columns where %zu were asked for", count,
                  query->column_count);
}

/* Text stands for whatever has no type here. Exact numbers cannot come from a column that has become approximate. */
bool query_check_type(Context *cx, const RemoteQuery *query, size_t column, Type given)
{
    Type wanted = query->types[column];
    bool fits = given.id == wanted.id || given.id == TYPE_NULL || wanted.id == TYPE_NULL ||
                (type_is_text(wanted) && type_is_text(given)) ||
                (type_is_numeric(wanted) && type_is_exact_numeric(given)) ||
                (type_is_floating(wanted) && type_is_floating(given)) ||
                (wanted.id == TYPE_TIMESTAMP && given.id == TYPE_DATE) ||
                (wanted.id == TYPE_DATE && given.id == TYPE_TIMESTAMP);
    return fits || reject(cx, SQLSTATE_COLUMN_NOT_FOUND, "it gave %s where %s was expected", type_name(given),
                          type_name(wanted));
}

String without_padding(String text)
{
    while (text.length > 0 && text.data[text.length - 1] == ' ')
        text.length--;
    return text;
}

/* One with an offset, or with a zone's name after it, becomes UTC. */
static ParseStatus parse_instant(Context *cx, String text, int64_t *timestamp)
{
    ZoneOffset offset = {0};
    ParseStatus status = parse_timestamp(text, timestamp, &offset);
    if (parse_gave_value(status)) {
        *timestamp -= offset.present ? offset.seconds * MICROS_PER_SECOND : 0;
        return PARSE_OK;
    }
    const char *blank = memrchr(text.data, ' ', text.length);
    String local = {text.data, blank ? (size_t)(blank - text.data) : 0};
    const TimeZone *zone;
    if (!blank || !parse_gave_value(parse_timestamp(local, timestamp, NULL)))
        return status;
    if (!time_zone_find(cx, (String){blank + 1, text.length - local.length - 1}, &zone)) {
        context_clear_error(cx);
        return PARSE_MALFORMED;
    }
    *timestamp = time_zone_to_instant(zone, *timestamp);
    return PARSE_OK;
}

/* A source may give a sum of integers as 12.00, or a date as its midnight. */
static ParseStatus parse_widened(Context *cx, Type type, String text, Cell *cell)
{
    if (type.id == TYPE_DATE) {
        int64_t timestamp = 0;
        ParseStatus status = parse_instant(cx, text, &timestamp);
        cell->integer = timestamp / MICROS_PER_DAY;
        return status == PARSE_OK && timestamp % MICROS_PER_DAY ? PARSE_MALFORMED : status;
    }
    Wide whole;
    char digits[NUMBER_TEXT_SIZE];
    ParseStatus status = parse_decimal(text, DECIMAL_MAX_PRECISION, 0, ROUND_TOWARD_ZERO, &whole);
    if (status != PARSE_OK)
        return status == PARSE_INEXACT ? PARSE_MALFORMED : status;
    return parse_value(type, (String){digits, format_decimal(whole, 0, digits)}, cell);
}

static ParseStatus check_string(Type type, String text)
{
    if (type_is_text(type) && !utf8_is_valid(text))
        return PARSE_MALFORMED;
    bool may_be_long = type.precision != LENGTH_UNBOUNDED && text.length > type.precision;
    return may_be_long && (!type_is_text(type) || utf8_length(text) > type.precision) ? PARSE_OVERFLOW : PARSE_OK;
}

static ParseStatus parse_remote(Context *cx, Type type, String text, Cell *cell)
{
    if (type.id == TYPE_TIMESTAMP)
        return parse_instant(cx, text, &cell->integer);
    ParseStatus status = parse_value(type, text, cell);
    if (physical_of(type) == PHYSICAL_STRING)
        return check_string(type, text);
    bool may_be_widened = type_is_integer(type) || type.id == TYPE_DATE;
    return status == PARSE_MALFORMED && may_be_widened ? parse_widened(cx, type, text, cell) : status;
}

static bool refuse_value(Context *cx, Type type, String text, ParseStatus status)
{
    const char *sqlstate = physical_of(type) == PHYSICAL_STRING ? SQLSTATE_STRING_TOO_LONG
                           : type_is_datetime(type)             ? SQLSTATE_DATETIME_OVERFLOW
                                                                : SQLSTATE_OUT_OF_RANGE;
    String shown = utf8_truncate((String){text.data, utf8_valid_length(text)}, SHOWN_VALUE_BYTES);
    return reject(cx, status == PARSE_OVERFLOW ? sqlstate : SQLSTATE_BAD_CAST, "the value '%.*s' does not fit %s",
                  (int)shown.length, shown.data, TYPE_TEXT(type));
}

/* The column has changed, unless it never had a scale of its own. */
static bool refuse_decimals(Context *cx, Type type)
{
    if (type_equal(type, type_decimal(DECIMAL_MAX_PRECISION, UNSTATED_DECIMAL_SCALE)))
        return reject(cx, SQLSTATE_OUT_OF_RANGE, "it gave more decimals than %s has: cast the column in a view there",
                      TYPE_TEXT(type));
    return reject(cx, SQLSTATE_COLUMN_NOT_FOUND, "it gave more decimals than %s has", TYPE_TEXT(type));
}

bool query_check_scale(Context *cx, const RemoteQuery *query, size_t column, Type given)
{
    Type wanted = query->types[column];
    return given.id != TYPE_DECIMAL || given.scale <= wanted.scale || wanted.id != TYPE_DECIMAL ||
           refuse_decimals(cx, wanted);
}

bool query_store(Context *cx, RemoteQuery *query, size_t column, size_t row, String text)
{
    Type type = query->types[column];
    Value value = {.is_null = !text.data};
    if (value.is_null && !type.nullable)
        return reject(cx, SQLSTATE_CONSTRAINT_VIOLATION, "it gave NULL for a column that cannot be NULL");
    if (text.length > VALUE_MAX_BYTES)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a value is longer than 64 MB");
    Cell cell = {0};
    ParseStatus status = value.is_null ? PARSE_OK : parse_remote(cx, type, text, &cell);
    if (!parse_gave_value(status))
        return refuse_value(cx, type, text, status);
    if (status == PARSE_INEXACT && type.id == TYPE_DECIMAL)
        return refuse_decimals(cx, type);
    memcpy(&value, &cell, sizeof cell);
    vector_set(&query->columns[column], row, value);
    return true;
}
