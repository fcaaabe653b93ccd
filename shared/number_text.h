/* number_text.h: numbers and booleans to and from text. parse_status.h has the readers' contract. Writers need
 * NUMBER_TEXT_SIZE bytes, may use them all as scratch, return the length and add no terminator. */
#pragma once
#include "shared/parse_status.h"
#include "shared/string_view.h"
#include "shared/wide.h"

enum {
    NUMBER_TEXT_SIZE = 48
};

typedef enum Rounding {
    ROUND_HALF_AWAY,
    ROUND_TOWARD_ZERO
} Rounding;

/* A sign and digits only. To accept "1.0" or "1e3", call parse_decimal with scale 0 when this says MALFORMED. */
ParseStatus parse_integer(String text, int64_t *value);

/* Digits with an optional point and exponent, as an integer times 10^-scale of at most `precision` digits. */
ParseStatus parse_decimal(String text, unsigned precision, unsigned scale, Rounding rounding, Wide *value);
/* The same for a precision to 18, rounding half away from zero. */
ParseStatus parse_narrow_decimal(String text, unsigned precision, unsigned scale, int64_t *value);
/* The precision and scale that hold the number as written: "1.50" has 3 and 2. Past 38 digits the scale gives way,
 * which is INEXACT. */
ParseStatus measure_decimal(String text, unsigned *precision, unsigned *scale);

/* Correctly rounded. Also NaN, Inf and Infinity in any case. A finite number that is too large is OVERFLOW. */
ParseStatus parse_double(String text, double *value);
/* The nearest float. */
ParseStatus parse_real(String text, double *value);

/* true, t, yes, y, on, 1 and their opposites, in any case. */
ParseStatus parse_boolean(String text, bool *value);

size_t format_integer(int64_t value, char *out);
size_t format_unsigned(uint64_t value, char *out);
/* Exactly `count` digits, with zeros in front. Writes nothing beyond them. */
void format_digits(uint64_t value, size_t count, char *out);
/* Always `scale` digits after the point, and one at least before it. */
size_t format_decimal(Wide value, unsigned scale, char *out);
/* The fewest digits that read back as the same value: 1.0, 0.001, 1.5E-7, 1.0E15, NaN, -Infinity. */
size_t format_double(double value, char *out);
size_t format_real(float value, char *out);

/* The double nearest to value * 10^-scale. */
double decimal_to_double(Wide value, unsigned scale);
