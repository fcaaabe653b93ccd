/* Doubles to and from text. Reading is Clinger's exact case, then Eisel and Lemire's method, then strtod for the rare
 * number that neither settles. Writing is Giulietti's Schubfach. Both use one table of powers of ten. */
#include "shared/macros.h"
#include "shared/number_text.h"
#include "shared/numeral.h"
#include <math.h>
#include <stdlib.h>

enum {
    POWER_MIN = -342,
    POWER_MAX = 324,
    LAST_EXACT_POWER = 55, /* 5^55 fits 128 bits */
    BIG_WORDS = 32,        /* 5^342 has 795 bits */
    DECIDING_DIGITS = 770  /* the most that a point halfway between two doubles has */
};

/* The leading 128 bits of each power, rounded down. */
static Wide power_table[POWER_MAX - POWER_MIN + 1];

static Wide leading_bits(const uint32_t big[BIG_WORDS])
{
    int top = BIG_WORDS - 1;
    while (big[top] == 0)
        top--;
    int shift = __builtin_clz(big[top]);
    uint64_t words[4];
    for (int i = 0; i < 4; i++)
        words[i] = ((uint64_t)big[top - i] << 32 | big[top - i - 1]) << shift >> 32;
    return (Wide){words[2] << 32 | words[3], words[0] << 32 | words[1]};
}

/* A power of ten has the leading bits of the same power of five. */
__attribute__((constructor)) static void fill_power_table(void)
{
    uint32_t rising[BIG_WORDS] = {[4] = 1}, falling[BIG_WORDS] = {[BIG_WORDS - 1] = 1U << 31};
    for (int power = 0; power <= POWER_MAX; power++) {
        power_table[power - POWER_MIN] = leading_bits(rising);
        uint64_t carry = 0;
        for (int i = 0; i < BIG_WORDS; i++, carry >>= 32) {
            carry += (uint64_t)rising[i] * 5;
            rising[i] = (uint32_t)carry;
        }
    }
    for (int power = -1; power >= POWER_MIN; power--) {
        uint64_t remainder = 0;
        for (int i = BIG_WORDS - 1; i >= 0; i--, remainder %= 5) {
            remainder = remainder << 32 | falling[i];
            falling[i] = (uint32_t)(remainder / 5);
        }
        power_table[power - POWER_MIN] = leading_bits(falling);
    }
}

static int floor_log2_of_power_of_ten(int power)
{
    return power * 1741647 >> 19;
}

static bool convert_exactly(uint64_t digits, int64_t power, double *value)
{
    if (digits > UINT64_C(1) << 53 || power < -19 || power > 19)
        return false;
    double whole = (double)(int64_t)digits;
    *value = power < 0 ? whole / (double)powers_of_ten[-power] : whole * (double)powers_of_ten[power];
    return true;
}

/* False if the table's 128 bits cannot decide the rounding, or the result is not a normal number. */
static bool convert_by_table(uint64_t digits, int64_t power, double *value)
{
    if (digits == 0 || power < POWER_MIN || power > POWER_MAX)
        return false;
    int shift = __builtin_clzll(digits);
    Wide factor = power_table[power - POWER_MIN];
    Wide product =
        wide_multiply_add((Wide){factor.high, 0}, digits << shift, wide_product(factor.low, digits << shift).high);
    int top_bit = (int)(product.high >> 63);
    uint64_t dropped_mask = (UINT64_C(1) << (9 + top_bit)) - 1, dropped = product.high & dropped_mask;
    uint64_t significand = product.high >> (9 + top_bit); /* with one bit to round by */
    bool may_carry = dropped == dropped_mask && product.low == UINT64_MAX;
    bool may_be_tie = dropped == 0 && product.low == 0 && (significand & 1);
    int biased = floor_log2_of_power_of_ten((int)power) + 63 + top_bit - shift + 1023;
    if (may_carry || may_be_tie || biased <= 0 || biased >= 2046)
        return false;
    uint64_t bits = ((uint64_t)(biased - 1) << 52) + ((significand + 1) >> 1);
    memcpy(value, &bits, sizeof bits);
    return true;
}

