/* Times to and from text by a pattern, and from their fields. */
#include "function/decimal.h"
#include "function/registry.h"
#include "function/text/search.h"
#include "function/time/moment.h"
#include "function/time/time_pattern.h"
#include "shared/ascii.h"

enum {
    LONGEST_FIELD = 9 /* "September" */
};

static const char *const half_days[] = {"AM", "PM"};

typedef struct KeptPattern {
    String text;
    TimePattern pattern;
} KeptPattern;

/* The first pattern is kept, which serves for a constant; any other is compiled for its row. */
static const TimePattern *pattern_at(Call *call, size_t row)
{
    Context *cx = call->cx;
    String text = text_at(call, 1, row);
    KeptPattern *kept = call->memo;
    if (kept && string_equal(kept->text, text))
        return &kept->pattern;
    Arena *arena = kept ? call->arena : &cx->arena;
    Value copy = {.string = text};
    KeptPattern *made = scratch_array(cx, arena, KeptPattern, 1);
    if (!made || !value_keep(cx, arena, PHYSICAL_STRING, &copy) ||
        !time_pattern_compile(cx, arena, made->text = copy.string, &made->pattern))
        return NULL;
    call->memo = kept ? kept : made;
    return &made->pattern;
}

static int64_t field_of(PatternField field, int64_t date, CivilDate day, CivilTime time)
{
    switch (field) {
    case FIELD_YEAR:
        return day.year;
    case FIELD_SHORT_YEAR:
        return day.year % 100;
    case FIELD_MONTH:
    case FIELD_MONTH_NAME:
        return day.month;
    case FIELD_DAY:
        return day.day;
    case FIELD_HOUR:
        return time.hour;
    case FIELD_HOUR_OF_12:
        return (time.hour + 11) % 12 + 1;
    case FIELD_HALF_DAY:
        return time.hour / 12 + 1;
    case FIELD_MINUTE:
        return time.minute;
    case FIELD_SECOND:
        return time.second;
    case FIELD_FRACTION:
        return time.microsecond;
    case FIELD_QUARTER:
        return (day.month + 2) / 3;
    case FIELD_ISO_WEEK:
        return iso_week_of(date);
    case FIELD_DAY_NAME:
        return date_iso_weekday(date);
    case FIELD_DAY_OF_WEEK:
        return date_iso_weekday(date) % 7 + 1;
    case FIELD_DAY_OF_YEAR:
        return date - first_day_of_year(day.year) + 1;
    default:
        return 0;
    }
}

/* Words count from 1. Empty past the last. */
static String word_of(const PatternItem *item, int64_t number)
{
    const char *const *words = item->field == FIELD_MONTH_NAME ? month_names
                               : item->field == FIELD_DAY_NAME ? weekday_names
                                                               : half_days;
    int64_t count = item->field == FIELD_MONTH_NAME ? 12 : item->field == FIELD_DAY_NAME ? 7 : 2;
    String word = string_of(number <= count ? words[number - 1] : "");
    return (String){word.data, item->width ? MIN(word.length, item->width) : word.length};
}

static char *write_item(const PatternItem *item, int64_t value, char *out)
{
    if (item->field == FIELD_LITERAL)
        return mempcpy(out, item->literal.data, item->literal.length);
    if (item->field >= FIELD_MONTH_NAME) {
        String word = word_of(item, value);
        for (size_t i = 0; i < word.length; i++)
            *out++ = item->is_upper ? ascii_upper(word.data[i]) : word.data[i];
        return out;
    }
    if (item->field == FIELD_FRACTION)
        value /= (int64_t)powers_of_ten[TIME_FRACTION_DIGITS - item->width];
    size_t digits = item->width;
    while ((uint64_t)value >= powers_of_ten[digits])
        digits++;
    format_digits((uint64_t)value, digits, out);
    return out + digits;
}

static bool write_moment(Call *call, size_t row)
{
    const TimePattern *pattern = pattern_at(call, row);
    char *start =
        pattern ? call_text_room(call, row, text_at(call, 1, row).length + LONGEST_FIELD * pattern->count) : NULL;
    if (!start)
        return false;
    int64_t moment = moment_at(call, 0, row), date = timestamp_date(moment);
    CivilDate day = date_to_civil(date);
    CivilTime time = time_to_civil(timestamp_time(moment));
    char *out = start;
    for (size_t i = 0; i < pattern->count; i++)
        out = write_item(&pattern->items[i], field_of(pattern->items[i].field, date, day, time), out);
    return give_text(call, row, (String){start, (size_t)(out - start)});
}

/* Returns the bytes read, or 0 if the text does not start with the item. */
static size_t read_item(const PatternItem *item, String text, int64_t *value)
{
    if (item->field == FIELD_LITERAL)
        return string_starts_with(text, item->literal) ? item->literal.length : 0;
    if (item->field >= FIELD_MONTH_NAME) {
        String word;
        for (*value = 1; (word = word_of(item, *value)).length > 0; ++*value)
            if (ascii_equal_ignoring_case(word, (String){text.data, MIN(text.length, word.length)}))
                break;
        return word.length;
    }
    size_t most = item->field == FIELD_YEAR       ? 4
                  : item->field == FIELD_FRACTION ? TIME_FRACTION_DIGITS
                                                  : MAX(item->width, 2);
    size_t digits = 0;
    for (*value = 0; digits < MIN(most, text.length) && ascii_is_digit(text.data[digits]); digits++)
        *value = *value * 10 + (text.data[digits] - '0');
    if (item->field == FIELD_FRACTION)
        *value *= (int64_t)powers_of_ten[TIME_FRACTION_DIGITS - digits];
    return digits;
}

