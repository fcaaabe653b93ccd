/* Finds the ends of statements in text that may be incomplete or wrong, so it knows only quotes and comments. */
#include "sql/parser.h"

static bool starts_with(String text, size_t offset, String prefix)
{
    return text.length - offset >= prefix.length && memcmp(text.data + offset, prefix.data, prefix.length) == 0;
}

/* The offset just past the next `mark`, or the length of the text. */
static size_t skip_past(String text, size_t offset, String mark)
{
    const char *found = memmem(text.data + offset, text.length - offset, mark.data, mark.length);
    return found ? (size_t)(found - text.data) + mark.length : text.length;
}

static size_t skip_line(String text, size_t offset)
{
    while (offset < text.length && text.data[offset] != '\n' && text.data[offset] != '\r')
        offset++;
    return MIN(offset + 1, text.length);
}

/* Returns `offset` itself if no comment starts there. */
static size_t skip_comment(String text, size_t offset)
{
    if (starts_with(text, offset, STRING("--")) || starts_with(text, offset, STRING("//")))
        return skip_line(text, offset);
    if (starts_with(text, offset, STRING("/*")))
        return skip_past(text, offset + 2, STRING("*/"));
    return offset;
}

size_t sql_statement_length(String text)
{
    for (size_t offset = 0; offset < text.length;) {
        char byte = text.data[offset];
        if (byte == ';')
            return offset + 1;
        if (byte == '\'' || byte == '"' || byte == '`')
            offset = skip_past(text, offset + 1, (String){&byte, 1});
        else
            offset = byte == '-' || byte == '/' ? MAX(skip_comment(text, offset), offset + 1) : offset + 1;
    }
    return 0;
}

bool sql_is_blank(String text)
{
    static const char blanks[] = {' ', '\t', '\r', '\n', '\f', '\v', ';'};
    size_t offset = starts_with(text, 0, STRING("\xEF\xBB\xBF")) ? 3 : 0;
    while (offset < text.length) {
        size_t next = memchr(blanks, text.data[offset], sizeof blanks) ? offset + 1 : skip_comment(text, offset);
        if (next == offset)
            return false;
        offset = next;
    }
    return true;
}