/* Spells the magnitude without a decimal point, which is all of a number that the locale affects. */
static void respell(const Numeral *numeral, char out[DECIDING_DIGITS + 2 * NUMBER_TEXT_SIZE])
{
    size_t index = numeral_first_significant(numeral), length = 0;
    out[length++] = '0';
    for (; index < numeral_digit_count(numeral) && length <= DECIDING_DIGITS; index++)
        out[length++] = (char)('0' + numeral_digit(numeral, index));
    out[length++] = numeral_is_zero_from(numeral, index) ? '0' : '1';
    out[length++] = 'e';
    int64_t power = numeral->exponent + (int64_t)numeral->whole.length - (int64_t)index - 1;
    length += format_integer(MAX(MIN(power, 9999), -9999), out + length);
    out[length] = '\0';
}

static ParseStatus parse_special(String text, double *value)
{
    text = ascii_trim(text);
    bool negative = text.length && text.data[0] == '-';
    if (negative || (text.length && text.data[0] == '+'))
        text = (String){text.data + 1, text.length - 1};
    if (ascii_equal_ignoring_case(text, STRING("nan")))
        *value = NAN;
    else if (ascii_equal_ignoring_case(text, STRING("inf")) || ascii_equal_ignoring_case(text, STRING("infinity")))
        *value = negative ? -INFINITY : INFINITY;
    else
        return PARSE_MALFORMED;
    return PARSE_OK;
}

static ParseStatus parse_by_library(String text, bool as_float, double *value)
{
    Numeral numeral;
    char spelling[DECIDING_DIGITS + 2 * NUMBER_TEXT_SIZE];
    if (!numeral_scan(text, &numeral))
        return parse_special(text, value);
    respell(&numeral, spelling);
    double magnitude = as_float ? strtof(spelling, NULL) : strtod(spelling, NULL);
    *value = numeral.negative ? -magnitude : magnitude;
    return isinf(magnitude) ? PARSE_OVERFLOW : PARSE_OK;
}

ParseStatus parse_double(String text, double *value)
{
    Numeral numeral;
    if (numeral_scan(text, &numeral) && numeral_digit_count(&numeral) <= 19) {
        int64_t power = numeral.exponent - (int64_t)numeral.fraction.length;
        double magnitude;
        if (convert_exactly(numeral.digits, power, &magnitude) || convert_by_table(numeral.digits, power, &magnitude)) {
            *value = numeral.negative ? -magnitude : magnitude;
            return PARSE_OK;
        }
    }
    return parse_by_library(text, false, value);
}

ParseStatus parse_real(String text, double *value)
{
    ParseStatus status = parse_double(text, value);
    if (status != PARSE_OK)
        return status;
    /* Rounding twice goes wrong only where the double lies halfway between two floats. */
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    float rounded = (float)*value;
    if ((bits & 0x1FFFFFFF) == 0x10000000 || (*value != 0 && !isnormal(rounded)))
        return parse_by_library(text, true, value);
    *value = rounded;
    return PARSE_OK;
}

double decimal_to_double(Wide value, unsigned scale)
{
    Wide magnitude = wide_magnitude(value);
    double result = 0;
    if (magnitude.high != 0 || !(convert_exactly(magnitude.low, -(int64_t)scale, &result) ||
                                 convert_by_table(magnitude.low, -(int64_t)scale, &result))) {
        char text[NUMBER_TEXT_SIZE];
        (void)parse_by_library((String){text, format_decimal(magnitude, scale, text)}, false, &result);
    }
    return wide_is_negative(value) ? -result : result;
}

/* digits * 10^power */
typedef struct Shortest {
    uint64_t digits;
    int power;
} Shortest;

