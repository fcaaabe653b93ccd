#include "shared/json_text.h"

#include "shared/value_text.h"

size_t json_plain_length(String text)
{
    size_t length = 0;
    while (length < text.length && (unsigned char)text.data[length] >= ' ' && text.data[length] != '"' &&
           text.data[length] != '\\')
        length++;
    return length;
}

static void put_escape(Bytes *out, char byte)
{
    static const char bytes[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    const char *known = byte ? strchr(bytes, byte) : NULL;
    char escape[] = {'\\', (char)(known ? letters[known - bytes] : 'u'), '0', '0', 0, 0};
    format_hex((String){&byte, 1}, escape + 4);
    bytes_append(out, escape, known ? 2 : sizeof escape);
}

void json_quote(Bytes *out, String text)
{
    bytes_append(out, "\"", 1);
    while (text.length > 0) {
        size_t length = json_plain_length(text);
        bytes_append(out, text.data, length);
        if (length < text.length)
            put_escape(out, text.data[length++]);
        text = (String){text.data + length, text.length - length};
    }
    bytes_append(out, "\"", 1);
}

void json_put_raw(Bytes *out, const char *name, const char *json)
{
    if (out->length > 0 && !strchr("{[:", out->data[out->length - 1]))
        bytes_append_text(out, ",");
    if (name) {
        json_quote(out, string_of(name));
        bytes_append_text(out, ":");
    }
    bytes_append_text(out, json);
}

void json_begin(Bytes *out, const char *name, char bracket)
{
    json_put_raw(out, name, (const char[]){bracket, '\0'});
}

void json_put_string(Bytes *out, const char *name, String text)
{
    json_put_raw(out, name, "");
    json_quote(out, text);
}

void json_put_text(Bytes *out, const char *name, const char *text)
{
    if (text)
        json_put_string(out, name, string_of(text));
    else
        json_put_raw(out, name, "null");
}

void json_put_integer(Bytes *out, const char *name, int64_t value)
{
    char text[NUMBER_TEXT_SIZE];
    text[format_integer(value, text)] = '\0';
    json_put_raw(out, name, text);
}

void json_put_flag(Bytes *out, const char *name, bool value)
{
    json_put_raw(out, name, value ? "true" : "false");
}
