#include "driver/text.h"
#include "shared/utf8.h"
#include <limits.h>

size_t text_terminated_length(const void *data, bool wide)
{
    if (!wide)
        return strlen(data);
    size_t count = 0;
    while (((const SQLWCHAR *)data)[count])
        count++;
    return count;
}

bool text_decode(const void *data, size_t characters, bool wide, Bytes *out)
{
    if (!wide)
        return platform_narrow_to_utf8((String){data, characters}, out);
    char *target = bytes_reserve(out, characters < SIZE_MAX / 3 ? 3 * characters : SIZE_MAX);
    size_t length = target ? utf16_to_utf8(data, characters, target) : 0;
    if (length == SIZE_MAX)
        return false;
    out->length += length;
    return true;
}

bool text_encode(String text, bool wide, Bytes *out)
{
    if (!wide)
        return platform_utf8_to_narrow(text, out);
    char *target = bytes_reserve(out, sizeof(SQLWCHAR) * text.length);
    if (target)
        out->length += sizeof(SQLWCHAR) * utf8_to_utf16(text, (uint16_t *)target);
    return true;
}

bool text_read(void *handle, InText text, Bytes *out)
{
    bytes_clear(out);
    if (text.data) {
        if (text.length < 0 && text.length != SQL_NTS)
            return reject(handle, STATE_BAD_LENGTH, "a text's length is negative");
        size_t characters = text.length == SQL_NTS ? text_terminated_length(text.data, text.wide) : (size_t)text.length;
        if (!text_decode(text.data, characters, text.wide, out))
            return reject(handle, SQLSTATE_BAD_ENCODING, "the text is not valid in its encoding");
    }
    /* Some applications count the terminator. */
    while (out->length && out->data[out->length - 1] == '\0')
        out->length--;
    if (!bytes_text(out))
        return reject_for_memory(handle);
    if (strlen(out->data) != out->length)
        return reject(handle, SQLSTATE_BAD_ENCODING, "the text holds a zero character");
    return true;
}

static void store_length(Output output, size_t length)
{
    STORE(output.short_length, MIN(length, (size_t)SHRT_MAX));
    STORE(output.length, length);
}

SQLRETURN output_text_quietly(Output output, String text)
{
    size_t unit = output.wide ? sizeof(SQLWCHAR) : 1;
    size_t room = (size_t)output.capacity / (output.counts_characters ? 1 : unit);
    _Alignas(SQLWCHAR) char stack[4 * SHORT_TEXT_SIZE]; /* no encoding takes more than four bytes for one */
    Bytes encoded = text.length < SHORT_TEXT_SIZE ? (Bytes){stack, 0, sizeof stack} : (Bytes){0};
    text_encode(text, output.wide, &encoded);
    size_t characters = encoded.length / unit;
    bool stored = output.capacity >= 0 && !encoded.failed;
    if (stored && output.data && room) {
        String kept = {bytes_view(&encoded).data, MIN(characters, room - 1) * unit};
        if (!output.wide && NARROW_IS_UTF8)
            kept = utf8_truncate(bytes_view(&encoded), kept.length);
        memcpy(output.data, kept.data, kept.length);
        memset((char *)output.data + kept.length, 0, unit);
    }
    if (encoded.data != stack)
        bytes_free(&encoded);
    if (!stored)
        return SQL_ERROR;
    store_length(output, output.counts_characters ? characters : characters * unit);
    return output.data && characters >= room ? SQL_SUCCESS_WITH_INFO : SQL_SUCCESS;
}

SQLRETURN output_text(void *handle, Output output, String text)
{
    if (output.capacity < 0 && output.data)
        return fail(handle, STATE_BAD_LENGTH, "the buffer's length is negative");
    output.capacity = MAX(output.capacity, 0);
    SQLRETURN result = output_text_quietly(output, text);
    if (result == SQL_ERROR)
        return fail_for_memory(handle);
    if (result == SQL_SUCCESS_WITH_INFO)
        warn(handle, STATE_TRUNCATED, "the text was cut to fit its buffer");
    return SQL_SUCCESS;
}

SQLRETURN output_number(Output output, int64_t value, size_t size)
{
    if (output.data)
        memcpy(output.data, &value, size);
    store_length(output, size);
    return SQL_SUCCESS;
}

SQLRETURN output_pointer(Output output, const void *pointer)
{
    return output_number(output, (intptr_t)pointer, sizeof pointer);
}
