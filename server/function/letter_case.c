#include "function/letter_case.h"

#include <utf8proc.h>

#include "function/search.h"
#include "shared/utf8.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Flips the case of the bytes from `first` to 25 past it, eight at a time. Right only if they are all ASCII. */
static inline uint64_t flip_letters(uint64_t bytes, unsigned first)
{
    uint64_t from_first = bytes + EACH_BYTE(0x80 - first), past_last = bytes + EACH_BYTE(0x80 - first - 26);
    return bytes ^ (from_first & ~past_last & EACH_BYTE(0x80)) >> 2;
}

static unsigned first_letter_to_flip(LetterCase wanted)
{
    return wanted == CASE_UPPER ? 'a' : 'A';
}

static bool convert_ascii(String text, unsigned first, char *out)
{
    uint64_t seen = 0, bytes;
    if (text.length < sizeof bytes) {
        for (size_t at = 0; at < text.length; at++) {
            seen |= bytes = (unsigned char)text.data[at];
            out[at] = (char)flip_letters(bytes, first);
        }
    }
    for (size_t next = 0; text.length >= sizeof bytes && next < text.length; next += sizeof bytes) {
        size_t at = MIN(next, text.length - sizeof bytes);
        memcpy(&bytes, text.data + at, sizeof bytes);
        seen |= bytes;
        bytes = flip_letters(bytes, first);
        memcpy(out + at, &bytes, sizeof bytes);
    }
    return !(seen & EACH_BYTE(0x80));
}

static bool is_in_word(int32_t character)
{
    utf8proc_category_t category = utf8proc_category(character);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

static size_t convert_unicode(String text, LetterCase wanted, char *out)
{
    enum {
        SHARP_S = 0xDF /* whose capital, U+1E9E, Unicode does not map it to */
    };
    size_t length = 0;
    bool in_word = false;
    for (size_t offset = 0; offset < text.length;) {
        if (wanted != CASE_INITIALS && (unsigned char)text.data[offset] < 0x80) {
            out[length++] = (char)flip_letters((unsigned char)text.data[offset++], first_letter_to_flip(wanted));
            continue;
        }
        int32_t character = (int32_t)utf8_next(text, &offset);
        bool upper = wanted == CASE_UPPER || (wanted == CASE_INITIALS && !in_word);
        in_word = wanted == CASE_INITIALS && is_in_word(character);
        if (character != SHARP_S)
            character = upper ? utf8proc_toupper(character) : utf8proc_tolower(character);
        length += utf8_encode((uint32_t)character, out + length);
    }
    return length;
}

bool text_in_case(Context *cx, Arena *arena, String text, LetterCase wanted, String *result)
{
    enum {
        GROWTH = 3 /* a bad byte becomes U+FFFD */
    };
    char *out = scratch_array(cx, arena, char, text.length);
    if (out && wanted != CASE_INITIALS && convert_ascii(text, first_letter_to_flip(wanted), out)) {
        *result = (String){out, text.length};
        return true;
    }
    out = scratch_array(cx, arena, char, GROWTH *text.length);
    *result = (String){out, out ? convert_unicode(text, wanted, out) : 0};
    return out != NULL;
}

bool texts_in_case(Context *cx, Arena *arena, const String *texts, size_t count, LetterCase wanted, String *results)
{
    String span, converted;
    if (wanted != CASE_INITIALS && strings_span(texts, count, &span) && utf8_is_ascii(span)) {
        if (!text_in_case(cx, arena, span, wanted, &converted))
            return false;
        for (size_t i = 0; i < count; i++)
            results[i] = (String){converted.data + (texts[i].data - span.data), texts[i].length};
        return true;
    }
    for (size_t i = 0; i < count; i++)
        if (!text_in_case(cx, arena, texts[i], wanted, &results[i]))
            return false;
    return true;
}
