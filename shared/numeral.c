#include "shared/numeral.h"

/* Far beyond any exponent that the digits of the longest value could bring back into range. */
#define EXPONENT_LIMIT INT64_C(10000000000)

size_t numeral_first_significant(const Numeral *numeral)
{
    size_t index = 0;
    while (index < numeral_digit_count(numeral) && numeral_digit(numeral, index) == 0)
        index++;
    return index;
}

bool numeral_is_zero_from(const Numeral *numeral, size_t index)
{
    for (; index < numeral_digit_count(numeral); index++)
        if (numeral_digit(numeral, index) != 0)
            return false;
    return true;
}

bool numeral_scan_tail(String tail, int64_t *exponent)
{
    const char *at = tail.data, *end = at + tail.length;
    while (at < end && ascii_is_blank(end[-1]))
        end--;
    if (at == end)
        return true;
    if (ascii_upper(*at++) != 'E' || at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    if (at == end)
        return false;
    int64_t magnitude = 0;
    for (; at < end && ascii_is_digit(*at); at++)
        if (magnitude < EXPONENT_LIMIT)
            magnitude = magnitude * 10 + (*at - '0');
    *exponent = negative ? -magnitude : magnitude;
    return at == end;
}
