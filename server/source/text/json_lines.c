#include "source/text/json_lines.h"

#include "shared/ascii.h"
#include "shared/utf8.h"
#include "shared/value_text.h"

enum {
    MAX_NESTING = 256
};

/* Each reader takes the text at `at`, whose line ends in a line feed, and returns what follows; NULL if it is bad. */

static char *skip_blanks(char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

static bool read_hex_unit(const char *at, uint16_t *unit)
{
    unsigned char bytes[2];
    if (at[0] != '\\' || at[1] != 'u' || parse_hex((String){at + 2, 4}, (char *)bytes) != PARSE_OK)
        return false;
    *unit = (uint16_t)(bytes[0] << 8 | bytes[1]);
    return true;
}

/* Writes the character, which is no longer than its escape, to `out`. */
static char *read_escape(char *at, char *out, size_t *length)
{
    static const char written[] = "\"\\/bfnrt", meant[] = "\"\\/\b\f\n\r\t";
    const char *simple = at[1] ? strchr(written, at[1]) : NULL;
    if (simple) {
        *out = meant[simple - written];
        *length = 1;
        return at + 2;
    }
    uint16_t units[2];
    if (!read_hex_unit(at, &units[0]))
        return NULL;
    size_t count = (units[0] & 0xFC00) == 0xD800 && read_hex_unit(at + 6, &units[1]) ? 2 : 1;
    *length = utf16_to_utf8(units, count, out);
    return *length == SIZE_MAX ? NULL : at + 6 * count;
}

/* The high bit of the word's first such byte, and perhaps of later ones. */
static ALWAYS_INLINE uint64_t mark_byte(uint64_t word, char byte)
{
    const uint64_t ones = 0x0101010101010101, same = word ^ ones * (uint8_t)byte;
    return (same - ones) & ~same & ones << 7;
}

static ALWAYS_INLINE char *skip_plain_text(char *at)
{
    for (uint64_t word;; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        uint64_t stops = mark_byte(word, '"') | mark_byte(word, '\\') | mark_byte(word, '\n');
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
}

/* With NULL for `content`, only checks the string. */
static char *read_string(char *at, String *content)
{
    if (*at != '"')
        return NULL;
    char *start = at + 1, *out = skip_plain_text(start);
    at = out;
    while (*at != '"') {
        char character[6] = {*at};
        size_t length = 1;
        at = *at == '\\' ? read_escape(at, character, &length) : *at == '\n' ? NULL : at + 1;
        if (!at)
            return NULL;
        if (content)
            out = mempcpy(out, character, length);
    }
    if (content)
        *content = (String){start, (size_t)(out - start)};
    return at + 1;
}

static ALWAYS_INLINE char *skip_digits(char *at)
{
    while (ascii_is_digit(*at))
        at++;
    return at;
}

static bool is_bare_character(char c)
{
    return ascii_is_digit(c) || ascii_is_letter(c) || c == '-' || c == '+' || c == '.';
}

/* A number, or a word: NaN and Infinity are not JSON, but Python writes them. */
static char *read_bare(char *at)
{
    char *digits = at + (*at == '-'), *end = skip_digits(digits);
    if (end > digits && *end == '.')
        end = skip_digits(end + 1);
    if (end > digits && !is_bare_character(*end))
        return end;
    while (is_bare_character(*end))
        end++;
    String text = {at, (size_t)(end - at)};
    double number;
    bool is_valid = string_equal(text, STRING("null")) || string_equal(text, STRING("true")) ||
                    string_equal(text, STRING("false")) || parse_double(text, &number) != PARSE_MALFORMED;
    return is_valid ? end : NULL;
}

static char *read_key(char *at, String *key)
{
    at = read_string(at, key);
    at = at ? skip_blanks(at) : NULL;
    return at && *at == ':' ? skip_blanks(at + 1) : NULL;
}

static char *skip_value(char *at, size_t depth)
{
    if (*at != '{' && *at != '[')
        return *at == '"' ? read_string(at, NULL) : read_bare(at);
    char close = *at == '{' ? '}' : ']';
    char *first = skip_blanks(at + 1);
    if (*first == close)
        return first + 1;
    do {
        at = skip_blanks(at + 1);
        at = close == '}' ? read_key(at, NULL) : at;
        at = at && depth < MAX_NESTING ? skip_value(at, depth + 1) : NULL;
        at = at ? skip_blanks(at) : NULL;
    } while (at && *at == ',');
    return at && *at == close ? at + 1 : NULL;
}

static char *read_value(char *at, String *field)
{
    if (*at == '"')
        return read_string(at, field);
    char *end = skip_value(at, 0);
    if (end)
        *field = (String){at, *at == 'n' && at[1] == 'u' ? 0 : (size_t)(end - at)};
    return end;
}

static void store_field(FieldTable *table, ptrdiff_t column, String key, String field)
{
    Record *record = &table->records[table->count];
    String *slot = column >= 0 ? &field_column(table, (size_t)column)[table->count] : NULL;
    if (slot && slot->data == field_absent().data)
        *slot = field;
    else if (column != JSON_KEY_IGNORED && record->flaw == FLAW_NONE)
        *record = (Record){record->line, record->width, slot ? FLAW_REPEATED_KEY : FLAW_UNKNOWN_KEY, key};
}

static char *read_object(JsonKeys keys, char *at, FieldTable *table)
{
    if (*at != '{')
        return NULL;
    char *first = skip_blanks(at + 1);
    if (*first == '}')
        return first + 1;
    ptrdiff_t column = -1;
    do {
        String key, field;
        at = read_key(skip_blanks(at + 1), &key);
        at = at ? read_value(at, &field) : NULL;
        if (!at)
            return NULL;
        column = keys.find(keys.argument, key, (size_t)MAX(column + 1, 0));
        store_field(table, column, key, field);
        at = skip_blanks(at);
    } while (*at == ',');
    return *at == '}' ? at + 1 : NULL;
}

void json_lines_split(JsonKeys keys, TextCursor *cursor, FieldTable *table)
{
    for (table->count = 0; cursor->next < cursor->end && table->count < table->capacity;) {
        char *start = skip_blanks(cursor->next), *end = rawmemchr(start, '\n');
        Record *record = &table->records[table->count];
        *record = (Record){cursor->line++, (uint32_t)table->column_count};
        cursor->next = end + 1;
        if (start == end)
            continue;
        for (size_t column = 0; column < table->column_count; column++)
            field_column(table, column)[table->count] = field_absent();
        char *rest = read_object(keys, start, table);
        if (!rest || skip_blanks(rest) != end) {
            /* Escapes that were undone in place may have left parts of characters behind. */
            String text = {start, utf8_valid_length((String){start, (size_t)(end - start)})};
            *record = (Record){record->line, record->width, FLAW_BAD_JSON, text};
        }
        table->count++;
    }
}

String json_container(char *line)
{
    char *start = skip_blanks(line), *end = *start == '{' || *start == '[' ? skip_value(start, 0) : NULL;
    return end && *skip_blanks(end) == '\n' ? (String){start, (size_t)(end - start)} : field_absent();
}

bool json_next_item(char **at, String *key, String *value)
{
    char *next = **at == '}' || **at == ']' ? *at : skip_blanks(*at + 1);
    if (*next == '}' || *next == ']')
        return false;
    *at = skip_blanks(read_value(key ? read_key(next, key) : next, value));
    return true;
}
