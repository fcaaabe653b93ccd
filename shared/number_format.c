/* Writers of integers and decimals. */
#include "shared/digits.h"
#include "shared/number_text.h"

size_t format_unsigned(uint64_t value, char *out)
{
    if (LIKELY(value < EIGHT_DIGITS)) {
        ShortDigits digits = short_digits((uint32_t)value);
        memcpy(out, &digits.text, 8);
        return digits.length;
    }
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

/* Before so many digits, which move along. */
static inline void insert_point(char *digits, size_t count)
{
    enum {
        MOST_MOVED_BY_HAND = 6
    };
    if (count > MOST_MOVED_BY_HAND) {
        memmove(digits + 1, digits, count);
        *digits = '.';
        return;
    }
    char carried = '.';
    for (size_t i = 0; i < count; i++) {
        char digit = digits[i];
        digits[i] = carried;
        carried = digit;
    }
    digits[count] = carried;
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
    insert_point(out + length - scale, scale);
    return sign + length + 1;
}
