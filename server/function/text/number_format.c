/* FORMAT_NUMBER: numbers with commas between their thousands. */
#include "function/decimal.h"
#include "function/registry.h"
#include "function/text/characters.h"

enum {
    MAX_PLACES = 100
};

/* As in '$#,##0.0#%'. */
typedef struct NumberPattern {
    String prefix, suffix;
    size_t group, least_whole, least_places, most_places;
    bool is_percent;
} NumberPattern;

static size_t count_of(String text, char mark)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.data[i] == mark;
    return count;
}

static bool is_pattern_mark(char byte)
{
    return byte == '#' || byte == '0' || byte == ',' || byte == '.';
}

static bool read_pattern(String text, NumberPattern *pattern)
{
    size_t start = 0;
    while (start < text.length && !is_pattern_mark(text.data[start]))
        start++;
    size_t end = start;
    while (end < text.length && is_pattern_mark(text.data[end]))
        end++;
    if (end == start || end - start > MAX_PLACES)
        return false;
    String marks = {text.data + start, end - start}, suffix = string_from(text, end);
    String whole = {marks.data, MIN(string_find(marks, 0, STRING(".")), marks.length)};
    String places = string_from(marks, MIN(whole.length + 1, marks.length));
    const char *comma = memrchr(whole.data, ',', whole.length);
    *pattern = (NumberPattern){{text.data, start},
                               suffix,
                               .group = comma ? (size_t)(whole.data + whole.length - comma) - 1 : 0,
                               .least_whole = count_of(whole, '0'),
                               .least_places = count_of(places, '0'),
                               .most_places = places.length,
                               .is_percent = count_of(text, '%') > 0};
    return count_of(places, ',') + count_of(places, '.') + count_of(suffix, '#') + count_of(suffix, '0') == 0;
}

static bool pattern_at(const Call *call, size_t row, NumberPattern *pattern)
{
    if (type_is_text(call->arguments[1].type))
        return read_pattern(text_at(call, 1, row), pattern);
    size_t places = (size_t)integer_at(call, 1, row);
    *pattern = (NumberPattern){.group = 3, .least_whole = 1, .least_places = places, .most_places = places};
    return places <= MAX_PLACES;
}

/* The number rounded to at most so many places, of which `scale` were kept. */
static bool round_number(const Call *call, size_t row, unsigned places, Int128 *value, unsigned *scale)
{
    Type type = call->arguments[0].type;
    if (!type_is_floating(type)) {
        *scale = MIN(places, type.scale);
        return decimal_rescale(exact_at(call, 0, row), type.scale, *scale, ROUND_HALF_AWAY, value);
    }
    for (*scale = MIN(places, DECIMAL_MAX_PRECISION);
         !decimal_from_double(real_at(call, 0, row), *scale, ROUND_HALF_AWAY, value); --*scale)
        if (*scale == 0)
            return false;
    return true;
}

/* Writes the digits, lowest first, with the pattern's most places. Returns how many stand before the point. */
static size_t list_digits(UInt128 size, size_t zeros, const NumberPattern *pattern, char *digits)
{
    size_t count = zeros;
    memset(digits, '0', zeros);
    for (; size > 0 || count < pattern->most_places + pattern->least_whole; size /= 10)
        digits[count++] = (char)('0' + size % 10);
    while (count > pattern->most_places + pattern->least_whole && digits[count - 1] == '0')
        count--;
    return count - pattern->most_places;
}

static bool format_number(Call *call, size_t row)
{
    NumberPattern pattern;
    Int128 value;
    unsigned scale;
    if (!pattern_at(call, row, &pattern))
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT,
                           "FORMAT_NUMBER needs from 0 to %d places, or a pattern such as '#,##0.00'", MAX_PLACES);
    unsigned places = (unsigned)pattern.most_places + (pattern.is_percent ? 2 : 0);
    if (!round_number(call, row, places, &value, &scale))
        return call_overflow(call, row);
    char digits[2 * MAX_PLACES], text[2 * sizeof digits], *out = text;
    size_t whole = list_digits(magnitude_of(value), places - scale, &pattern, digits), last = 0;
    while (pattern.most_places - last > pattern.least_places && digits[last] == '0')
        last++;
    if (whole == 0 && last == pattern.most_places)
        *out++ = '0';
    while (whole-- > 0) {
        *out++ = digits[pattern.most_places + whole];
        if (pattern.group && whole > 0 && whole % pattern.group == 0)
            *out++ = ',';
    }
    if (last < pattern.most_places)
        *out++ = '.';
    for (size_t place = pattern.most_places; place-- > last;)
        *out++ = digits[place];
    String parts[] = {{"-", value < 0}, pattern.prefix, {text, (size_t)(out - text)}, pattern.suffix};
    return give_joined(call, row, parts, COUNT_OF(parts));
}

static const Function functions[] = {
    {"FORMAT_NUMBER", "number, bigint -> text", format_number, FUNCTION_FAILS,
     "The number with commas, rounded to so many places; or written by a pattern such as `$#,##0.00` or `0.#%`."},
    {"FORMAT_NUMBER", "number, text -> text", format_number, FUNCTION_FAILS},
};

const Family number_format_family = {"Text", SCALARS(functions)};
