/* buffer.h: a growable run of bytes on the heap, for text, records and arrays whose size is not known beforehand.
 * A zeroed Buffer is empty and charged to no budget. A failure is recorded in cx and leaves the buffer as it was,
 * so a run of appends needs one failed(cx) at its end. The bytes may be read ARENA_READ_SLACK past the capacity. */
#pragma once
#include "base/context.h"

typedef struct Buffer {
    char *data;
    size_t length, capacity;
    Budget *budget;
} Buffer;

/* An empty buffer that counts against the statement's budget. */
static inline Buffer buffer_for(const Context *cx)
{
    return (Buffer){.budget = cx->arena.budget};
}

MUST_USE bool buffer_grow(Context *cx, Buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes. It may move the data. */
MUST_USE static inline bool buffer_reserve(Context *cx, Buffer *buffer, size_t extra)
{
    return (buffer->data && extra <= buffer->capacity - buffer->length) || buffer_grow(cx, buffer, extra);
}

/* Adds `length` uninitialised bytes and returns where they start. */
MUST_USE static inline void *buffer_extend(Context *cx, Buffer *buffer, size_t length)
{
    if (!buffer_reserve(cx, buffer, length))
        return NULL;
    buffer->length += length;
    return buffer->data + buffer->length - length;
}

bool buffer_append(Context *cx, Buffer *buffer, const void *data, size_t length);
bool buffer_append_text(Context *cx, Buffer *buffer, const char *text);
PRINTF_LIKE(3, 4) bool buffer_printf(Context *cx, Buffer *buffer, const char *format, ...);

/* Frees the buffer and returns its bytes as terminated text in cx's arena. NULL if cx has failed. */
MUST_USE char *buffer_finish_text(Context *cx, Buffer *buffer);

/* The same for any bytes. Empty, with NULL data, if cx has failed. */
MUST_USE String buffer_finish(Context *cx, Buffer *buffer);
/* Leaves the buffer empty and usable. */
void buffer_free(Buffer *buffer);
