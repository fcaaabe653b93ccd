/* The fields of dates, times and intervals, and rounding to a unit. */
#include "function/registry.h"
#include "function/time/moment.h"
#include "shared/type_table.h"

const char *const month_names[12] = {"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};
const char *const weekday_names[7] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

static ALWAYS_INLINE int64_t field_of_date(TimeUnit unit, int64_t date)
{
    CivilDate civil = date_to_civil(date);
    switch (unit) {
    case UNIT_DAY:
        return civil.day;
    case UNIT_MONTH:
        return civil.month;
    case UNIT_QUARTER:
        return (civil.month + 2) / 3;
    case UNIT_YEAR:
        return civil.year;
    case UNIT_ISOYEAR:
        return iso_year_of(date);
    case UNIT_DECADE:
        return civil.year / 10;
    case UNIT_CENTURY:
        return (civil.year + 99) / 100;
    case UNIT_MILLENNIUM:
        return (civil.year + 999) / 1000;
    case UNIT_DOW:
        return (days_since_monday(date) + 1) % 7 + 1;
    case UNIT_ISODOW:
        return days_since_monday(date) + 1;
    case UNIT_DOY:
        return (uint32_t)date - (uint32_t)first_day_of_year(civil.year) + 1;
    default:
        return iso_week_of(date);
    }
}

/* Units below the second count from the start of the minute. */
static int64_t field_of_time(TimeUnit unit, int64_t time)
{
    if (unit == UNIT_HOUR)
        return time % MICROS_PER_DAY / MICROS_PER_HOUR;
    if (unit == UNIT_MINUTE)
        return time % MICROS_PER_HOUR / MICROS_PER_MINUTE;
    int64_t in_minute = time % MICROS_PER_MINUTE;
    return unit == UNIT_NANOSECOND ? in_minute * 1000 : in_minute / time_units[unit].microseconds;
}

static bool extract(Call *call, size_t row)
{
    int64_t moment = moment_at(call, 1, row);
    if (call->unit == UNIT_EPOCH)
        return give_integer(call, row, floor_divide(moment, MICROS_PER_SECOND));
    if (call->unit < UNIT_DAY)
        return give_integer(call, row, field_of_time(call->unit, timestamp_time(moment)));
    return give_integer(call, row, field_of_date(call->unit, timestamp_date(moment)));
}

#define FOR_UNIT(unit, compute)                   \
    case unit:                                    \
        for (size_t row = 0; row < count; row++)  \
            out[row] = compute(unit, dates[row]); \
        return true

VECTORISED static bool extract_from_dates(TimeUnit unit, const int64_t *restrict dates, int64_t *restrict out,
                                          size_t count)
{
    switch (unit) {
        FOR_UNIT(UNIT_YEAR, field_of_date);
        FOR_UNIT(UNIT_QUARTER, field_of_date);
        FOR_UNIT(UNIT_MONTH, field_of_date);
        FOR_UNIT(UNIT_DAY, field_of_date);
        FOR_UNIT(UNIT_DOW, field_of_date);
        FOR_UNIT(UNIT_ISODOW, field_of_date);
        FOR_UNIT(UNIT_DOY, field_of_date);
        FOR_UNIT(UNIT_WEEK, field_of_date);
    default:
        return false;
    }
}

static ALWAYS_INLINE bool extract_clock_field(Call *call, uint64_t length, uint64_t period)
{
    const uint64_t *restrict in = call->arguments[1].values;
    uint64_t *restrict out = call->result.values;
    for (size_t row = 0, count = call->count; row < count; row++)
        out[row] = (in[row] - (uint64_t)TIMESTAMP_MIN) / length % period;
    return true;
}

static bool extract_batch(Call *call)
{
    int64_t room[VECTOR_CAPACITY];
    if (call->unit == UNIT_HOUR && call->arguments[1].type.id != TYPE_DATE)
        return extract_clock_field(call, MICROS_PER_HOUR, 24);
    if (call->unit == UNIT_MINUTE && call->arguments[1].type.id != TYPE_DATE)
        return extract_clock_field(call, MICROS_PER_MINUTE, 60);
    if (call->unit == UNIT_SECOND && call->arguments[1].type.id != TYPE_DATE)
        return extract_clock_field(call, MICROS_PER_SECOND, 60);
    return call->unit >= UNIT_DAY &&
           extract_from_dates(call->unit, dates_of(call, 1, room), call->result.integers, call->count);
}

static bool extract_from_interval(Call *call, size_t row)
{
    int64_t value = integer_at(call, 1, row);
    const TimeUnitInfo *unit = &time_units[call->unit];
    if (call->arguments[1].type.id == TYPE_INTERVAL_YEAR_MONTH) {
        if (call->unit == UNIT_QUARTER)
            return give_integer(call, row, value % 12 / 3 + 1);
        return give_integer(call, row, call->unit == UNIT_MONTH ? value % 12 : unit->months ? value / unit->months : 0);
    }
    if (call->unit < UNIT_DAY)
        return give_integer(call, row, field_of_time(call->unit, value));
    int64_t length = call->unit == UNIT_EPOCH ? MICROS_PER_SECOND : unit->microseconds;
    return give_integer(call, row, length ? value / length : 0);
}

static bool bind_extract(Binding *binding)
{
    TimeUnit unit = bound_unit(binding);
    Type type = binding->types[1];
    bool applies = unit == UNIT_EPOCH       ? type.id != TYPE_INTERVAL_YEAR_MONTH
                   : type.id == TYPE_TIME   ? unit < UNIT_DAY
                   : type_is_interval(type) ? unit < UNIT_DOW
                                            : true;
    return applies || refuse_unit(binding, unit, TYPE_TEXT(type));
}

static ALWAYS_INLINE int64_t start_of_period(TimeUnit unit, int64_t date)
{
    CivilDate civil = date_to_civil(date);
    switch (unit) {
    case UNIT_WEEK:
        return date - days_since_monday(date);
    case UNIT_MONTH:
        return date + 1 - civil.day;
    case UNIT_QUARTER:
        return date_from_civil((CivilDate){civil.year, (civil.month - 1) / 3 * 3 + 1, 1});
    case UNIT_YEAR:
        return first_day_of_year(civil.year);
    case UNIT_ISOYEAR:
        date = first_day_of_year(iso_year_of(date)) + 3;
        return date + 1 - date_iso_weekday(date);
    case UNIT_DECADE:
        return first_day_of_year(civil.year / 10 * 10);
    case UNIT_CENTURY:
        return first_day_of_year((civil.year - 1) / 100 * 100 + 1);
    default:
        return first_day_of_year((civil.year - 1) / 1000 * 1000 + 1);
    }
}

static int64_t round_down(TimeUnit unit, int64_t moment)
{
    if (unit > UNIT_DAY)
        return start_of_period(unit, timestamp_date(moment)) * MICROS_PER_DAY;
    return moment - floor_modulo(moment, MAX(time_units[unit].microseconds, 1));
}

/* A period and a half past its start lies well within the next one, whatever their lengths. */
static int64_t next_period(TimeUnit unit, int64_t start)
{
    int64_t length = time_units[unit].microseconds + time_units[unit].months * 30 * MICROS_PER_DAY;
    return round_down(unit, start + length + length / 2);
}

/* The first decade begins with the calendar, so that this cannot fail. */
static bool truncate_moment(Call *call, size_t row)
{
    return give_moment(call, row, MAX(round_down(call->unit, moment_at(call, 1, row)), TIMESTAMP_MIN));
}

static bool raise_moment(Call *call, size_t row)
{
    int64_t moment = moment_at(call, 1, row), below = round_down(call->unit, moment);
    int64_t above = below == moment ? moment : next_period(call->unit, below);
    bool to_nearest = call->function->variant;
    return give_moment(call, row, to_nearest && moment - below < above - moment ? below : above);
}

VECTORISED static bool truncate_dates(TimeUnit unit, const int64_t *restrict dates, int64_t *restrict out, size_t count)
{
    switch (unit) {
        FOR_UNIT(UNIT_YEAR, start_of_period);
        FOR_UNIT(UNIT_QUARTER, start_of_period);
        FOR_UNIT(UNIT_MONTH, start_of_period);
        FOR_UNIT(UNIT_WEEK, start_of_period);
    case UNIT_DAY:
        memcpy(out, dates, count * sizeof *out);
        return true;
    default:
        return false;
    }
}

static ALWAYS_INLINE bool truncate_clock(Call *call, uint64_t length)
{
    const uint64_t *restrict in = call->arguments[1].values;
    uint64_t *restrict out = call->result.values;
    for (size_t row = 0, count = call->count; row < count; row++)
        out[row] = in[row] - (in[row] - (uint64_t)TIMESTAMP_MIN) % length;
    return true;
}

static bool truncate_batch(Call *call)
{
    int64_t room[VECTOR_CAPACITY];
    if (call->unit >= UNIT_SECOND && call->unit <= UNIT_HOUR && call->type.id != TYPE_DATE)
        return call->unit == UNIT_HOUR     ? truncate_clock(call, MICROS_PER_HOUR)
               : call->unit == UNIT_MINUTE ? truncate_clock(call, MICROS_PER_MINUTE)
                                           : truncate_clock(call, MICROS_PER_SECOND);
    if (call->unit < UNIT_DAY ||
        !truncate_dates(call->unit, dates_of(call, 1, room), call->result.integers, call->count))
        return false;
    uint64_t *out = call->result.values;
    for (size_t row = 0, count = call->type.id == TYPE_TIMESTAMP ? call->count : 0; row < count; row++)
        out[row] *= MICROS_PER_DAY;
    return true;
}

static bool bind_rounding(Binding *binding)
{
    TimeUnit unit = bound_unit(binding);
    return unit < (binding->result.id == TYPE_TIME ? UNIT_DAY : UNIT_DOW) ||
           refuse_unit(binding, unit, TYPE_TEXT(binding->result));
}

VECTORISED static bool last_day(Call *call)
{
    const int64_t *restrict dates = call->arguments[0].integers;
    int64_t *restrict out = call->result.integers;
    for (size_t row = 0, count = call->count; row < count; row++) {
        CivilDate civil = date_to_civil(dates[row]);
        out[row] = date_from_civil((CivilDate){civil.year, civil.month + 1, 0});
    }
    return true;
}

static bool day_name(Call *call, size_t row)
{
    return give_text(call, row, string_of(weekday_names[date_iso_weekday(integer_at(call, 0, row)) - 1]));
}

static bool month_name(Call *call, size_t row)
{
    return give_text(call, row, string_of(month_names[date_to_civil(integer_at(call, 0, row)).month - 1]));
}

static const Function functions[] = {
    {"EXTRACT", "unit, datetime -> bigint", extract, FUNCTION_CHEAP,
     "`EXTRACT(YEAR FROM t)`: one field. WEEK is the ISO week, DOW is 1 on Sunday, and units below SECOND count from "
     "the start of the minute.",
     extract_batch, bind_extract, .aliases = "DATE_PART DATEPART", .syntax = "EXTRACT(#1 FROM $2)"},
    {"EXTRACT", "unit, interval -> bigint", extract_from_interval, .bind = bind_extract,
     .syntax = "EXTRACT(#1 FROM $2)"},
    {"DATE_TRUNC", "unit, datetime -> first", truncate_moment, 0,
     "The start of the unit that holds the time. A week starts on Monday.", truncate_batch, bind_rounding,
     .aliases = "TIMESTAMP_TRUNC DATETIME_TRUNC TIME_TRUNC"},
    {"DATE_CEIL", "unit, datetime -> first", raise_moment, FUNCTION_FAILS,
     "The first start of a unit that is not before the time.", .bind = bind_rounding},
    {"DATE_ROUND", "unit, datetime -> first", raise_moment, FUNCTION_FAILS, "The nearest start of a unit.",
     .bind = bind_rounding, .variant = true},
    {"LAST_DAY", "date -> date", NULL, 0, "The last day of the month.", last_day},
    {"DAYNAME", "date -> text", day_name, 0, "The day of the week, in English."},
    {"MONTHNAME", "date -> text", month_name, 0, "The month, in English."},
};

const Family time_field_family = {"Dates and times", SCALARS(functions)};
