#include "source/kafka/message_rows.h"

#include <stdio.h>
#include <strings.h>

#include "function/time/time_zone.h"
#include "shared/calendar.h"
#include "shared/number_text.h"
#include "shared/utf8.h"
#include "source/kafka/message_fields.h"
#include "source/text/convert.h"

enum {
    QUOTED_VALUE_BYTES = 80,
    EPOCH_DIGITS = 18
};

/* 2001 to 2286. Digits in quotes are an epoch only there, since 20240304 is a date. */
#define LIKELY_EPOCH_MIN (INT64_C(1000000000) * MICROS_PER_SECOND)
#define LIKELY_EPOCH_MAX (10 * LIKELY_EPOCH_MIN)

_Static_assert((int)KAFKA_POLL_CAPACITY <= (int)VECTOR_CAPACITY, "a poll must fit a batch");

struct MessageRows {
    Context *cx;
    MessageLayout layout;
    MessageFields *fields;
    Arena scratch;
    size_t count;
    const char *reasons[VECTOR_CAPACITY];
    uint8_t refusals[VECTOR_CAPACITY];
};

static const Spelling json_spelling = {.decimal_mark = '.', .has_exact_text = true};

static bool event_period_of(const char *name, TimeUnit *unit)
{
    for (*unit = UNIT_MINUTE; *unit <= UNIT_YEAR; (*unit)++) {
        size_t length = strlen(time_units[*unit].name);
        if (strncasecmp(name, time_units[*unit].name, length) == 0 && strcasecmp(name + length, "_START") == 0)
            return true;
    }
    return false;
}

static bool is_derived(const MessageLayout *layout, size_t column, TimeUnit *unit)
{
    return layout->time_column >= 0 && (ptrdiff_t)column != layout->time_column &&
           event_period_of(layout->columns[column].name, unit);
}

static void free_scratch(void *reader)
{
    arena_free(&((MessageRows *)reader)->scratch);
}

MessageRows *message_rows_new(Context *cx, MessageLayout layout)
{
    MessageRows *reader = arena_new(cx, MessageRows);
    const char **paths = arena_array(cx, const char *, layout.column_count);
    if (failed(cx))
        return NULL;
    for (size_t i = 0; i < layout.column_count; i++) {
        const MessageColumn *column = &layout.columns[i];
        TimeUnit unit;
        paths[i] = column->path;
        if (is_derived(&layout, i, &unit) && column->type.id != TYPE_TIMESTAMP &&
            (unit < UNIT_DAY || column->type.id != TYPE_DATE))
            return fail(cx, SQLSTATE_BAD_ARGUMENT, "column \"%s\" comes from the event's time, so it must be a %s",
                        column->name, unit < UNIT_DAY ? "TIMESTAMP" : "DATE or a TIMESTAMP");
    }
    reader->cx = cx;
    reader->layout = layout;
    reader->scratch.budget = cx->arena.budget;
    reader->fields = message_fields_new(cx, paths, layout.column_count);
    return reader->fields && context_defer(cx, free_scratch, reader) ? reader : NULL;
}

static bool read_epoch(TimeUnit unit, String field, int64_t *instant)
{
    unsigned scale = unit == UNIT_SECOND ? 6 : unit == UNIT_MILLISECOND ? 3 : 0;
    return field.length > 0 && parse_gave_value(parse_narrow_decimal(field, EPOCH_DIGITS, scale, instant)) &&
           (!field_was_quoted(field) || (*instant >= LIKELY_EPOCH_MIN && *instant < LIKELY_EPOCH_MAX));
}

/* As convert_fields, but a number is an instant. */
static void convert_timestamps(MessageRows *reader, Type type, String *fields, Vector *out)
{
    for (size_t row = 0; row < reader->count; row++) {
        int64_t instant;
        if (read_epoch(reader->layout.epoch_unit, fields[row], &instant)) {
            bool is_in_range = instant >= TIMESTAMP_MIN + MICROS_PER_DAY && instant <= TIMESTAMP_MAX - MICROS_PER_DAY;
            out->integers[row] = is_in_range ? time_zone_to_local(context_zone(reader->cx), instant) : 0;
            reader->refusals[row] = is_in_range ? REFUSAL_NONE : REFUSAL_OUT_OF_RANGE;
        } else {
            Vector one = vector_slice(*out, row);
            convert_fields(reader->cx, type, &json_spelling, &fields[row], 1, &one, &reader->refusals[row]);
        }
    }
}

