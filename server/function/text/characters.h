/* characters.h: positions in a call's text, which count characters, or bytes if its first argument is binary. */
#pragma once
#include "function/call.h"
#include "function/text/search.h"
#include "shared/utf8.h"

static inline bool counts_bytes(const Call *call)
{
    return call->is_ascii || call->arguments[0].type.id == TYPE_VARBINARY;
}

static inline int64_t length_of(const Call *call, String text)
{
    return (int64_t)(counts_bytes(call) ? text.length : utf8_length(text));
}

/* The bytes that the first so many characters take. Fewer than none is none, and more than all is all. */
static inline size_t offset_of(const Call *call, String text, Int128 count)
{
    if (count <= 0 || count >= (Int128)text.length)
        return count <= 0 ? 0 : text.length;
    return counts_bytes(call) ? (size_t)count : utf8_offset(text, (size_t)count);
}

static inline String first_characters(const Call *call, String text, Int128 count)
{
    return (String){text.data, offset_of(call, text, count)};
}

static inline String after_characters(const Call *call, String text, Int128 count)
{
    return string_from(text, offset_of(call, text, count));
}

/* The character that starts at the offset. */
static inline String character_at(String text, size_t offset)
{
    size_t end = offset + 1;
    while (end < text.length && utf8_is_continuation(text.data[end]))
        end++;
    return (String){text.data + offset, end - offset};
}

static inline bool give_joined(Call *call, size_t row, const String *parts, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += parts[i].length;
    char *out = call_text_room(call, row, length);
    for (size_t i = 0; out && i < count; i++)
        out = append_string(out, parts[i]);
    return out != NULL;
}
