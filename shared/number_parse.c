/* Readers of integers, decimals and booleans. */
#include "shared/macros.h"
#include "shared/number_text.h"
#include "shared/numeral.h"
#include "shared/types.h"

static int64_t with_sign(uint64_t magnitude, bool negative)
{
    return (int64_t)(negative ? 0 - magnitude : magnitude);
}

static ParseStatus parse_unusual_integer(String text, int64_t *value)
{
    text = ascii_trim(text);
    Numeral numeral;
    if (!numeral_scan(text, &numeral) || numeral.whole.data + numeral.whole.length != text.data + text.length)
        return PARSE_MALFORMED;
    if (numeral.whole.length - numeral_first_significant(&numeral) > 19 ||
        numeral.digits > (uint64_t)INT64_MAX + numeral.negative)
        return PARSE_OVERFLOW;
    *value = with_sign(numeral.digits, numeral.negative);
    return PARSE_OK;
}

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Reads one to eight digits with no branch on any of them. */
static ALWAYS_INLINE bool read_short_digits(const char *digits, size_t count, uint64_t *value)
{
    /* Overlapping loads put the last digit in the top byte and stay inside the text. */
    uint64_t word;
    unsigned padding = 8 * (8 - (unsigned)count);
    if (count >= 4) {
        uint32_t head, tail;
        memcpy(&head, digits, 4);
        memcpy(&tail, digits + count - 4, 4);
        word = (uint64_t)head << padding | (uint64_t)tail << 32;
    } else {
        const unsigned char *bytes = (const unsigned char *)digits;
        word = (bytes[0] | (uint64_t)bytes[count / 2] << 8 * (count / 2)) << padding | (uint64_t)bytes[count - 1] << 56;
    }
    word ^= EACH_BYTE('0') << padding;
    if (((word + EACH_BYTE(0x76)) | word) & EACH_BYTE(0x80))
        return false;
    word = (word * (10 * 0x100 + 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * (100 * 0x10000 + 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    *value = word * (10000 * UINT64_C(0x100000000) + 1) >> 32;
    return true;
}

ParseStatus parse_integer(String text, int64_t *value)
{
    bool negative = text.length && text.data[0] == '-';
    size_t count = text.length - negative;
    uint64_t high, low;
    if (count - 1 < 8 && read_short_digits(text.data + negative, count, &low)) {
        *value = with_sign(low, negative);
        return PARSE_OK;
    }
    if (count - 9 < 8 && read_short_digits(text.data + negative, count - 8, &high) &&
        read_short_digits(text.data + text.length - 8, 8, &low)) {
        *value = with_sign(high * powers_of_ten[8] + low, negative);
        return PARSE_OK;
    }
    return parse_unusual_integer(text, value);
}

static ParseStatus scale_numeral(const Numeral *numeral, unsigned precision, unsigned scale, Rounding rounding,
                                 Wide *value)
{
    int64_t count = (int64_t)numeral_digit_count(numeral), first = (int64_t)numeral_first_significant(numeral);
    int64_t kept = (int64_t)numeral->whole.length + numeral->exponent + scale; /* digits left of the cut */
    Wide magnitude = {0};
    if (first == count) {
        *value = magnitude;
        return PARSE_OK;
    }
    if (kept - first > (int64_t)precision)
        return PARSE_OVERFLOW;
    for (int64_t i = first; i < kept; i++)
        magnitude = wide_multiply_add(magnitude, 10, i < count ? numeral_digit(numeral, (size_t)i) : 0);
    bool exact = kept >= count || numeral_is_zero_from(numeral, (size_t)MAX(kept, 0));
    if (!exact && rounding == ROUND_HALF_AWAY && kept >= 0 && numeral_digit(numeral, (size_t)kept) >= 5) {
        magnitude = wide_multiply_add(magnitude, 1, 1);
        if (!wide_less(magnitude, wide_power_of_ten(precision)))
            return PARSE_OVERFLOW;
    }
    *value = numeral->negative ? wide_negate(magnitude) : magnitude;
    return exact ? PARSE_OK : PARSE_INEXACT;
}

/* The usual case: no exponent, no digit to drop, and room to spare in 64 bits. */
static ALWAYS_INLINE bool scale_short_numeral(const Numeral *numeral, unsigned precision, unsigned scale,
                                              int64_t *value)
{
    if (numeral->exponent != 0 || numeral->fraction.length > scale ||
        numeral->whole.length + scale > MIN(precision, DECIMAL_MAX_NARROW_PRECISION))
        return false;
    *value = with_sign(numeral->digits * powers_of_ten[scale - numeral->fraction.length], numeral->negative);
    return true;
}

ParseStatus parse_decimal(String text, unsigned precision, unsigned scale, Rounding rounding, Wide *value)
{
    Numeral numeral;
    int64_t narrow;
    if (!numeral_scan(text, &numeral))
        return PARSE_MALFORMED;
    if (!scale_short_numeral(&numeral, precision, scale, &narrow))
        return scale_numeral(&numeral, precision, scale, rounding, value);
    *value = wide_of(narrow);
    return PARSE_OK;
}

ParseStatus parse_narrow_decimal(String text, unsigned precision, unsigned scale, int64_t *value)
{
    Numeral numeral;
    if (LIKELY(numeral_scan(text, &numeral) && scale_short_numeral(&numeral, precision, scale, value)))
        return PARSE_OK;
    Wide wide = {0};
    ParseStatus status = parse_decimal(text, precision, scale, ROUND_HALF_AWAY, &wide);
    *value = (int64_t)wide.low;
    return status;
}

ParseStatus measure_decimal(String text, unsigned *precision, unsigned *scale)
{
    Numeral numeral;
    if (!numeral_scan(text, &numeral))
        return PARSE_MALFORMED;
    size_t first = numeral_first_significant(&numeral);
    int64_t whole = (int64_t)numeral.whole.length + numeral.exponent - (int64_t)first;
    whole = first == numeral_digit_count(&numeral) ? 0 : MAX(whole, 0);
    if (whole > DECIMAL_MAX_PRECISION)
        return PARSE_OVERFLOW;
    int64_t fraction = MAX((int64_t)numeral.fraction.length - numeral.exponent, 0);
    *scale = (unsigned)MIN(fraction, DECIMAL_MAX_PRECISION - whole);
    *precision = MAX((unsigned)whole + *scale, 1U);
    return *scale < fraction ? PARSE_INEXACT : PARSE_OK;
}

ParseStatus parse_boolean(String text, bool *value)
{
    static const char *const words[] = {"false", "true", "0", "1", "f", "t", "no", "yes", "n", "y", "off", "on"};
    text = ascii_trim(text);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (ascii_equal_ignoring_case(text, string_of(words[i]))) {
            *value = i % 2;
            return PARSE_OK;
        }
    }
    return PARSE_MALFORMED;
}
