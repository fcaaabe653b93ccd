/* search.h: finds one run of bytes in another. */
#pragma once
#include <stdint.h>

#include "shared/string_view.h"

#define NOT_FOUND SIZE_MAX

/* The offset of the first match at or after `from`, which is at most the text's length. */
size_t string_find(String text, size_t from, String needle);

/* The one run of memory that the texts lie in, if they come one after another as a decoded column's do. */
bool strings_span(const String *texts, size_t count, String *span);

/* For texts that have a span: sets found[i] to whether text i holds the needle, which is not empty. One pass over the
 * span costs much less than a search of each text. */
void strings_find(const String *texts, size_t count, String span, String needle, int64_t *found);

/* Likewise, gives each text with `other` for the needle. `out` takes their bytes, and must have room for the span with
 * every replacement that could be made. */
void strings_replace(const String *texts, size_t count, String span, String needle, String other, char *out,
                     String *results);

static inline char *append_string(char *out, String text)
{
    return text.length ? mempcpy(out, text.data, text.length) : out;
}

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
