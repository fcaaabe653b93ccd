/* decimal.h: arithmetic on the integers behind exact numbers. Nothing here passes through a double. */
#pragma once
#include "shared/number_text.h"
#include "shared/type_table.h"
#include "vector/vector.h"

enum {
    QUOTIENT_SCALE = 12 /* the digits after the point in a quotient or a mean, unless the dividend has more */
};

/* For exponents to 38. */
static inline Int128 power_of_ten(unsigned exponent)
{
    enum {
        LARGEST = COUNT_OF(powers_of_ten) - 1
    };
    if (exponent <= LARGEST)
        return powers_of_ten[exponent];
    return (Int128)powers_of_ten[LARGEST] * powers_of_ten[exponent - LARGEST];
}

static inline bool fits_int64(Int128 value)
{
    return value == (int64_t)value;
}

static inline UInt128 magnitude_of(Int128 value)
{
    return value < 0 ? -(UInt128)value : (UInt128)value;
}

static inline Wide wide_from(Int128 value)
{
    return (Wide){(uint64_t)value, (uint64_t)((UInt128)value >> 64)};
}

static inline Int128 wide_value(Wide wide)
{
    return (Int128)((UInt128)wide.high << 64 | wide.low);
}

/* For a DECIMAL, or any type that is held as one integer. */
static inline bool exact_fits(Type type, Int128 value)
{
    if (type.id == TYPE_DECIMAL)
        return magnitude_of(value) < (UInt128)power_of_ten(type.precision);
    return value >= type_table[type.id].minimum && value <= type_table[type.id].maximum;
}

static inline void exact_store(Vector *vector, size_t row, Int128 value)
{
    if (vector->physical == PHYSICAL_INT128)
        vector->wides[row] = value;
    else
        vector->integers[row] = (int64_t)value;
}

static inline Int128 exact_of(Type type, Value value)
{
    return physical_of(type) == PHYSICAL_INT128 ? value.wide : value.integer;
}

/* A signed integer of 256 bits, for products and totals on their way back to 128. */
typedef struct Huge {
    UInt128 low, high;
} Huge;

static inline Huge huge_of(Int128 value)
{
    return (Huge){(UInt128)value, value < 0 ? ~(UInt128)0 : 0};
}

static inline Huge huge_add(Huge a, Huge b)
{
    return (Huge){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}

/* The product must fit. */
Huge huge_multiply(Huge value, Int128 factor);

/* These return false if the result needs more than 128 bits. A divisor is not zero. */
static inline bool huge_narrow(Huge value, Int128 *result)
{
    *result = (Int128)value.low;
    return value.high == huge_of(*result).high;
}

bool huge_divide(Huge dividend, Int128 divisor, Rounding rounding, Int128 *result);
/* value * factor / divisor, with halves rounded away from zero. */
bool decimal_multiply_divide(Int128 value, Int128 factor, Int128 divisor, Int128 *result);
bool decimal_rescale(Int128 value, unsigned from_scale, unsigned to_scale, Rounding rounding, Int128 *result);

#define SHORT_DOUBLE_LIMIT 1e13

/* The whole part of size * unit + half, where the size is read as its shortest text and that product is under the
 * limit. Up to 15 digits, text and double are in the same order, so comparing with the nearest boundary settles it. */
static inline double short_double_in_units(double size, double unit, double half)
{
    double above = __builtin_rint(size * unit + half);
    return above - 0.5 + __builtin_copysign(0.5, size - (above - half) / unit); /* one less if below; no branch */
}

/* The double as its shortest text would be read. False if that does not fit 38 digits or is not finite. */
bool decimal_from_double(double value, unsigned scale, Rounding rounding, Int128 *result);