/* The top word of the product, made odd if it is not exact. */
static uint64_t multiply_to_odd(Wide factor, uint64_t value)
{
    Wide product = wide_multiply_add((Wide){factor.high, 0}, value, wide_product(factor.low, value).high);
    return product.high | (product.low > 1);
}

/* The shortest decimal that rounds to significand * 2^exponent. `lopsided` says that the number below is half as far
 * away as the number above. Everything is scaled by four, so that the bounds are whole. */
static Shortest find_shortest(uint64_t significand, int exponent, bool lopsided)
{
    int power = (exponent * 1262611 - (lopsided ? 524031 : 0)) >> 22; /* log10 of the gap between the bounds */
    int shift = exponent + floor_log2_of_power_of_ten(-power) + 1;
    Wide factor = wide_multiply_add(power_table[-power - POWER_MIN], 1, power > 0 || -power > LAST_EXACT_POWER);
    uint64_t open = significand & 1;
    uint64_t lower = multiply_to_odd(factor, (4 * significand - 2 + lopsided) << shift) + open;
    uint64_t middle = multiply_to_odd(factor, 4 * significand << shift);
    uint64_t upper = multiply_to_odd(factor, (4 * significand + 2) << shift) - open;

    uint64_t digits = middle / 4, fewer = digits / 10;
    bool down_fits = lower <= 40 * fewer, up_fits = 40 * fewer + 40 <= upper;
    if (fewer > 0 && down_fits != up_fits)
        return (Shortest){fewer + up_fits, power + 1};
    down_fits = lower <= 4 * digits;
    up_fits = 4 * digits + 4 <= upper;
    if (down_fits != up_fits)
        return (Shortest){digits + up_fits, power};
    uint64_t halfway = 4 * digits + 2;
    return (Shortest){digits + (middle > halfway || (middle == halfway && (digits & 1))), power};
}

static size_t lay_out(Shortest number, char *out)
{
    while (number.digits % 10 == 0)
        number = (Shortest){number.digits / 10, number.power + 1};
    char *digits = out + 1; /* those before the point move into the room before them */
    size_t count = format_unsigned(number.digits, digits);
    int leading = number.power + (int)count - 1;
    bool scientific = leading < -4 || leading >= 15;
    if (leading < 0 && !scientific) {
        size_t lead = (size_t)(1 - leading);
        memmove(out + lead, digits, count);
        memcpy(out, "0.000", lead);
        return lead + count;
    }
    size_t whole = scientific ? 1 : (size_t)leading + 1;
    while (count <= whole)
        digits[count++] = '0';
    for (size_t i = 0; i < whole; i++)
        out[i] = digits[i];
    out[whole] = '.';
    if (!scientific)
        return count + 1;
    digits[count] = 'E';
    return count + 2 + format_integer(leading, digits + count + 1);
}

static size_t put_word(String word, char *out)
{
    memcpy(out, word.data, word.length);
    return word.length;
}

static size_t format_binary(uint64_t bits, int fraction_bits, int exponent_bits, char *out)
{
    uint64_t hidden = UINT64_C(1) << fraction_bits, fraction = bits & (hidden - 1);
    int all_ones = (1 << exponent_bits) - 1, biased = (int)(bits >> fraction_bits) & all_ones;
    if (biased == all_ones && fraction)
        return put_word(STRING("NaN"), out);
    size_t sign = (size_t)(bits >> (fraction_bits + exponent_bits));
    *out = '-';
    if (biased == all_ones)
        return sign + put_word(STRING("Infinity"), out + sign);
    if (biased == 0 && fraction == 0)
        return sign + put_word(STRING("0.0"), out + sign);
    int exponent = MAX(biased, 1) - all_ones / 2 - fraction_bits;
    return sign +
           lay_out(find_shortest(biased ? hidden | fraction : fraction, exponent, !fraction && biased > 1), out + sign);
}

size_t format_double(double value, char *out)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return format_binary(bits, 52, 11, out);
}

size_t format_real(float value, char *out)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return format_binary(bits, 23, 8, out);
}
