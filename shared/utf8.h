/* utf8.h: checking, counting and converting UTF-8. Nothing here looks outside the String it is given, even if the
 * text is not valid. */
#pragma once
#include "shared/string_view.h"
#include <stdint.h>

enum {
    UTF8_MAX_BYTES = 4,
    UNICODE_REPLACEMENT = 0xFFFD
};

bool utf8_is_ascii(String text);
/* The length of the longest valid start of the text. Overlong forms and surrogates are not valid. */
size_t utf8_valid_length(String text);

static inline String utf8_without_byte_order_mark(String text)
{
    const String mark = STRING("\xEF\xBB\xBF");
    bool has_mark = text.length >= mark.length && memcmp(text.data, mark.data, mark.length) == 0;
    return has_mark ? (String){text.data + mark.length, text.length - mark.length} : text;
}

static inline bool utf8_is_valid(String text)
{
    return utf8_valid_length(text) == text.length;
}

static inline bool utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* The number of characters. */
size_t utf8_length(String text);
/* The bytes that the first `count` characters take; all of the text if it has fewer. */
size_t utf8_offset(String text, size_t count);
/* The longest start of the text that has at most `limit` bytes and ends between characters. */
String utf8_truncate(String text, size_t limit);

/* Reads the character at *offset, which is inside the text, and steps past it. A bad byte gives U+FFFD. */
uint32_t utf8_next(String text, size_t *offset);
/* Writes one to four bytes and returns how many. */
size_t utf8_encode(uint32_t code_point, char *out);

/* `out` needs a unit for each byte. Returns the number of units. */
size_t utf8_to_utf16(String text, uint16_t *out);
/* `out` needs three bytes for each unit. Returns the number of bytes, or SIZE_MAX for half a surrogate pair. */
size_t utf16_to_utf8(const uint16_t *units, size_t count, char *out);
