/* spelling.h: numbers, dates and times as people and spreadsheets write them. */
#pragma once
#include "shared/time_text.h"
#include "source/file_options.h"

enum {
    PLAIN_NUMBER_SIZE = 128
};

typedef struct PlainNumber {
    char text[PLAIN_NUMBER_SIZE]; /* as number_text.h reads it */
    size_t length;
    size_t whole_digits, fraction_digits;
    bool has_fraction; /* a digit after the point is not 0 */
    bool has_exponent;
    bool looks_like_code; /* 00123 or +4420 */
    unsigned currency;    /* a bit for the sign that it has; 0 for none */
} PlainNumber;

/* Drops blanks, no-break spaces among them, from both ends. */
String spelling_trim(String text);

/* Reads 1,234.50, 1 234,50, 1'234.50, $5, 5 €, (5) or 5- with the given decimal mark. Groups must be regular. */
bool spelling_read_number(String text, char decimal_mark, PlainNumber *number);

typedef struct SpelledTime {
    int64_t timestamp;
    ZoneOffset offset;
    bool has_time;
} SpelledTime;

/* Reads a date, such as 2024-03-04, 20240304, 4.3.2024, 04/03/24, 4 Mar 2024 or March 4th, 2024, and any time after
 * it. A date that needs an order fails if that is DATE_ORDER_UNSETTLED. Two-digit years are 1969 to 2068. */
bool spelling_read_timestamp(String text, DateOrder order, SpelledTime *time);

/* Also with AM or PM, or after a word such as 下午. */
bool spelling_read_time(String text, int64_t *time);

/* NULL, NA, N/A or #N/A, in any case, or \N: what a column that is not text takes for NULL. */
bool spelling_is_missing(String text);
