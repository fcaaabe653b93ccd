#include "function/decimal.h"

#include <math.h>

static bool huge_is_negative(Huge value)
{
    return value.high >> 127;
}

static Huge huge_negate(Huge value)
{
    return huge_add((Huge){~value.low, ~value.high}, huge_of(1));
}

Huge huge_multiply(Huge value, Int128 factor)
{
    UInt128 by = magnitude_of(factor);
    UInt128 a_low = (uint64_t)value.low, a_high = value.low >> 64, b_low = (uint64_t)by, b_high = by >> 64;
    UInt128 middle = a_high * b_low + (a_low * b_low >> 64);
    UInt128 carried = a_low * b_high + (uint64_t)middle;
    Huge product = {value.low * by, a_high * b_high + (middle >> 64) + (carried >> 64) + value.high * by};
    return factor < 0 ? huge_negate(product) : product;
}

/* A bit at a time. The high half is less than the divisor, which is at most 2^127. */
static UInt128 divide_long(Huge dividend, UInt128 divisor, UInt128 *remainder)
{
    UInt128 rest = dividend.high, quotient = 0;
    for (int bit = 127; bit >= 0; bit--) {
        rest = rest << 1 | (dividend.low >> bit & 1);
        quotient = quotient << 1 | (rest >= divisor);
        rest -= rest >= divisor ? divisor : 0;
    }
    *remainder = rest;
    return quotient;
}

bool huge_divide(Huge dividend, Int128 divisor, Rounding rounding, Int128 *result)
{
    bool negative = huge_is_negative(dividend) != (divisor < 0);
    Huge size = huge_is_negative(dividend) ? huge_negate(dividend) : dividend;
    UInt128 by = magnitude_of(divisor), quotient, remainder;
    if (size.high >= by)
        return false;
    if (size.high == 0) {
        quotient = size.low / by;
        remainder = size.low - quotient * by;
    } else {
        quotient = divide_long(size, by, &remainder);
    }
    if (quotient >= ~(UInt128)0 >> 1)
        return false;
    quotient += rounding == ROUND_HALF_AWAY && remainder >= by - remainder;
    *result = negative ? -(Int128)quotient : (Int128)quotient;
    return true;
}

bool decimal_multiply_divide(Int128 value, Int128 factor, Int128 divisor, Int128 *result)
{
    bool small = fits_int64(value) && fits_int64(factor);
    Huge product = small ? huge_of((Int128)(int64_t)value * (int64_t)factor) : huge_multiply(huge_of(value), factor);
    return divisor == 1 ? huge_narrow(product, result) : huge_divide(product, divisor, ROUND_HALF_AWAY, result);
}

bool decimal_rescale(Int128 value, unsigned from_scale, unsigned to_scale, Rounding rounding, Int128 *result)
{
    if (to_scale >= from_scale)
        return decimal_multiply_divide(value, power_of_ten(to_scale - from_scale), 1, result);
    return huge_divide(huge_of(value), power_of_ten(from_scale - to_scale), rounding, result);
}

bool decimal_from_double(double value, unsigned scale, Rounding rounding, Int128 *result)
{
    double unit = (double)powers_of_ten[MIN(scale, 18)], size = fabs(value),
           half = rounding == ROUND_HALF_AWAY ? 0.5 : 0;
    if (scale <= 18 && size * unit < SHORT_DOUBLE_LIMIT) {
        int64_t whole = (int64_t)short_double_in_units(size, unit, half);
        *result = value < 0 ? -whole : whole;
        return true;
    }
    char text[NUMBER_TEXT_SIZE];
    Wide wide = {0};
    String shortest = {text, format_double(value, text)};
    bool fits = parse_gave_value(parse_decimal(shortest, DECIMAL_MAX_PRECISION, scale, rounding, &wide));
    *result = wide_value(wide);
    return fits;
}
