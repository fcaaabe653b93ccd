#include "function/text/letter_case.h"

#include <pthread.h>
#include <utf8proc.h>

#include "function/text/search.h"
#include "shared/utf8.h"
#include "vector/vector.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Flips the case of the 26 letters from `first`, copies the other bytes, and returns whether all were ASCII. */
SIMD_CLONES static bool convert_ascii(String text, uint8_t first, char *restrict out)
{
    uint8_t seen = 0;
    for (size_t at = 0; at < text.length; at++) {
        uint8_t byte = (uint8_t)text.data[at];
        seen |= byte;
        out[at] = (char)(byte ^ ((uint8_t)(byte - first) < 26 ? 'a' ^ 'A' : 0));
    }
    return seen < 0x80;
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
    FIRST_CASELESS_LEAD = 0xE3, /* U+3000 to U+9FFF: kana and ideographs */
    LAST_CASELESS_LEAD = 0xE9,
    BYTES_AT_ONCE = 64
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

/* A bit for each of 64 bytes that starts a character of two bytes, and one of more. */
typedef struct Leads {
    uint64_t of_two, of_more;
} Leads;

static inline uint64_t gather_top_bits(uint64_t bytes)
{
    return (bytes & EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56;
}

static Leads find_leads(const char bytes[BYTES_AT_ONCE])
{
    Leads leads = {0};
    for (size_t at = 0; at < BYTES_AT_ONCE; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        leads.of_two |= gather_top_bits(word & word << 1 & ~(word << 2)) << at;
        leads.of_more |= gather_top_bits(word & word << 1 & word << 2) << at;
    }
    return leads;
}

/* Converts the characters of several bytes that start in BYTES_AT_ONCE from `first`. False if one changes length. */
static bool convert_stretch(String text, size_t first, bool upper, char *out)
{
    char padded[BYTES_AT_ONCE + 1];
    const char *bytes = text.data + first;
    if (text.length - first < sizeof padded)
        bytes = memcpy(memset(padded, 0, sizeof padded), bytes, text.length - first);
    Leads leads = find_leads(bytes);
    bool keeps_length = true;
    for (uint64_t rest = leads.of_two; rest; rest &= rest - 1) {
        size_t at = (size_t)__builtin_ctzll(rest);
        uint16_t other = two_byte_cases[upper][(bytes[at] & 0x1F) << 6 | (bytes[at + 1] & 0x3F)];
        memcpy(out + first + at, &other, sizeof other);
        keeps_length &= (other != 0) & utf8_is_continuation(bytes[at + 1]);
    }
    for (uint64_t rest = leads.of_more; rest && keeps_length; rest &= rest - 1) {
        size_t start = first + (size_t)__builtin_ctzll(rest), end = start;
        unsigned char lead = (unsigned char)text.data[start];
        if (lead >= FIRST_CASELESS_LEAD && lead <= LAST_CASELESS_LEAD)
            continue;
        uint32_t other = character_in_case(utf8_next(text, &end), upper);
        keeps_length = utf8_encode(other, out + start) == end - start;
    }
    return keeps_length;
}

/* NULL on failure, and also if a character's other case has another length, which is rare. */
static const char *convert_keeping_length(Context *cx, Arena *arena, String text, LetterCase wanted)
{
    static pthread_once_t table_filled = PTHREAD_ONCE_INIT;
    char *out = wanted == CASE_INITIALS ? NULL : scratch_array(cx, arena, char, text.length + UTF8_MAX_BYTES);
    if (!out || convert_ascii(text, wanted == CASE_UPPER ? 'a' : 'A', out))
        return out;
    pthread_once(&table_filled, fill_two_byte_cases);
    for (size_t first = 0; first < text.length; first += BYTES_AT_ONCE) {
        if (!convert_stretch(text, first, wanted == CASE_UPPER, out))
            return NULL;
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

bool texts_in_case(Context *cx, Arena *arena, const String *texts, const uint8_t *nulls, size_t count,
                   LetterCase wanted, String *results)
{
    String span;
    if (!strings_span(texts, count, &span)) {
        Vector copies = {PHYSICAL_STRING, VECTOR_FLAT, {results}, (uint8_t *)nulls};
        texts = memcpy(results, texts, count * sizeof *texts);
        if (!vector_keep_strings(cx, arena, &copies, count))
            return false;
    }
    const char *whole = strings_span(texts, count, &span) ? convert_keeping_length(cx, arena, span, wanted) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (whole)
            results[i] = (String){whole + (texts[i].data - span.data), texts[i].length};
        else if (!text_in_case(cx, arena, texts[i], wanted, &results[i]))
            return false;
    }
    return true;
}