static bool join_moment(const int64_t *fields, int64_t *moment)
{
    for (PatternField field = FIELD_YEAR; field <= FIELD_SECOND; field++)
        if (fields[field] < 0 || fields[field] > 9999)
            return false;
    CivilDate day = {(int32_t)fields[FIELD_YEAR], (int32_t)fields[FIELD_MONTH], (int32_t)fields[FIELD_DAY]};
    CivilTime time = {(int32_t)fields[FIELD_HOUR], (int32_t)fields[FIELD_MINUTE], (int32_t)fields[FIELD_SECOND],
                      (int32_t)fields[FIELD_FRACTION]};
    *moment = date_from_civil(day) * MICROS_PER_DAY + time_from_civil(time);
    return civil_date_is_valid(day) && time.hour < 24 && time.minute < 60 && time.second < 60;
}

static bool read_fields(const TimePattern *pattern, String text, int64_t *moment)
{
    int64_t fields[FIELD_COUNT] = {[FIELD_YEAR] = 1970, [FIELD_MONTH] = 1, [FIELD_DAY] = 1};
    for (size_t i = 0; i < pattern->count; i++) {
        PatternField field = pattern->items[i].field;
        size_t length = read_item(&pattern->items[i], text, &fields[field]);
        if (length == 0)
            return false;
        text = string_from(text, length);
        if (field == FIELD_SHORT_YEAR)
            fields[FIELD_YEAR] = fields[field] + (fields[field] < 70 ? 2000 : 1900);
        else if (field == FIELD_MONTH_NAME || field == FIELD_HOUR_OF_12)
            fields[field == FIELD_MONTH_NAME ? FIELD_MONTH : FIELD_HOUR] = fields[field];
    }
    if (fields[FIELD_HALF_DAY] && fields[FIELD_HOUR] <= 12)
        fields[FIELD_HOUR] = fields[FIELD_HOUR] % 12 + 12 * (fields[FIELD_HALF_DAY] - 1);
    if (text.length > 0 || !join_moment(fields, moment))
        return false;
    int64_t day_of_year = fields[FIELD_DAY_OF_YEAR];
    if (day_of_year && fields[FIELD_MONTH] == 1 && fields[FIELD_DAY] == 1)
        *moment += (day_of_year - 1) * MICROS_PER_DAY;
    return day_of_year <= 365 + is_leap_year((int32_t)fields[FIELD_YEAR]);
}

static bool read_moment(Call *call, size_t row)
{
    const TimePattern *pattern = pattern_at(call, row);
    String text = ascii_trim(text_at(call, 0, row));
    int64_t moment;
    if (pattern && !read_fields(pattern, text, &moment))
        return call_reject(call, row, SQLSTATE_BAD_DATETIME, "'%.*s' is not a time of the form '%.*s'", EXCERPT(text),
                           EXCERPT(text_at(call, 1, row)));
    return pattern && give_moment(call, row, moment);
}

static bool make_moment(Call *call, size_t row)
{
    static const PatternField order[] = {FIELD_YEAR, FIELD_MONTH, FIELD_DAY, FIELD_HOUR, FIELD_MINUTE, FIELD_SECOND};
    int64_t fields[FIELD_COUNT] = {[FIELD_YEAR] = 1970, [FIELD_MONTH] = 1, [FIELD_DAY] = 1}, moment;
    for (size_t i = 0; i < call->argument_count; i++)
        fields[order[i + (call->type.id == TYPE_TIME ? 3 : 0)]] = integer_at(call, i, row);
    if (!join_moment(fields, &moment))
        return call_reject(call, row, SQLSTATE_DATETIME_OVERFLOW, "the fields given to %s are not a valid %s",
                           call->function->name, TYPE_TEXT(call->type));
    return give_moment(call, row, moment);
}

VECTORISED static bool make_dates(Call *call)
{
    Argument years = call->arguments[0], months = call->arguments[1], days = call->arguments[2];
    int64_t *restrict out = call->result.integers;
    bool valid = true;
    for (size_t row = 0, count = call->count; row < count; row++) {
        int64_t year = years.integers[row & years.row_mask], month = months.integers[row & months.row_mask];
        int64_t day = days.integers[row & days.row_mask];
        CivilDate date = {(int32_t)year, (int32_t)month, (int32_t)day};
        valid &= (uint64_t)(year | month | day) <= INT32_MAX && civil_date_is_valid(date);
        out[row] = date_from_civil(date);
    }
    return valid;
}

static const Function functions[] = {
    {"TO_CHAR", "datetime, text -> text", write_moment, FUNCTION_FAILS,
     "The time written by a pattern: Java's `yyyy-MM-dd HH:mm:ss`, SQL's `YYYY-MM-DD HH24:MI:SS` or `%Y-%m-%d "
     "%H:%M:%S`. With no pattern, a CAST to VARCHAR.",
     .aliases = "DATE_FORMAT STRFTIME"},
    {"TO_DATE", "text, text -> date", read_moment, FUNCTION_FAILS,
     "Text read by a pattern as TO_CHAR takes, or by CAST."},
    {"TO_TIME", "text, text -> time", read_moment, FUNCTION_FAILS, "As TO_DATE, for a TIME."},
    {"TO_TIMESTAMP", "text, text -> timestamp", read_moment, FUNCTION_FAILS, "As TO_DATE, for a TIMESTAMP."},
    {"MAKE_DATE", "integer, integer, integer -> date", make_moment, FUNCTION_FAILS, "From a year, month and day.",
     make_dates},
    {"MAKE_TIME", "integer, integer, integer -> time", make_moment, FUNCTION_FAILS, "From an hour, minute and second."},
    {"MAKE_TIMESTAMP", "integer, integer, integer, integer, integer, integer -> timestamp", make_moment, FUNCTION_FAILS,
     "From all six."},
};

const Family time_format_family = {"Dates and times", SCALARS(functions)};
