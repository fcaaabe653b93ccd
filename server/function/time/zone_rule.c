#include "function/time/zone_rule.h"

#include "shared/ascii.h"
#include "shared/calendar.h"

enum {
    SECONDS_PER_HOUR = 3600,
    SECONDS_PER_DAY = 24 * SECONDS_PER_HOUR
};

static bool skip(const char **text, char expected)
{
    bool found = **text == expected;
    *text += found;
    return found;
}

static bool skip_abbreviation(const char **text)
{
    const char *start = *text;
    if (skip(text, '<')) {
        *text += strcspn(*text, ">");
        return skip(text, '>');
    }
    while (ascii_upper(**text) >= 'A' && ascii_upper(**text) <= 'Z')
        ++*text;
    return *text > start;
}

static int32_t read_number(const char **text)
{
    int32_t value = 0;
    for (; ascii_is_digit(**text) && value < 100; ++*text)
        value = value * 10 + (**text - '0');
    return value;
}

static int32_t read_seconds(const char **text)
{
    int32_t sign = skip(text, '-') ? -1 : 1;
    skip(text, '+');
    int32_t seconds = read_number(text) * SECONDS_PER_HOUR;
    seconds += skip(text, ':') ? read_number(text) * 60 : 0;
    seconds += skip(text, ':') ? read_number(text) : 0;
    return sign * seconds;
}

static bool read_change(const char **text, YearlyChange *change)
{
    if (!skip(text, ',') || !skip(text, 'M'))
        return false;
    change->month = read_number(text);
    change->week = skip(text, '.') ? read_number(text) : 0;
    change->weekday = skip(text, '.') ? read_number(text) : 0;
    change->second = skip(text, '/') ? read_seconds(text) : 2 * SECONDS_PER_HOUR;
    return change->month >= 1 && change->month <= 12 && change->week >= 1;
}

bool zone_rule_parse(const char *text, ZoneRule *rule)
{
    if (!skip_abbreviation(&text))
        return false;
    *rule = (ZoneRule){.standard = -read_seconds(&text)};
    rule->has_daylight = skip_abbreviation(&text);
    if (!rule->has_daylight)
        return true;
    rule->daylight = *text == ',' ? rule->standard + SECONDS_PER_HOUR : -read_seconds(&text);
    return read_change(&text, &rule->start) && read_change(&text, &rule->end);
}

static int64_t instant_of_change(YearlyChange change, int32_t year, int32_t offset_before)
{
    int64_t first = date_from_civil((CivilDate){year, change.month, 1});
    int64_t day = floor_modulo(change.weekday - date_iso_weekday(first), 7) + 7 * (change.week - 1);
    day -= day >= days_in_month(year, change.month) ? 7 : 0;
    return (first + day) * SECONDS_PER_DAY + change.second - offset_before;
}

int32_t zone_rule_offset(const ZoneRule *rule, int64_t instant)
{
    if (!rule->has_daylight)
        return rule->standard;
    int32_t year = date_to_civil(floor_divide(instant + rule->standard, SECONDS_PER_DAY)).year;
    int64_t start = instant_of_change(rule->start, year, rule->standard);
    int64_t end = instant_of_change(rule->end, year, rule->daylight);
    bool is_daylight = start < end ? instant >= start && instant < end : instant >= start || instant < end;
    return is_daylight ? rule->daylight : rule->standard;
}
