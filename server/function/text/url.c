/* URLs: their parts, as RFC 3986 cuts them, and the encoding of forms. */
#include "function/registry.h"
#include "function/text/characters.h"
#include "shared/ascii.h"
#include "shared/value_text.h"

typedef enum UrlPart {
    URL_PROTOCOL,
    URL_AUTHORITY,
    URL_USERINFO,
    URL_HOST,
    URL_FILE,
    URL_PATH,
    URL_QUERY,
    URL_REF,
    URL_PART_COUNT
} UrlPart;

static const char *const part_names[] = {"PROTOCOL", "AUTHORITY", "USERINFO", "HOST", "FILE", "PATH", "QUERY", "REF"};

static size_t length_before(String text, char mark)
{
    return MIN(string_find(text, 0, (String){&mark, 1}), text.length);
}

/* Ends the text at the first mark, and gives what followed it: no data if there is no mark. */
static String cut_at(String *text, char mark)
{
    size_t length = length_before(*text, mark);
    String rest = length < text->length ? string_from(*text, length + 1) : (String){0};
    text->length = length;
    return rest;
}

static void split_authority(String authority, String parts[URL_PART_COUNT])
{
    String user = authority, host = cut_at(&user, '@');
    parts[URL_AUTHORITY] = authority;
    parts[URL_USERINFO] = host.data ? user : (String){0};
    host = host.data ? host : authority;
    bool is_bracketed = string_starts_with(host, STRING("["));
    host.length = is_bracketed ? MIN(length_before(host, ']') + 1, host.length) : length_before(host, ':');
    parts[URL_HOST] = host.length ? host : (String){0};
}

/* A part that the URL lacks is left as it is. */
static void split_url(String url, String parts[URL_PART_COUNT])
{
    parts[URL_REF] = cut_at(&url, '#');
    const char *end = url.data + url.length;
    parts[URL_QUERY] = cut_at(&url, '?');
    if (length_before(url, ':') < length_before(url, '/')) {
        parts[URL_PROTOCOL] = url;
        url = cut_at(&parts[URL_PROTOCOL], ':');
    }
    if (string_starts_with(url, STRING("//"))) {
        url = string_from(url, 2);
        size_t length = length_before(url, '/');
        split_authority((String){url.data, length}, parts);
        url = string_from(url, length);
    }
    parts[URL_PATH] = url;
    parts[URL_FILE] = (String){url.data, (size_t)(end - url.data)};
}

static String find_parameter(String query, String key)
{
    while (query.data) {
        String name = query;
        query = cut_at(&name, '&');
        String value = cut_at(&name, '=');
        if (value.data && string_equal(name, key))
            return value;
    }
    return query;
}

static bool url_part(Call *call, size_t row)
{
    String url = text_at(call, 0, row), name = text_at(call, 1, row), parts[URL_PART_COUNT] = {0};
    size_t part = 0;
    while (part < URL_PART_COUNT && !ascii_equal_ignoring_case(name, string_of(part_names[part])))
        part++;
    if (part == URL_PART_COUNT || (call->argument_count == 3 && part != URL_QUERY))
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "'%.*s' is not a part of a URL%s", EXCERPT(name),
                           part == URL_PART_COUNT ? "" : " that has keys");
    split_url(url.length ? url : STRING(""), parts);
    String found = call->argument_count == 3 ? find_parameter(parts[part], text_at(call, 2, row)) : parts[part];
    return found.data ? give_text(call, row, found) : give_null(call, row);
}

static bool needs_escape(char byte)
{
    char letter = ascii_upper(byte);
    return !((letter >= 'A' && letter <= 'Z') || ascii_is_digit(byte) || (byte && strchr(" .-*_", byte)));
}

static bool url_encode(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    size_t length = text.length;
    for (size_t i = 0; i < text.length; i++)
        length += needs_escape(text.data[i]) ? 2 : 0;
    char *out = call_text_room(call, row, length);
    for (size_t i = 0; out && i < text.length; i++) {
        if (needs_escape(text.data[i])) {
            *out = '%';
            format_hex((String){text.data + i, 1}, out + 1);
            out += 3;
        } else {
            *out++ = (char)(text.data[i] == ' ' ? '+' : text.data[i]);
        }
    }
    return out != NULL;
}

static bool url_decode(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    char *out = call_text_room(call, row, text.length);
    size_t length = 0;
    if (!out)
        return false;
    for (size_t i = 0; i < text.length; length++) {
        char byte = text.data[i++];
        if (byte != '%')
            out[length] = (char)(byte == '+' ? ' ' : byte);
        else if (i + 2 <= text.length && parse_hex((String){text.data + i, 2}, out + length) == PARSE_OK)
            i += 2;
        else
            return give_text(call, row, text);
    }
    String decoded = {out, length};
    return give_text(call, row, utf8_is_valid(decoded) ? decoded : text);
}

static const Function functions[] = {
    {"PARSE_URL", "text, text, text? -> text", url_part, FUNCTION_FAILS | FUNCTION_GIVES_NULL,
     "The PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF of a URL, or one key's value in its QUERY, as "
     "written; NULL if it has none."},
    {"URL_ENCODE", "text -> text", url_encode, 0, "The text as a form sends it, with + for a blank."},
    {"URL_DECODE", "text -> text", url_decode, 0, "The reverse. Text that does not decode to UTF-8 stays as it is."},
};

const Family url_family = {"Text", SCALARS(functions)};
