#include "storage/double_image.h"

#include <float.h>
#include <math.h>

static const double powers_of_ten[DOUBLE_MAX_EXPONENT + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                                              1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

/* Below this, scaling a decimal errs by much less than a half. */
static const double MAX_SCALED = 0x1p50;

/* Adding this leaves a small number, rounded to an integer, in the low bits. Unlike a cast, it vectorises in AVX2. */
static const double ROUNDER = 0x1.8p52;

static inline uint64_t bits_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t scale_up(double value, double power)
{
    return bits_of(value * power + ROUNDER) - bits_of(ROUNDER);
}

static inline double scale_down(uint64_t image, double power)
{
    return (double_of(image + bits_of(ROUNDER)) - ROUNDER) / power;
}

/* Its own inverse: negative numbers have their magnitude turned round. */
static inline uint64_t reorder_double(uint64_t bits)
{
    return bits ^ (uint64_t)((int64_t)bits >> 63) >> 1;
}

static inline int32_t reorder_float(int32_t bits)
{
    return bits ^ (int32_t)((uint32_t)(bits >> 31) >> 1);
}

static bool find_exponent(const double *values, const uint8_t *nulls, size_t count, uint8_t *found)
{
    size_t exponent = 0;
    double largest = 0;
    for (size_t row = 0; row < count; row++) {
        if (nulls && nulls[row])
            continue;
        double value = values[row];
        if (!isfinite(value))
            return false;
        while (bits_of(scale_down(scale_up(value, powers_of_ten[exponent]), powers_of_ten[exponent])) != bits_of(value))
            if (++exponent == COUNT_OF(powers_of_ten))
                return false;
        largest = MAX(largest, fabs(value));
    }
    *found = (uint8_t)exponent;
    return largest * powers_of_ten[exponent] < MAX_SCALED;
}

static bool all_are_floats(const double *values, const uint8_t *nulls, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        if (!(nulls && nulls[row]) && !(fabs(values[row]) <= FLT_MAX && (float)values[row] == values[row]))
            return false;
    }
    return true;
}

void double_form_choose(const double *values, const uint8_t *nulls, size_t count, ColumnHeader *column)
{
    bool is_decimal = find_exponent(values, nulls, count, &column->exponent);
    if ((!is_decimal || column->exponent > FLT_DIG) && all_are_floats(values, nulls, count))
        column->form = FORM_FLOAT;
    else
        column->form = is_decimal ? FORM_DECIMAL : FORM_DOUBLE;
}

void doubles_to_images(const ColumnHeader *column, const double *values, size_t count, int64_t *images)
{
    for (size_t i = 0; i < count; i++) {
        if (column->form == FORM_DECIMAL) {
            images[i] = (int64_t)scale_up(values[i], powers_of_ten[column->exponent]);
        } else if (column->form == FORM_FLOAT) {
            float narrow = (float)values[i];
            int32_t bits;
            memcpy(&bits, &narrow, sizeof bits);
            images[i] = reorder_float(bits);
        } else {
            images[i] = (int64_t)reorder_double(isnan(values[i]) ? bits_of(NAN) : bits_of(values[i]));
        }
    }
}

SIMD_CLONES static void restore_decimals(uint64_t *words, size_t count, double power)
{
    for (size_t i = 0; i < count; i++) {
        double value = scale_down(words[i], power);
        memcpy(&words[i], &value, sizeof value);
    }
}

SIMD_CLONES static void restore_bits(uint64_t *words, size_t count, bool from_floats)
{
    for (size_t i = 0; i < count; i++) {
        int32_t bits = reorder_float((int32_t)words[i]);
        float narrow;
        memcpy(&narrow, &bits, sizeof narrow);
        double value = from_floats ? narrow : double_of(reorder_double(words[i]));
        memcpy(&words[i], &value, sizeof value);
    }
}

void doubles_from_images(const ColumnHeader *column, void *values, size_t count)
{
    if (column->form == FORM_DECIMAL)
        restore_decimals(values, count, powers_of_ten[column->exponent]);
    else
        restore_bits(values, count, column->form == FORM_FLOAT);
}
