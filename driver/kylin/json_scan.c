#include "driver/kylin/json_scan.h"
#include "shared/ascii.h"
#include "shared/macros.h"
#include "shared/utf8.h"
#include "shared/value_text.h"

enum {
    UNIT_ESCAPE_BYTES = sizeof "\\u0000" - 1
};

static String after(String text, size_t length)
{
    return (String){text.data + length, text.length - length};
}

static bool is_separator(char byte)
{
    return byte == ',' || byte == ':' || ascii_is_blank(byte);
}

static bool is_closer(char byte)
{
    return byte == ']' || byte == '}';
}

char json_peek(String *rest)
{
    while (rest->length && is_separator(*rest->data))
        *rest = after(*rest, 1);
    return (char)(rest->length ? *rest->data : 0);
}

/* 0 if the value does not end within the text. */
static size_t value_length(String text)
{
    size_t depth = 0;
    for (size_t at = 0; at < text.length; at++) {
        char byte = text.data[at];
        if (byte == '"') {
            for (at++; at < text.length && text.data[at] != '"'; at++)
                at += text.data[at] == '\\';
            if (depth == 0)
                return at < text.length ? at + 1 : 0;
        } else if (byte == '[' || byte == '{') {
            depth++;
        } else if (depth == 0 && (is_closer(byte) || is_separator(byte))) {
            return at;
        } else if (is_closer(byte) && --depth == 0) {
            return at + 1;
        }
    }
    return 0;
}

bool json_take(String *rest, String *value)
{
    size_t length = json_peek(rest) ? value_length(*rest) : 0;
    if (length == 0)
        return false;
    *value = (String){rest->data, length};
    *rest = after(*rest, length);
    return true;
}

String json_inside(String value)
{
    return value.length && (*value.data == '[' || *value.data == '{') ? after(value, 1) : STRING("");
}

bool json_is_name(String value, const char *name)
{
    return value.length >= 2 && string_equal((String){value.data + 1, value.length - 2}, string_of(name));
}

String json_find(String object, const char *name)
{
    String rest = json_inside(object), key, value;
    while (json_take(&rest, &key) && json_take(&rest, &value))
        if (json_is_name(key, name))
            return value;
    return (String){0};
}

static bool take_unit(String *rest, uint16_t *unit)
{
    unsigned char bytes[2];
    if (rest->length < UNIT_ESCAPE_BYTES || memcmp(rest->data, "\\u", 2) != 0 ||
        parse_hex((String){rest->data + 2, 2 * sizeof bytes}, (char *)bytes) != PARSE_OK)
        return false;
    *unit = (uint16_t)(bytes[0] << 8 | bytes[1]);
    *rest = after(*rest, UNIT_ESCAPE_BYTES);
    return true;
}

static bool take_escape(String *rest, Bytes *store)
{
    static const char letters[] = "\"\\/bfnrt", bytes[] = "\"\\/\b\f\n\r\t";
    const char *letter = rest->length > 1 ? memchr(letters, rest->data[1], strlen(letters)) : NULL;
    if (letter) {
        bytes_append(store, bytes + (letter - letters), 1);
        *rest = after(*rest, 2);
        return true;
    }
    uint16_t units[2];
    if (!take_unit(rest, &units[0]))
        return false;
    bool is_pair = units[0] >= 0xD800 && units[0] < 0xDC00 && take_unit(rest, &units[1]);
    char character[3 * COUNT_OF(units)];
    size_t length = utf16_to_utf8(units, 1 + is_pair, character);
    if (length != SIZE_MAX)
        bytes_append(store, character, length);
    return length != SIZE_MAX;
}

bool json_unquote(String value, Bytes *store, String *text)
{
    *text = string_equal(value, STRING("null")) ? (String){0} : value;
    if (value.length < 2 || *value.data != '"')
        return utf8_is_valid(value);
    String rest = *text = (String){value.data + 1, value.length - 2};
    if (memchr(rest.data, '\\', rest.length)) {
        size_t start = store->length;
        while (rest.length) {
            const char *escape = memchr(rest.data, '\\', rest.length);
            size_t plain = escape ? (size_t)(escape - rest.data) : rest.length;
            bytes_append(store, rest.data, plain);
            rest = after(rest, plain);
            if (escape && !take_escape(&rest, store))
                return false;
        }
        *text = after(bytes_view(store), start);
    }
    return utf8_is_valid(*text);
}
