/* time_text.h: dates, times and intervals to and from text. parse_status.h has the readers' contract; digits past the
 * microsecond are dropped, which is INEXACT. Writers need TIME_TEXT_SIZE bytes, return the length and add no
 * terminator. A fraction of a second is written without trailing zeros, and not at all if it is zero. */
#pragma once
#include "shared/calendar.h"
#include "shared/parse_status.h"
#include "shared/string_view.h"

enum {
    TIME_TEXT_SIZE = 48
};

/* 2024-02-29. Month and day may have one digit, and '/' may separate them. */
ParseStatus parse_date(String text, int64_t *date);
/* 13:05, 13:05:59 or 13:05:59.25. */
ParseStatus parse_time(String text, int64_t *time);

typedef struct ZoneOffset {
    bool present;
    int32_t seconds; /* east of UTC */
} ZoneOffset;

/* A date, then optionally a blank or T and a time, then optionally Z, UTC, +08, +0800 or +08:00. The timestamp is as
 * written: the caller applies the offset. With a NULL `offset`, text that has one is MALFORMED. */
ParseStatus parse_timestamp(String text, int64_t *timestamp, ZoneOffset *offset);

typedef enum IntervalField {
    INTERVAL_FIELD_YEAR,
    INTERVAL_FIELD_MONTH,
    INTERVAL_FIELD_DAY,
    INTERVAL_FIELD_HOUR,
    INTERVAL_FIELD_MINUTE,
    INTERVAL_FIELD_SECOND
} IntervalField;

/* The months or microseconds in one of each field. */
extern const int64_t interval_field_units[INTERVAL_FIELD_SECOND + 1];

/* The quoted part of INTERVAL '-1 02:03' DAY TO MINUTE; for one field, first == last. Gives months or microseconds. */
ParseStatus parse_interval(String text, IntervalField first, IntervalField last, int64_t *value);

size_t format_date(int64_t date, char *out);
size_t format_time(int64_t time, char *out);
size_t format_timestamp(int64_t timestamp, char *out);
/* -1-02, as YEAR TO MONTH. */
size_t format_year_month(int64_t months, char *out);
/* -1 02:03:04.5, as DAY TO SECOND. */
size_t format_day_second(int64_t microseconds, char *out);
