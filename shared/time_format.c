/* Writers of dates, times and intervals. */
#include "shared/number_text.h"
#include "shared/time_text.h"

static char *put_two_digits(char *out, int32_t value)
{
    out[0] = (char)('0' + (uint32_t)value / 10);
    out[1] = (char)('0' + (uint32_t)value % 10);
    return out + 2;
}

static char *put_field(char *out, char separator, int32_t value)
{
    *out = separator;
    return put_two_digits(out + 1, value);
}

size_t format_date(int64_t date, char *out)
{
    CivilDate civil = date_to_civil(date);
    char *at = put_two_digits(put_two_digits(out, civil.year / 100), civil.year % 100);
    return (size_t)(put_field(put_field(at, '-', civil.month), '-', civil.day) - out);
}

size_t format_time(int64_t time, char *out)
{
    CivilTime civil = time_to_civil(time);
    char *at = put_field(put_field(put_two_digits(out, civil.hour), ':', civil.minute), ':', civil.second);
    if (civil.microsecond != 0) {
        at = put_field(at, '.', civil.microsecond / 10000);
        at = put_two_digits(put_two_digits(at, civil.microsecond / 100 % 100), civil.microsecond % 100);
        while (at[-1] == '0')
            at--;
    }
    return (size_t)(at - out);
}

size_t format_timestamp(int64_t timestamp, char *out)
{
    size_t length = format_date(timestamp_date(timestamp), out);
    out[length++] = ' ';
    return length + format_time(timestamp_time(timestamp), out + length);
}

/* Writes the sign and the whole units, and leaves the remainder in *rest. */
static size_t format_leading_field(int64_t interval, uint64_t unit, int64_t *rest, char *out)
{
    uint64_t magnitude = interval < 0 ? 0 - (uint64_t)interval : (uint64_t)interval;
    size_t sign = interval < 0;
    *out = '-';
    *rest = (int64_t)(magnitude % unit);
    return sign + format_unsigned(magnitude / unit, out + sign);
}

size_t format_year_month(int64_t months, char *out)
{
    int64_t rest;
    size_t length = format_leading_field(months, 12, &rest, out);
    return (size_t)(put_field(out + length, '-', (int32_t)rest) - out);
}

size_t format_day_second(int64_t microseconds, char *out)
{
    int64_t rest;
    size_t length = format_leading_field(microseconds, MICROS_PER_DAY, &rest, out);
    out[length++] = ' ';
    return length + format_time(rest, out + length);
}
