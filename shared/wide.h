/* wide.h: 128-bit integers for compilers that have none. Two's complement, laid out like a little-endian __int128,
 * so one converts to the other with memcpy. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct Wide {
    uint64_t low, high;
} Wide;

/* 10^0 to 10^19. */
extern const uint64_t powers_of_ten[20];

static inline Wide wide_of(int64_t value)
{
    return (Wide){(uint64_t)value, value < 0 ? UINT64_MAX : 0};
}

static inline bool wide_is_negative(Wide value)
{
    return value.high >> 63;
}

static inline bool wide_fits_int64(Wide value)
{
    return value.high == wide_of((int64_t)value.low).high;
}

static inline Wide wide_negate(Wide value)
{
    return (Wide){0 - value.low, ~value.high + (value.low == 0)};
}

static inline Wide wide_magnitude(Wide value)
{
    return wide_is_negative(value) ? wide_negate(value) : value;
}

/* The functions from here on take their operands as unsigned. */

static inline bool wide_less(Wide a, Wide b)
{
    return a.high != b.high ? a.high < b.high : a.low < b.low;
}

static inline Wide wide_product(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (Wide){(uint64_t)product, (uint64_t)(product >> 64)};
#else
    uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    uint64_t carried = a_low * b_high + (uint32_t)middle;
    return (Wide){a * b, a_high * b_high + (middle >> 32) + (carried >> 32)};
#endif
}

/* value * factor + addend, modulo 2^128. */
static inline Wide wide_multiply_add(Wide value, uint64_t factor, uint64_t addend)
{
    Wide result = wide_product(value.low, factor);
    result.low += addend;
    result.high += value.high * factor + (result.low < addend);
    return result;
}

/* Divides in place and returns the remainder. */
uint32_t wide_divide(Wide *value, uint32_t divisor);

/* 10^exponent, for exponents to 38. */
Wide wide_power_of_ten(unsigned exponent);

/* The number of decimal digits; 1 for zero. */
unsigned wide_digit_count(Wide value);
