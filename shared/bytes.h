/* bytes.h: a growable run of bytes on the heap, for code that also runs in the driver and so has no Context.
 * A zeroed Bytes is empty. Running out of memory sets `failed`, which stays set, so a run of appends needs one check.
 */
#pragma once
#include "shared/string_view.h"

typedef struct Bytes {
    char *data;
    size_t length, capacity;
    bool failed;
} Bytes;

char *bytes_grow(Bytes *bytes, size_t extra);

/* Makes room for `extra` more bytes and returns where they would start, or NULL. It may move the data. */
static inline char *bytes_reserve(Bytes *bytes, size_t extra)
{
    return extra < bytes->capacity - bytes->length ? bytes->data + bytes->length : bytes_grow(bytes, extra);
}

/* Adds `length` uninitialised bytes and returns where they start, or NULL. */
static inline char *bytes_extend(Bytes *bytes, size_t length)
{
    char *start = bytes_reserve(bytes, length);
    if (start)
        bytes->length += length;
    return start;
}

static inline String bytes_view(const Bytes *bytes)
{
    return (String){bytes->data ? bytes->data : "", bytes->length};
}

/* Empties it and forgets a failure, keeping the memory. */
static inline void bytes_clear(Bytes *bytes)
{
    bytes->length = 0;
    bytes->failed = false;
}

void bytes_append(Bytes *bytes, const void *data, size_t length);
void bytes_append_text(Bytes *bytes, const char *text);
/* The bytes with a terminator after them, or NULL if anything has failed. */
char *bytes_text(Bytes *bytes);
void bytes_free(Bytes *bytes);
