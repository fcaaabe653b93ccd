/* calendar.h: the proleptic Gregorian calendar. A date is days since 1970-01-01; a time is microseconds. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define MICROS_PER_SECOND INT64_C(1000000)
#define MICROS_PER_MINUTE (60 * MICROS_PER_SECOND)
#define MICROS_PER_HOUR (60 * MICROS_PER_MINUTE)
#define MICROS_PER_DAY (24 * MICROS_PER_HOUR)

/* 0001-01-01 to 9999-12-31. */
#define DATE_MIN INT64_C(-719162)
#define DATE_MAX INT64_C(2932896)
#define TIMESTAMP_MIN (DATE_MIN * MICROS_PER_DAY)
#define TIMESTAMP_MAX ((DATE_MAX + 1) * MICROS_PER_DAY - 1)

typedef struct CivilDate {
    int32_t year, month, day; /* months and days count from 1 */
} CivilDate;

typedef struct CivilTime {
    int32_t hour, minute, second, microsecond;
} CivilTime;

/* For a positive divisor. */
static inline int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static inline int64_t floor_modulo(int64_t value, int64_t divisor)
{
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}

static inline bool is_leap_year(int32_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static inline int32_t days_in_month(int32_t year, int32_t month)
{
    return month == 2 ? 28 + is_leap_year(year) : 30 + ((month ^ (month >> 3)) & 1);
}

static inline bool civil_date_is_valid(CivilDate date)
{
    return date.year >= 1 && date.year <= 9999 && date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= days_in_month(date.year, date.month);
}

/* The conversions count from 1 March of the year -400, so that leap days come last and nothing is negative. They
 * are right from there to the year 1,000,000, and harmless beyond. */
enum {
    CALENDAR_YEAR_SHIFT = 400,
    CALENDAR_DAY_SHIFT = 719468 + 146097
};

static inline int64_t date_from_civil(CivilDate date)
{
    uint32_t early = date.month <= 2;
    uint32_t year = (uint32_t)date.year + CALENDAR_YEAR_SHIFT - early;
    uint32_t month = (uint32_t)date.month + (early ? 9 : 0U - 3);
    uint32_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + (uint32_t)date.day - 1;
    return (int64_t)days - CALENDAR_DAY_SHIFT;
}

static inline CivilDate date_to_civil(int64_t date)
{
    uint32_t quarter_days = 4 * ((uint32_t)date + CALENDAR_DAY_SHIFT) + 3;
    uint32_t century = quarter_days / 146097, in_century = quarter_days % 146097 | 3;
    uint32_t day_of_year = in_century % 1461 / 4;
    uint32_t month = (5 * day_of_year + 2) / 153, early = month >= 10;
    return (CivilDate){(int32_t)(100 * century + in_century / 1461 + early) - CALENDAR_YEAR_SHIFT,
                       (int32_t)(early ? month - 9 : month + 3), (int32_t)(day_of_year - (153 * month + 2) / 5 + 1)};
}

/* Monday is 1 and Sunday 7. */
static inline int32_t date_iso_weekday(int64_t date)
{
    return (int32_t)floor_modulo(date + 3, 7) + 1;
}

static inline int64_t time_from_civil(CivilTime time)
{
    return time.hour * MICROS_PER_HOUR + time.minute * MICROS_PER_MINUTE + time.second * MICROS_PER_SECOND +
           time.microsecond;
}

static inline CivilTime time_to_civil(int64_t time)
{
    int32_t seconds = (int32_t)(time / MICROS_PER_SECOND);
    return (CivilTime){seconds / 3600, seconds / 60 % 60, seconds % 60, (int32_t)(time % MICROS_PER_SECOND)};
}

static inline int64_t timestamp_date(int64_t timestamp)
{
    return floor_divide(timestamp, MICROS_PER_DAY);
}

static inline int64_t timestamp_time(int64_t timestamp)
{
    return floor_modulo(timestamp, MICROS_PER_DAY);
}

/* A day past the end of the month reached becomes its last. False if the result is outside the years 1 to 9999. */
bool date_add_months(int64_t date, int64_t months, int64_t *result);
