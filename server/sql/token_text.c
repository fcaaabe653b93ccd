#include "sql/token_text.h"

#include "shared/value_text.h"

#include <utf8proc.h>

static String finish(char *start, char *end)
{
    *end = '\0';
    return (String){start, (size_t)(end - start)};
}

String unquote(Context *cx, String quoted)
{
    char *text = scratch_array(cx, &cx->arena, char, quoted.length), *next = text;
    if (!text)
        return (String){0};
    char mark = quoted.data[quoted.length - 1];
    for (size_t i = 1; i + 1 < quoted.length; i++) {
        *next++ = quoted.data[i];
        i += quoted.data[i] == mark;
    }
    return finish(text, next);
}

String change_case(Context *cx, String text, NameCasing casing)
{
    if (casing != CASING_UPPER && casing != CASING_LOWER)
        return (String){arena_text(cx, text), text.length};
    /* A letter's other case is at most half as long again. */
    char *changed = scratch_array(cx, &cx->arena, char, text.length + text.length / 2 + 1), *next = changed;
    if (!changed)
        return (String){0};
    char first = casing == CASING_UPPER ? 'a' : 'A';
    const uint8_t *cursor = (const uint8_t *)text.data, *end = cursor + text.length;
    while (cursor < end) {
        if (LIKELY(*cursor < 0x80)) {
            *next++ = (char)((uint8_t)(*cursor - first) < 26 ? *cursor ^ 0x20 : *cursor);
            cursor++;
            continue;
        }
        utf8proc_int32_t letter;
        cursor += utf8proc_iterate(cursor, end - cursor, &letter);
        letter = casing == CASING_UPPER ? utf8proc_toupper(letter) : utf8proc_tolower(letter);
        next += utf8proc_encode_char(letter, (uint8_t *)next);
    }
    return finish(changed, next);
}

/* The number that four or six hexadecimal digits at `start` spell, or -1. */
static int32_t read_code_point(String text, size_t start, size_t count)
{
    char bytes[3];
    if (start + count > text.length || parse_hex((String){text.data + start, count}, bytes) != PARSE_OK)
        return -1;
    int32_t number = 0;
    for (size_t i = 0; i < count / 2; i++)
        number = number * 256 + (uint8_t)bytes[i];
    return number;
}

String decode_hexadecimal(Context *cx, Span span, String digits)
{
    char *bytes = scratch_array(cx, &cx->arena, char, digits.length / 2 + 1);
    if (!bytes)
        return (String){0};
    if (parse_hex(digits, bytes) != PARSE_OK)
        return (String){fail_at(cx, span, SQLSTATE_SYNTAX, "a binary string needs pairs of hexadecimal digits"), 0};
    return finish(bytes, bytes + digits.length / 2);
}

String decode_unicode_escapes(Context *cx, Span span, String text)
{
    char *decoded = scratch_array(cx, &cx->arena, char, text.length + 1), *next = decoded;
    if (!decoded)
        return (String){0};
    for (size_t i = 0; i < text.length;) {
        if (text.data[i] != '\\' || text.data[i + 1] == '\\') {
            *next++ = text.data[i];
            i += text.data[i] == '\\' ? 2 : 1;
            continue;
        }
        bool wide = text.data[i + 1] == '+';
        size_t start = i + 1 + wide, count = wide ? 6 : 4;
        int32_t letter = read_code_point(text, start, count);
        if (letter < 0 || !utf8proc_codepoint_valid(letter))
            return (String){fail_at(cx, span, SQLSTATE_SYNTAX, "a Unicode escape is \\XXXX or \\+XXXXXX"), 0};
        next += utf8proc_encode_char(letter, (uint8_t *)next);
        i = start + count;
    }
    return finish(decoded, next);
}
