#include "function/time/time_unit.h"

#include "shared/ascii.h"
#include "shared/calendar.h"

const TimeUnitInfo time_units[UNIT_COUNT] = {
    [UNIT_NANOSECOND] = {"NANOSECOND", "FRAC_SECOND"},
    [UNIT_MICROSECOND] = {"MICROSECOND", NULL, 1},
    [UNIT_MILLISECOND] = {"MILLISECOND", NULL, 1000},
    [UNIT_SECOND] = {"SECOND", NULL, MICROS_PER_SECOND},
    [UNIT_MINUTE] = {"MINUTE", "MI", MICROS_PER_MINUTE},
    [UNIT_HOUR] = {"HOUR", "HH", MICROS_PER_HOUR},
    [UNIT_DAY] = {"DAY", "DD", MICROS_PER_DAY},
    [UNIT_WEEK] = {"WEEK", "ISOWEEK", 7 * MICROS_PER_DAY},
    [UNIT_MONTH] = {"MONTH", "MM", .months = 1},
    [UNIT_QUARTER] = {"QUARTER", "Q", .months = 3},
    [UNIT_YEAR] = {"YEAR", "YYYY", .months = 12},
    [UNIT_ISOYEAR] = {"ISOYEAR", NULL, .months = 12},
    [UNIT_DECADE] = {"DECADE", NULL, .months = 120},
    [UNIT_CENTURY] = {"CENTURY", NULL, .months = 1200},
    [UNIT_MILLENNIUM] = {"MILLENNIUM", NULL, .months = 12000},
    [UNIT_DOW] = {"DOW", "DAYOFWEEK"},
    [UNIT_ISODOW] = {"ISODOW"},
    [UNIT_DOY] = {"DOY", "DAYOFYEAR"},
    [UNIT_EPOCH] = {"EPOCH"},
};

bool time_unit_find(String name, TimeUnit *unit)
{
    if (name.length > 0 && ascii_upper(name.data[name.length - 1]) == 'S')
        name.length--;
    for (TimeUnit candidate = 0; candidate < UNIT_COUNT; candidate++) {
        const TimeUnitInfo *info = &time_units[candidate];
        if (ascii_equal_ignoring_case(name, string_of(info->name)) ||
            (info->alias && ascii_equal_ignoring_case(name, string_of(info->alias)))) {
            *unit = candidate;
            return true;
        }
    }
    return false;
}
