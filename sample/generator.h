/* generator.h: what the data generators share: seeded random numbers, a calendar and a fast CSV writer.
 * The generators are small programs of their own, so a failed write ends the process with a message. */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define LENGTH_OF(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

typedef struct Random {
    uint64_t state; /* any seed will do */
} Random;

/* Uniform, with both ends included. */
int64_t random_between(Random *random, int64_t low, int64_t high);
#define random_choice(random, array) ((array)[random_between(random, 0, LENGTH_OF(array) - 1)])

/* The date that lies `offset` days after 1 January of `year`. */
struct tm calendar_day(int year, int offset);

/* Writes comma-separated fields, with no header. Text is not quoted, so it must hold no comma, quote or line end. */
typedef struct CsvWriter {
    FILE *file;
    char path[4096];
    size_t used;
    char buffer[1 << 16];
} CsvWriter;

/* Creates DIRECTORY/TABLE.csv. */
void csv_open(CsvWriter *csv, const char *directory, const char *table);
void csv_close(CsvWriter *csv);

void csv_integer(CsvWriter *csv, uint64_t value);
void csv_text(CsvWriter *csv, const char *text);
__attribute__((format(printf, 2, 3))) void csv_format(CsvWriter *csv, const char *format, ...);
/* `format` is strftime's. */
void csv_date(CsvWriter *csv, const char *format, const struct tm *date);
void csv_end_row(CsvWriter *csv);
