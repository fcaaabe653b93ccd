#include "shared/utf8.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)
enum {
    FIRST_SURROGATE = 0xD800,
    FIRST_LOW_SURROGATE = 0xDC00,
    LAST_SURROGATE = 0xDFFF,
    FIRST_SUPPLEMENTARY = 0x10000
};

static uint64_t load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

bool utf8_is_ascii(String text)
{
    uint64_t seen = 0;
    size_t i = 0;
    for (; i + 8 <= text.length; i += 8)
        seen |= load_word(text.data + i);
    for (; i < text.length; i++)
        seen |= (unsigned char)text.data[i];
    return (seen & HIGH_BITS) == 0;
}

/* Reads a character of two bytes or more. Returns its length, or 0 if it is not valid. */
static inline size_t decode_sequence(const char *at, size_t available, uint32_t *code_point)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = FIRST_SUPPLEMENTARY};
    unsigned char lead = (unsigned char)at[0];
    size_t length = 2 + (size_t)(lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || length > available)
        return 0;
    uint32_t value = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!utf8_is_continuation(at[i]))
            return 0;
        value = value << 6 | (at[i] & 0x3F);
    }
    *code_point = value;
    bool surrogate = value >= FIRST_SURROGATE && value <= LAST_SURROGATE;
    return value < smallest[length] || value > 0x10FFFF || surrogate ? 0 : length;
}

size_t utf8_valid_length(String text)
{
    size_t i = 0;
    while (i < text.length) {
        if (i + 32 <= text.length && utf8_is_ascii((String){text.data + i, 32})) {
            i += 32;
            continue;
        }
        for (size_t stop = text.length - i < 32 ? text.length : i + 32; i < stop;) {
            uint32_t ignored;
            size_t length =
                (unsigned char)text.data[i] < 0x80 ? 1 : decode_sequence(text.data + i, text.length - i, &ignored);
            if (length == 0)
                return i;
            i += length;
        }
    }
    return i;
}

/* How many of eight bytes start a character. */
static size_t count_starts(uint64_t word)
{
    uint64_t continuations = (word & ~(word << 1) & HIGH_BITS) >> 7;
    return 8 - (size_t)(continuations * (HIGH_BITS >> 7) >> 56);
}

size_t utf8_length(String text)
{
    size_t count = 0, i = 0;
    for (; i + 8 <= text.length; i += 8)
        count += count_starts(load_word(text.data + i));
    for (; i < text.length; i++)
        count += !utf8_is_continuation(text.data[i]);
    return count;
}

size_t utf8_offset(String text, size_t count)
{
    if (count >= text.length)
        return text.length;
    size_t i = 0;
    for (; count >= 8 && i + 8 <= text.length; i += 8)
        count -= count_starts(load_word(text.data + i));
    for (; i < text.length; i++)
        if (!utf8_is_continuation(text.data[i]) && count-- == 0)
            return i;
    return text.length;
}

String utf8_truncate(String text, size_t limit)
{
    if (text.length <= limit)
        return text;
    while (limit > 0 && utf8_is_continuation(text.data[limit]))
        limit--;
    return (String){text.data, limit};
}

uint32_t utf8_next(String text, size_t *offset)
{
    uint32_t code_point = (unsigned char)text.data[*offset];
    size_t length = code_point < 0x80 ? 1 : decode_sequence(text.data + *offset, text.length - *offset, &code_point);
    *offset += length ? length : 1;
    return length ? code_point : UNICODE_REPLACEMENT;
}

size_t utf8_encode(uint32_t code_point, char *out)
{
    if (code_point < 0x80) {
        *out = (char)code_point;
        return 1;
    }
    size_t length = 2 + (size_t)(code_point >= 0x800) + (code_point >= FIRST_SUPPLEMENTARY);
    for (size_t i = length - 1; i > 0; i--, code_point >>= 6)
        out[i] = (char)(0x80 | (code_point & 0x3F));
    out[0] = (char)(0xF00U >> length | code_point);
    return length;
}

size_t utf8_to_utf16(String text, uint16_t *out)
{
    size_t count = 0;
    for (size_t offset = 0; offset < text.length;) {
        uint32_t code_point = utf8_next(text, &offset);
        if (code_point >= FIRST_SUPPLEMENTARY) {
            out[count++] = (uint16_t)(FIRST_SURROGATE + ((code_point - FIRST_SUPPLEMENTARY) >> 10));
            code_point = FIRST_LOW_SURROGATE + (code_point & 0x3FF);
        }
        out[count++] = (uint16_t)code_point;
    }
    return count;
}

size_t utf16_to_utf8(const uint16_t *units, size_t count, char *out)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t code_point = units[i];
        if (code_point >= FIRST_SURROGATE && code_point <= LAST_SURROGATE) {
            if (code_point >= FIRST_LOW_SURROGATE || ++i == count || (units[i] & 0xFC00) != FIRST_LOW_SURROGATE)
                return SIZE_MAX;
            code_point = FIRST_SUPPLEMENTARY + ((code_point & 0x3FF) << 10 | (units[i] & 0x3FFU));
        }
        length += utf8_encode(code_point, out + length);
    }
    return length;
}
