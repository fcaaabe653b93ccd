/* time_unit.h: the units and fields that EXTRACT, FLOOR, TIMESTAMPADD and their kin take. */
#pragma once
#include <stdint.h>

#include "shared/string_view.h"

typedef enum TimeUnit {
    UNIT_NANOSECOND, /* lengths of time, rising */
    UNIT_MICROSECOND,
    UNIT_MILLISECOND,
    UNIT_SECOND,
    UNIT_MINUTE,
    UNIT_HOUR,
    UNIT_DAY,
    UNIT_WEEK,
    UNIT_MONTH,
    UNIT_QUARTER,
    UNIT_YEAR,
    UNIT_ISOYEAR,
    UNIT_DECADE,
    UNIT_CENTURY,
    UNIT_MILLENNIUM,
    UNIT_DOW, /* fields that are no length */
    UNIT_ISODOW,
    UNIT_DOY,
    UNIT_EPOCH,
    UNIT_COUNT
} TimeUnit;

typedef struct TimeUnitInfo {
    const char *name, *alias;
    int64_t microseconds, months; /* its length in one or the other; else 0 */
} TimeUnitInfo;

extern const TimeUnitInfo time_units[UNIT_COUNT];

/* By name or alias, in any case, singular or plural. */
bool time_unit_find(String name, TimeUnit *unit);
