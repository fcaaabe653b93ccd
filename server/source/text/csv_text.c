#include "source/text/csv_text.h"

#include "shared/ascii.h"

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static bool is_plain_number(String text)
{
    size_t points = 0;
    for (size_t i = 1; i < text.length; i++) {
        if (text.data[i] != '.' && !ascii_is_digit(text.data[i]))
            return false;
        points += text.data[i] == '.';
    }
    return is_one_of(text.data[0], "+-") && points <= 1;
}

/* Text that already looks guarded is guarded again. A lone sign or a signed number is no formula. */
static bool needs_guard(String text)
{
    size_t start = 0;
    while (start < text.length && (text.data[start] == CSV_GUARD || ascii_is_blank(text.data[start])))
        start++;
    return start < text.length && is_one_of(text.data[start], "=+-@") &&
           !is_plain_number((String){text.data + start, text.length - start});
}

/* A spreadsheet may split at tabs and semicolons too, which would start a cell in the middle of the text. */
static bool needs_quotes(const CsvStyle *style, String text)
{
    static const bool is_special[256] = {['"'] = true, ['\n'] = true, ['\r'] = true, ['\t'] = true, [';'] = true};
    bool found = text.length == 0 || ascii_is_blank(text.data[0]) || string_equal(text, style->null_text) ||
                 string_equal(text, STRING(CSV_NULL_MARK));
    for (size_t i = 0; i < text.length; i++)
        found |= is_special[(unsigned char)text.data[i]] | (text.data[i] == style->delimiter);
    return found;
}

size_t csv_spell(const CsvStyle *style, String text, bool is_text, char *out)
{
    bool is_guarded = is_text && !style->is_raw && needs_guard(text);
    if (!is_guarded && !needs_quotes(style, text)) {
        memcpy(out, text.data, text.length);
        return text.length;
    }
    char *next = out;
    *next++ = '"';
    if (is_guarded)
        *next++ = CSV_GUARD;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '"' || (is_guarded && text.data[i] == CSV_GUARD))
            *next++ = text.data[i];
        *next++ = text.data[i];
    }
    *next++ = '"';
    return (size_t)(next - out);
}

static bool has_lone_apostrophe(String text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == CSV_GUARD && (++i == text.length || text.data[i] != CSV_GUARD))
            return true;
    return false;
}

size_t csv_unguard(char *text, size_t length)
{
    if (length == 0 || text[0] != CSV_GUARD)
        return length;
    String guarded = {text + 1, length - 1};
    if (!needs_guard(guarded) || has_lone_apostrophe(guarded))
        return length;
    size_t kept = 0;
    for (size_t at = 1; at < length; at++) {
        at += text[at] == CSV_GUARD;
        text[kept++] = text[at];
    }
    return kept;
}
