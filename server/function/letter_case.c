#include "function/letter_case.h"

#include <pthread.h>
#include <utf8proc.h>

#include "function/search.h"
#include "shared/utf8.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Flips the case of the bytes from `first` to 25 past it, eight at a time. */
static inline uint64_t flip_letters(uint64_t bytes, unsigned first)
{
    uint64_t low = bytes & EACH_BYTE(0x7F);
    uint64_t from_first = low + EACH_BYTE(0x80 - first), past_last = low + EACH_BYTE(0x80 - first - 26);
    return bytes ^ (from_first & ~past_last & ~bytes & EACH_BYTE(0x80)) >> 2;
}

/* Copies the other bytes, and returns whether there were none. */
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

static uint32_t character_in_case(uint32_t character, bool upper)
{
    enum {
        SHARP_S = 0xDF /* whose capital, U+1E9E, Unicode does not map it to */
    };
    return character == SHARP_S ? character
                                : (uint32_t)(upper ? utf8proc_toupper : utf8proc_tolower)((int32_t)character);
}

enum {
    FIRST_OF_TWO_BYTES = 0x80,
    FIRST_OF_THREE_BYTES = 0x800,
    FIRST_IDEOGRAPH = 0x3000, /* from here to the next, nothing has a case */
    AFTER_IDEOGRAPHS = 0xA000
};

/* By whether capitals are wanted, then by a character of two bytes: the bytes to write; 0 if they are not two. */
static uint16_t two_byte_cases[2][FIRST_OF_THREE_BYTES];

static void fill_two_byte_cases(void)
{
    for (size_t upper = 0; upper < 2; upper++) {
        for (uint32_t character = FIRST_OF_TWO_BYTES; character < FIRST_OF_THREE_BYTES; character++) {
            char bytes[UTF8_MAX_BYTES];
            if (utf8_encode(character_in_case(character, upper), bytes) == 2)
                memcpy(&two_byte_cases[upper][character], bytes, 2);
        }
    }
}

/* False if the other case has another length. */
static inline bool convert_character(String text, size_t start, bool upper, char *out)
{
    const unsigned char *bytes = (const unsigned char *)text.data + start;
    size_t left = text.length - start;
    if (bytes[0] < 0xE0 && left >= 2 && utf8_is_continuation((char)bytes[1])) {
        uint16_t other = two_byte_cases[upper][(bytes[0] & 0x1F) << 6 | (bytes[1] & 0x3F)];
        memcpy(out + start, &other, sizeof other);
        return other != 0;
    }
    if (bytes[0] >= (0xE0 | FIRST_IDEOGRAPH >> 12) && bytes[0] < (0xE0 | AFTER_IDEOGRAPHS >> 12))
        return true;
    size_t end = start;
    uint32_t other = character_in_case(utf8_next(text, &end), upper);
    return utf8_encode(other, out + start) == end - start;
}

/* A bit for each of up to 64 bytes that starts a character of several. */
static uint64_t leading_bytes(String text, size_t first)
{
    char padded[64] = {0};
    const char *bytes = text.data + first;
    if (text.length - first < sizeof padded)
        bytes = memcpy(padded, bytes, text.length - first);
    uint64_t leads = 0;
    for (size_t at = 0; at < sizeof padded; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        leads |= (word & word << 1 & EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56 << at;
    }
    return leads;
}

/* NULL on failure, and also if a character's other case has another length, which is rare. */
static const char *convert_keeping_length(Context *cx, Arena *arena, String text, LetterCase wanted)
{
    static pthread_once_t table_filled = PTHREAD_ONCE_INIT;
    char *out = wanted == CASE_INITIALS ? NULL : scratch_array(cx, arena, char, text.length + UTF8_MAX_BYTES);
    if (!out || convert_ascii(text, wanted == CASE_UPPER ? 'a' : 'A', out))
        return out;
    pthread_once(&table_filled, fill_two_byte_cases);
    for (size_t first = 0; first < text.length; first += 64) {
        for (uint64_t leads = leading_bytes(text, first); leads; leads &= leads - 1) {
            if (!convert_character(text, first + (size_t)__builtin_ctzll(leads), wanted == CASE_UPPER, out))
                return NULL;
        }
    }
    return out;
}

static size_t convert_unicode(String text, LetterCase wanted, char *out)
{
    size_t length = 0;
    bool in_word = false;
    for (size_t offset = 0; offset < text.length;) {
        uint32_t character = utf8_next(text, &offset);
        bool upper = wanted == CASE_UPPER || (wanted == CASE_INITIALS && !in_word);
        in_word = wanted == CASE_INITIALS && is_in_word((int32_t)character);
        length += utf8_encode(character_in_case(character, upper), out + length);
    }
    return length;
}

bool text_in_case(Context *cx, Arena *arena, String text, LetterCase wanted, String *result)
{
    enum {
        GROWTH = 3 /* a bad byte becomes U+FFFD */
    };
    *result = (String){convert_keeping_length(cx, arena, text, wanted), text.length};
    if (result->data)
        return true;
    char *out = scratch_array(cx, arena, char, GROWTH *text.length);
    *result = (String){out, out ? convert_unicode(text, wanted, out) : 0};
    return out && !failed(cx);
}

bool texts_in_case(Context *cx, Arena *arena, const String *texts, size_t count, LetterCase wanted, String *results)
{
    String span;
    const char *whole = strings_span(texts, count, &span) ? convert_keeping_length(cx, arena, span, wanted) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (whole)
            results[i] = (String){whole + (texts[i].data - span.data), texts[i].length};
        else if (!text_in_case(cx, arena, texts[i], wanted, &results[i]))
            return false;
    }
    return true;
}
