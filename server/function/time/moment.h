/* moment.h: what the date and time functions share. A moment is a DATE, TIME or TIMESTAMP as microseconds since 1970.
 */
#pragma once
#include "function/call.h"
#include "shared/calendar.h"

static inline int64_t moment_at(const Call *call, size_t argument, size_t row)
{
    int64_t value = integer_at(call, argument, row);
    return call->arguments[argument].type.id == TYPE_DATE ? value * MICROS_PER_DAY : value;
}

/* In the result's type: a DATE drops the time of day, and a TIME wraps around midnight. */
static inline bool give_moment(Call *call, size_t row, Int128 moment)
{
    if (call->type.id == TYPE_TIME)
        return give_integer(call, row, timestamp_time((int64_t)(moment % MICROS_PER_DAY)));
    if (moment < TIMESTAMP_MIN || moment > TIMESTAMP_MAX)
        return call_overflow(call, row);
    return give_integer(call, row, call->type.id == TYPE_DATE ? timestamp_date((int64_t)moment) : (int64_t)moment);
}

/* Counted from the first timestamp, they divide as unsigned numbers. */
static inline void dates_of_timestamps(const int64_t *restrict timestamps, size_t count, int64_t *restrict dates)
{
    for (size_t row = 0; row < count; row++)
        dates[row] = (int64_t)(((uint64_t)timestamps[row] - (uint64_t)TIMESTAMP_MIN) / MICROS_PER_DAY) + DATE_MIN;
}

/* The date of each row of an argument, in `room` if it is a TIMESTAMP. */
static inline const int64_t *dates_of(const Call *call, size_t argument, int64_t *restrict room)
{
    const int64_t *values = call->arguments[argument].integers;
    if (call->arguments[argument].type.id == TYPE_DATE)
        return values;
    dates_of_timestamps(values, call->count, room);
    return room;
}

static inline int64_t first_day_of_year(int32_t year)
{
    return date_from_civil((CivilDate){year, 1, 1});
}

/* From 0 for Monday, which the first date was. In 32 bits, so that loops over it vectorise. */
static inline uint32_t days_since_monday(int64_t date)
{
    return ((uint32_t)date - (uint32_t)DATE_MIN) % 7;
}

/* An ISO week belongs to the year of its Thursday. */
static inline int32_t iso_year_of(int64_t date)
{
    return date_to_civil((int32_t)((uint32_t)date + 3 - days_since_monday(date))).year;
}

static inline int64_t iso_week_of(int64_t date)
{
    return ((uint32_t)date + 3 - days_since_monday(date) - (uint32_t)first_day_of_year(iso_year_of(date))) / 7 + 1;
}

/* The unit that is the call's first argument. */
static inline TimeUnit bound_unit(const Binding *binding)
{
    TimeUnit unit = UNIT_COUNT;
    time_unit_find(binding->constants[0]->string, &unit);
    return unit;
}

static inline bool refuse_unit(const Binding *binding, TimeUnit unit, const char *what)
{
    return reject(binding->cx, SQLSTATE_SYNTAX, "the unit %s does not apply to %s", time_units[unit].name, what);
}

extern const char *const month_names[12];
/* From Monday. */
extern const char *const weekday_names[7];
