/* Values as C dates, times and intervals. */
#include "driver/convert.h"
#include "shared/ascii.h"
#include <time.h>

int64_t local_date(void)
{
    time_t now = time(NULL);
    struct tm local = {0};
    localtime_r(&now, &local);
    return date_from_civil((CivilDate){local.tm_year + 1900, local.tm_mon + 1, local.tm_mday});
}

/* Of {ts '...'} or INTERVAL '...' DAY, what is in the quotes, and in *before what precedes them. */
static String unquote(String text, String *before)
{
    *before = STRING("");
    const char *open = text.length ? memchr(text.data, '\'', text.length) : NULL;
    const char *close = open ? memchr(open + 1, '\'', (size_t)(text.data + text.length - open - 1)) : NULL;
    if (!close)
        return text;
    *before = ascii_trim((String){text.data, (size_t)(open - text.data)});
    return (String){open + 1, (size_t)(close - open - 1)};
}

Outcome text_as_moment(String text, TypeId *type, int64_t *value)
{
    String before, inner = unquote(text, &before);
    if (before.length && before.data[0] == '{')
        text = inner;
    *type = TYPE_TIMESTAMP;
    ParseStatus status = parse_timestamp(text, value, NULL);
    if (status == PARSE_MALFORMED) {
        *type = TYPE_TIME;
        status = parse_time(text, value);
    }
    return outcome_of_parse(status, FAILED_BAD_DATETIME);
}

static Outcome put_moment(SQLSMALLINT target, TypeId type, int64_t value, Outcome outcome, Slot *slot)
{
    int64_t time = type == TYPE_DATE ? 0 : timestamp_time(value),
            date = type == TYPE_DATE ? value : timestamp_date(value);
    CivilTime clock = time_to_civil(time);
    if (target == SQL_C_TYPE_TIME) {
        SQL_TIME_STRUCT result = {(SQLUSMALLINT)clock.hour, (SQLUSMALLINT)clock.minute, (SQLUSMALLINT)clock.second};
        return slot_put(slot, &result, sizeof result, clock.microsecond ? CONVERTED_WITHOUT_FRACTION : outcome);
    }
    SQL_DATE_STRUCT day = date_struct(type == TYPE_TIME ? local_date() : date);
    if (target == SQL_C_TYPE_DATE)
        return type == TYPE_TIME ? FAILED_BAD_TEXT
                                 : slot_put(slot, &day, sizeof day, time ? CONVERTED_WITHOUT_FRACTION : outcome);
    SQL_TIMESTAMP_STRUCT result = {day.year,
                                   day.month,
                                   day.day,
                                   (SQLUSMALLINT)clock.hour,
                                   (SQLUSMALLINT)clock.minute,
                                   (SQLUSMALLINT)clock.second,
                                   (SQLUINTEGER)clock.microsecond * 1000};
    return slot_put(slot, &result, sizeof result, outcome);
}

Outcome convert_to_datetime(const Conversion *conversion, const void *value, Slot *slot)
{
    TypeId type = conversion->source.id;
    if (!type_is_text(conversion->source))
        return put_moment(conversion->target.code, type, *(const int64_t *)value, CONVERTED, slot);
    int64_t moment;
    Outcome outcome = text_as_moment(*(const String *)value, &type, &moment);
    return outcome_is_error(outcome) ? FAILED_BAD_TEXT
                                     : put_moment(conversion->target.code, type, moment, outcome, slot);
}

/* The fields that a literal names after its quotes, such as DAY(3) TO SECOND. */
static bool read_qualifier(String text, IntervalFields *fields)
{
    static const char *const names[] = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
    size_t found = 0;
    for (size_t at = 0; at < text.length; at++) {
        for (IntervalField field = 0; field <= INTERVAL_FIELD_SECOND; field++) {
            String name = string_of(names[field]);
            if (!ascii_equal_ignoring_case((String){text.data + at, MIN(name.length, text.length - at)}, name))
                continue;
            fields->first = found++ ? fields->first : field;
            fields->last = field;
        }
    }
    return (found == 1 || found == 2) && fields->first <= fields->last &&
           interval_type(*fields) == interval_type((IntervalFields){fields->last});
}

Outcome text_as_interval(String text, IntervalFields fields, int64_t *value)
{
    String before, inner = unquote(text, &before);
    TypeId wanted = interval_type(fields);
    if (before.length) {
        const char *after = inner.data + inner.length;
        if (!read_qualifier((String){after, (size_t)(text.data + text.length - after)}, &fields) ||
            interval_type(fields) != wanted)
            return FAILED_BAD_TEXT;
    }
    ParseStatus status = parse_interval(inner, fields.first, fields.last, value);
    if (parse_gave_value(status) && before.length && before.data[before.length - 1] == '-')
        *value = -*value;
    return outcome_of_parse(status, FAILED_INTERVAL_OVERFLOW);
}

Outcome number_as_interval(Type type, const void *number, IntervalField field, int64_t *value)
{
    char room[VALUE_TEXT_SIZE];
    bool seconds = field == INTERVAL_FIELD_SECOND;
    Wide amount = {0};
    ParseStatus status = parse_decimal(value_as_text(type, number, room), DECIMAL_MAX_NARROW_PRECISION,
                                       seconds ? TIME_FRACTION_DIGITS : 0, ROUND_TOWARD_ZERO, &amount);
    if (__builtin_mul_overflow((int64_t)amount.low, seconds ? 1 : interval_field_units[field], value))
        return FAILED_INTERVAL_OVERFLOW;
    return outcome_of_parse(status, FAILED_INTERVAL_OVERFLOW);
}

Outcome convert_to_interval(const Conversion *conversion, const void *value, Slot *slot)
{
    IntervalFields fields = interval_fields(conversion->target.code);
    int64_t total = 0;
    Outcome outcome = CONVERTED;
    if (type_is_text(conversion->source))
        outcome = text_as_interval(*(const String *)value, fields, &total);
    else if (type_is_exact_numeric(conversion->source))
        outcome = number_as_interval(conversion->source, value, fields.first, &total);
    else
        total = *(const int64_t *)value;
    if (outcome_is_error(outcome))
        return outcome;

    SQL_INTERVAL_STRUCT interval = {(SQLINTERVAL)(conversion->target.code - INTERVAL_CODE_BASE), total < 0};
    uint64_t rest = wide_magnitude(wide_of(total)).low;
    if (rest / (uint64_t)interval_field_units[fields.first] >= powers_of_ten[conversion->leading_precision])
        return FAILED_INTERVAL_OVERFLOW;
    for (IntervalField field = fields.first; field <= fields.last; field++) {
        *interval_member(&interval, field) = (SQLUINTEGER)(rest / (uint64_t)interval_field_units[field]);
        rest %= (uint64_t)interval_field_units[field];
    }
    if (fields.last == INTERVAL_FIELD_SECOND) {
        uint64_t nanoseconds = rest * 1000, unit = powers_of_ten[9 - conversion->precision];
        interval.intval.day_second.fraction = (SQLUINTEGER)(nanoseconds / unit);
        rest = nanoseconds % unit;
    }
    return slot_put(slot, &interval, sizeof interval, rest ? CONVERTED_WITHOUT_FRACTION : outcome);
}
