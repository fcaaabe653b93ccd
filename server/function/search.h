/* search.h: finds one run of bytes in another. */
#pragma once
#include <stdint.h>

#include "shared/string_view.h"

#define NOT_FOUND SIZE_MAX

/* The offset of the first match at or after `from`, which is at most the text's length. */
size_t string_find(String text, size_t from, String needle);

static inline String string_from(String text, size_t offset)
{
    return offset ? (String){text.data + offset, text.length - offset} : text;
}

static inline bool string_starts_with(String text, String start)
{
    return text.length >= start.length && string_equal((String){text.data, start.length}, start);
}

static inline bool string_ends_with(String text, String end)
{
    return text.length >= end.length && string_equal(string_from(text, text.length - end.length), end);
}