static bool explain_refusal(MessageRows *reader, size_t column, Type type, size_t row)
{
    const char *name = reader->layout.columns[column].name;
    String value = utf8_truncate(message_fields_of(reader->fields, column)[row], QUOTED_VALUE_BYTES);
    size_t size = strlen(name) + QUOTED_VALUE_BYTES + 2 * (size_t)REASON_SIZE;
    char why[REASON_SIZE], *reason = scratch_array(reader->cx, &reader->scratch, char, size);
    if (!reason)
        return false;
    Refusal refusal = reader->refusals[row];
    refusal_reason(refusal == REFUSAL_AMBIGUOUS_DATE ? REFUSAL_MALFORMED : refusal, type, why, sizeof why);
    if (refusal == REFUSAL_NULL)
        snprintf(reason, size, "column \"%s\" needs a value", name);
    else
        snprintf(reason, size, "column \"%s\": \"%.*s\" %s", name, (int)value.length, value.data, why);
    reader->reasons[row] = reason;
    return true;
}

static bool read_column(MessageRows *reader, size_t column, Type type, Vector *out)
{
    Context *cx = reader->cx;
    size_t count = reader->count;
    String *fields = scratch_array(cx, &reader->scratch, String, count);
    if (!fields || !vector_new(cx, &reader->scratch, physical_of(type), count, true, out))
        return false;
    memcpy(fields, message_fields_of(reader->fields, column), count * sizeof *fields);
    memset(reader->refusals, REFUSAL_NONE, count);
    if (type.id == TYPE_TIMESTAMP)
        convert_timestamps(reader, type, fields, out);
    else if (!convert_fields(cx, type, &json_spelling, fields, count, out, reader->refusals))
        return true;
    for (size_t row = 0; row < count; row++)
        if (reader->refusals[row] && !reader->reasons[row] && !explain_refusal(reader, column, type, row))
            return false;
    return true;
}

static int64_t period_start(TimeUnit unit, int64_t timestamp)
{
    if (unit <= UNIT_DAY)
        return timestamp - floor_modulo(timestamp, time_units[unit].microseconds);
    int64_t date = timestamp_date(timestamp);
    if (unit == UNIT_WEEK)
        return MAX((date - date_iso_weekday(date) % 7) * MICROS_PER_DAY, TIMESTAMP_MIN);
    CivilDate civil = date_to_civil(date);
    civil.month -= (civil.month - 1) % (int32_t)time_units[unit].months;
    civil.day = 1;
    return date_from_civil(civil) * MICROS_PER_DAY;
}

static bool derive_column(MessageRows *reader, const int64_t *times, TimeUnit unit, Type type, Vector *out)
{
    if (!vector_new(reader->cx, &reader->scratch, PHYSICAL_INT64, reader->count, false, out))
        return false;
    for (size_t row = 0; row < reader->count; row++) {
        int64_t start = reader->reasons[row] ? 0 : period_start(unit, times[row]);
        out->integers[row] = type.id == TYPE_DATE ? timestamp_date(start) : start;
    }
    return true;
}

static bool read_columns(MessageRows *reader, Vector *columns)
{
    const MessageLayout *layout = &reader->layout;
    Vector times = {0};
    if (layout->time_column >= 0 &&
        !read_column(reader, (size_t)layout->time_column, type_with_nullable(type_of(TYPE_TIMESTAMP), false), &times))
        return false;
    for (size_t i = 0; i < layout->column_count && !failed(reader->cx); i++) {
        Type type = layout->columns[i].type;
        TimeUnit unit;
        if (times.integers && is_derived(layout, i, &unit))
            derive_column(reader, times.integers, unit, type, &columns[i]);
        else if ((ptrdiff_t)i == layout->time_column && type.id == TYPE_TIMESTAMP)
            columns[i] = times;
        else
            read_column(reader, i, type, &columns[i]);
    }
    return !failed(reader->cx);
}

static bool keep_good_rows(MessageRows *reader, Batch *rows)
{
    uint32_t good[VECTOR_CAPACITY];
    size_t count = 0;
    for (uint32_t row = 0; row < reader->count; row++) {
        good[count] = row;
        count += !reader->reasons[row];
    }
    if (count < rows->count && !batch_take(reader->cx, &reader->scratch, rows, good, count, rows))
        return false;
    for (size_t i = 0; i < rows->column_count; i++)
        vector_drop_unused_nulls(&rows->columns[i], count);
    return true;
}

bool message_rows_read(MessageRows *reader, KafkaMessageList messages, Batch *rows, const char *const **reasons)
{
    arena_reset(&reader->scratch);
    reader->count = messages.count;
    for (size_t row = 0; row < messages.count; row++)
        if (!message_fields_split(reader->fields, &reader->scratch, row, messages.items[row].text,
                                  &reader->reasons[row]))
            return false;
    size_t width = reader->layout.column_count;
    *rows = (Batch){scratch_array(reader->cx, &reader->scratch, Vector, width), width, messages.count};
    *reasons = reader->reasons;
    return rows->columns && read_columns(reader, rows->columns) && keep_good_rows(reader, rows);
}
