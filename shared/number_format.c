/* Writers of integers and decimals. */
#include "shared/macros.h"
#include "shared/number_text.h"

enum {
    EIGHT_DIGITS = 100000000
};
#define ASCII_ZEROS UINT64_C(0x3030303030303030)

/* A byte for each of eight digits, the first in the lowest, by three rounds of division in parallel lanes. */
static ALWAYS_INLINE uint64_t spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return (twos - 10 * tens) << 8 | tens;
}

static ALWAYS_INLINE size_t format_up_to_eight(uint32_t value, char *out)
{
    uint64_t digits = spread_digits(value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    digits = (digits | ASCII_ZEROS) >> 8 * zeros;
    memcpy(out, &digits, 8);
    return 8 - zeros;
}

size_t format_unsigned(uint64_t value, char *out)
{
    if (LIKELY(value < EIGHT_DIGITS))
        return format_up_to_eight((uint32_t)value, out);
    size_t length = format_unsigned(value / EIGHT_DIGITS, out);
    uint64_t digits = spread_digits((uint32_t)(value % EIGHT_DIGITS)) | ASCII_ZEROS;
    memcpy(out + length, &digits, 8);
    return length + 8;
}

size_t format_integer(int64_t value, char *out)
{
    if (value >= 0)
        return format_unsigned((uint64_t)value, out);
    *out = '-';
    return 1 + format_unsigned(0 - (uint64_t)value, out + 1);
}

void format_digits(uint64_t value, size_t count, char *out)
{
    for (; count; value /= 10)
        out[--count] = (char)('0' + value % 10);
}

static size_t format_magnitude(Wide value, char *out)
{
    if (value.high == 0)
        return format_unsigned(value.low, out);
    uint32_t last = wide_divide(&value, EIGHT_DIGITS);
    size_t length = format_magnitude(value, out);
    format_digits(last, 8, out + length);
    return length + 8;
}

size_t format_decimal(Wide value, unsigned scale, char *out)
{
    size_t sign = wide_is_negative(value);
    *out = '-';
    out += sign;
    size_t length = format_magnitude(wide_magnitude(value), out);
    if (scale == 0)
        return sign + length;
    if (length <= scale) {
        size_t zeros = scale + 1 - length;
        memmove(out + zeros, out, length);
        memset(out, '0', zeros);
        length += zeros;
    }
    char carried = '.';
    for (size_t i = length - scale; i < length; i++) {
        char digit = out[i];
        out[i] = carried;
        carried = digit;
    }
    out[length] = carried;
    return sign + length + 1;
}
