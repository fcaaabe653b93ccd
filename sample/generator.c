#include "sample/generator.h"

#include <err.h>
#include <stdarg.h>
#include <string.h>

/* The buffer always has this much room when a row starts, and no generator writes a longer row. */
enum {
    ROW_LIMIT = 4096
};

/* SplitMix64, scaled to the range by a multiplication. */
int64_t random_between(Random *random, int64_t low, int64_t high)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
    return low + (int64_t)(((unsigned __int128)bits * (uint64_t)(high - low + 1)) >> 64);
}

struct tm calendar_day(int year, int offset)
{
    struct tm date = {.tm_year = year - 1900, .tm_mday = 1 + offset};
    timegm(&date); /* normalises the fields */
    return date;
}

void csv_open(CsvWriter *csv, const char *directory, const char *table)
{
    snprintf(csv->path, sizeof csv->path, "%s/%s.csv", directory, table);
    csv->used = 0;
    csv->file = fopen(csv->path, "w");
    if (!csv->file)
        err(1, "%s", csv->path);
}

static void flush(CsvWriter *csv)
{
    if (fwrite(csv->buffer, 1, csv->used, csv->file) != csv->used)
        err(1, "%s", csv->path);
    csv->used = 0;
}

void csv_close(CsvWriter *csv)
{
    flush(csv);
    if (fclose(csv->file) != 0)
        err(1, "%s", csv->path);
}

static void end_field(CsvWriter *csv, size_t length)
{
    csv->used += length;
    csv->buffer[csv->used++] = ',';
}

void csv_integer(CsvWriter *csv, uint64_t value)
{
    size_t length = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        length++;
    char *digits = csv->buffer + csv->used;
    for (size_t at = length; at-- > 0; value /= 10)
        digits[at] = (char)('0' + value % 10);
    end_field(csv, length);
}

void csv_text(CsvWriter *csv, const char *text)
{
    char *start = csv->buffer + csv->used;
    end_field(csv, (size_t)(stpcpy(start, text) - start));
}

void csv_format(CsvWriter *csv, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    end_field(csv, (size_t)vsnprintf(csv->buffer + csv->used, sizeof csv->buffer - csv->used, format, arguments));
    va_end(arguments);
}

void csv_date(CsvWriter *csv, const char *format, const struct tm *date)
{
    end_field(csv, strftime(csv->buffer + csv->used, sizeof csv->buffer - csv->used, format, date));
}

void csv_end_row(CsvWriter *csv)
{
    csv->buffer[csv->used - 1] = '\n';
    if (sizeof csv->buffer - csv->used < ROW_LIMIT)
        flush(csv);
}
