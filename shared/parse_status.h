/* parse_status.h: what every reader of text answers. Readers skip blanks around a value, accept nothing else after
 * it, ignore the locale, allocate nothing and never look outside the String they are given. */
#pragma once
#include <stdbool.h>

typedef enum ParseStatus {
    PARSE_OK,
    PARSE_INEXACT,   /* there is a value, but digits that were not zero have been dropped */
    PARSE_MALFORMED, /* not a value of this kind */
    PARSE_OVERFLOW   /* well formed, but out of range; for a date or time, a field is */
} ParseStatus;

static inline bool parse_gave_value(ParseStatus status)
{
    return status <= PARSE_INEXACT;
}
