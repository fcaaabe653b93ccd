/* zone_rule.h: the POSIX rule, such as CET-1CEST,M3.5.0,M10.5.0/3, with which a zone's file ends. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct YearlyChange {
    int32_t month, week, weekday; /* week 5 is the last, and weekday 0 is Sunday */
    int32_t second;               /* of that day, on the clock before the change */
} YearlyChange;

typedef struct ZoneRule {
    int32_t standard, daylight; /* seconds east of UTC */
    bool has_daylight;
    YearlyChange start, end;
} ZoneRule;

/* The text ends at a line feed or a terminator. Changes that are given as a day of the year are not read. */
bool zone_rule_parse(const char *text, ZoneRule *rule);

/* Both in seconds. */
int32_t zone_rule_offset(const ZoneRule *rule, int64_t instant);
