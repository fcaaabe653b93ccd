/* Readers of dates, times and intervals. */
#include "shared/ascii.h"
#include "shared/macros.h"
#include "shared/number_text.h"
#include "shared/time_text.h"

const int64_t interval_field_units[] = {12, 1, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_MINUTE, MICROS_PER_SECOND};

/* Faults are noted as they are met and judged once, at the end. */
typedef struct Scan {
    const char *at, *end;
    bool malformed, out_of_range, inexact;
} Scan;

static ALWAYS_INLINE Scan scan_of(String text)
{
    text = text.length ? ascii_trim(text) : STRING("");
    return (Scan){.at = text.data, .end = text.data + text.length};
}

static ALWAYS_INLINE ParseStatus scan_finish(const Scan *scan)
{
    if (scan->malformed || scan->at != scan->end)
        return PARSE_MALFORMED;
    if (scan->out_of_range)
        return PARSE_OVERFLOW;
    return scan->inexact ? PARSE_INEXACT : PARSE_OK;
}

static ALWAYS_INLINE bool accept(Scan *scan, char expected)
{
    if (scan->at == scan->end || *scan->at != expected)
        return false;
    scan->at++;
    return true;
}

static ALWAYS_INLINE void expect(Scan *scan, char expected)
{
    scan->malformed |= !accept(scan, expected);
}

static ALWAYS_INLINE bool sees_digit(const Scan *scan)
{
    return scan->at < scan->end && ascii_is_digit(*scan->at);
}

static ALWAYS_INLINE int64_t scan_digits(Scan *scan, int fewest, int most)
{
    int64_t value = 0;
    int count = 0;
    for (; count < most && sees_digit(scan); count++)
        value = value * 10 + (*scan->at++ - '0');
    scan->malformed |= count < fewest;
    return value;
}

/* Microseconds; 0 if there is no point. */
static ALWAYS_INLINE int32_t scan_fraction(Scan *scan)
{
    if (!accept(scan, '.'))
        return 0;
    const char *start = scan->at;
    int64_t digits = scan_digits(scan, 0, 6);
    digits *= (int64_t)powers_of_ten[6 - (scan->at - start)];
    while (sees_digit(scan))
        scan->inexact |= *scan->at++ != '0';
    return (int32_t)digits;
}

static ALWAYS_INLINE int64_t scan_date(Scan *scan)
{
    CivilDate date;
    date.year = (int32_t)scan_digits(scan, 4, 4);
    char separator = scan->at < scan->end && *scan->at == '/' ? '/' : '-';
    expect(scan, separator);
    date.month = (int32_t)scan_digits(scan, 1, 2);
    expect(scan, separator);
    date.day = (int32_t)scan_digits(scan, 1, 2);
    scan->out_of_range |= !civil_date_is_valid(date);
    return date_from_civil(date);
}

static ALWAYS_INLINE int64_t scan_time(Scan *scan)
{
    CivilTime time = {0};
    time.hour = (int32_t)scan_digits(scan, 1, 2);
    expect(scan, ':');
    time.minute = (int32_t)scan_digits(scan, 1, 2);
    if (accept(scan, ':')) {
        time.second = (int32_t)scan_digits(scan, 1, 2);
        time.microsecond = scan_fraction(scan);
    }
    scan->out_of_range |= time.hour > 23 || time.minute > 59 || time.second > 59;
    return time_from_civil(time);
}

static ZoneOffset scan_offset(Scan *scan)
{
    (void)accept(scan, ' ');
    String rest = {scan->at, (size_t)(scan->end - scan->at)};
    if (ascii_equal_ignoring_case(rest, STRING("Z")) || ascii_equal_ignoring_case(rest, STRING("UTC"))) {
        scan->at = scan->end;
        return (ZoneOffset){.present = true};
    }
    bool west = accept(scan, '-');
    if (!west)
        expect(scan, '+');
    int64_t hours = scan_digits(scan, 1, 2);
    int64_t minutes = accept(scan, ':') || sees_digit(scan) ? scan_digits(scan, 2, 2) : 0;
    scan->out_of_range |= hours > 18 || minutes > 59;
    int32_t seconds = (int32_t)(hours * 3600 + minutes * 60);
    return (ZoneOffset){true, west ? -seconds : seconds};
}

ParseStatus parse_date(String text, int64_t *date)
{
    Scan scan = scan_of(text);
    *date = scan_date(&scan);
    return scan_finish(&scan);
}

ParseStatus parse_time(String text, int64_t *time)
{
    Scan scan = scan_of(text);
    *time = scan_time(&scan);
    return scan_finish(&scan);
}

ParseStatus parse_timestamp(String text, int64_t *timestamp, ZoneOffset *offset)
{
    Scan scan = scan_of(text);
    *timestamp = scan_date(&scan) * MICROS_PER_DAY;
    if (offset)
        *offset = (ZoneOffset){0};
    if (accept(&scan, ' ') || accept(&scan, 'T')) {
        *timestamp += scan_time(&scan);
        if (offset && scan.at < scan.end)
            *offset = scan_offset(&scan);
    }
    return scan_finish(&scan);
}

ParseStatus parse_interval(String text, IntervalField first, IntervalField last, int64_t *value)
{
    static const char separator_before[] = {[INTERVAL_FIELD_MONTH] = '-',
                                            [INTERVAL_FIELD_DAY] = '\0',
                                            [INTERVAL_FIELD_HOUR] = ' ',
                                            [INTERVAL_FIELD_MINUTE] = ':',
                                            [INTERVAL_FIELD_SECOND] = ':'};
    Scan scan = scan_of(text);
    bool negative = accept(&scan, '-');
    if (!negative)
        (void)accept(&scan, '+');
    int64_t total, rest = 0;
    scan.out_of_range |= __builtin_mul_overflow(scan_digits(&scan, 1, 18), interval_field_units[first], &total);
    for (; sees_digit(&scan); scan.at++)
        scan.out_of_range = true;
    for (unsigned field = first + 1; field <= last; field++) {
        expect(&scan, separator_before[field]);
        int64_t amount = scan_digits(&scan, 1, 2) * interval_field_units[field];
        scan.out_of_range |= amount >= interval_field_units[field - 1];
        rest += amount;
    }
    if (last == INTERVAL_FIELD_SECOND)
        rest += scan_fraction(&scan);
    scan.out_of_range |= __builtin_add_overflow(total, rest, &total);
    *value = negative && !scan.out_of_range ? -total : total;
    return scan_finish(&scan);
}
