/* numeral.h: a number as it is written, cut into its pieces for the readers of decimals and doubles. */
#pragma once
#include "shared/ascii.h"
#include <stdint.h>

typedef struct Numeral {
    bool negative;
    String whole, fraction; /* the digits before and after the point */
    int64_t exponent;
    uint64_t digits; /* all of them as one integer, if there are no more than 19 */
} Numeral;

static inline size_t numeral_digit_count(const Numeral *numeral)
{
    return numeral->whole.length + numeral->fraction.length;
}

/* Counts through the whole digits and on into the fraction. */
static inline unsigned numeral_digit(const Numeral *numeral, size_t index)
{
    size_t whole = numeral->whole.length;
    return (unsigned)((index < whole ? numeral->whole.data[index] : numeral->fraction.data[index - whole]) - '0');
}

/* The index of the first digit that is not zero; the digit count if there is none. */
size_t numeral_first_significant(const Numeral *numeral);
bool numeral_is_zero_from(const Numeral *numeral, size_t index);

/* Reads what follows the digits: an exponent, blanks, or neither. */
bool numeral_scan_tail(String tail, int64_t *exponent);

static inline String numeral_scan_digits(const char *at, const char *end, uint64_t *digits)
{
    const char *start = at;
    uint64_t value = *digits;
    for (; at < end && ascii_is_digit(*at); at++)
        value = value * 10 + (unsigned char)(*at - '0');
    *digits = value;
    return (String){start, (size_t)(at - start)};
}

static inline __attribute__((always_inline)) bool numeral_scan(String text, Numeral *numeral)
{
    if (text.length == 0)
        return false;
    const char *at = text.data, *end = at + text.length;
    while (at + 1 < end && (unsigned char)*at <= ' ' && ascii_is_blank(*at))
        at++;
    *numeral = (Numeral){.negative = *at == '-'};
    at += *at == '-' || *at == '+';
    numeral->whole = numeral_scan_digits(at, end, &numeral->digits);
    at += numeral->whole.length;
    if (at < end && *at == '.') {
        numeral->fraction = numeral_scan_digits(++at, end, &numeral->digits);
        at += numeral->fraction.length;
    }
    if (numeral_digit_count(numeral) == 0)
        return false;
    return at == end || numeral_scan_tail((String){at, (size_t)(end - at)}, &numeral->exponent);
}
