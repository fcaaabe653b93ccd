#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/block.h"

enum {
    SMALLEST_CAPACITY = 192
};

bool buffer_grow(Context *cx, Buffer *buffer, size_t extra)
{
    size_t roomy = MAX(buffer->capacity + buffer->capacity / 2, (size_t)SMALLEST_CAPACITY);
    size_t capacity = MAX(buffer->length + extra, roomy);
    char *data = extra > SIZE_MAX / 4 ? NULL : block_grow(buffer->budget, buffer->data, capacity);
    if (!data) {
        context_record_out_of_memory(cx);
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_append(Context *cx, Buffer *buffer, const void *data, size_t length)
{
    void *room = buffer_extend(cx, buffer, length);
    if (room && length)
        memcpy(room, data, length);
    return room != NULL;
}

bool buffer_append_text(Context *cx, Buffer *buffer, const char *text)
{
    return buffer_append(cx, buffer, text, strlen(text));
}

bool buffer_printf(Context *cx, Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!buffer_reserve(cx, buffer, length + 1))
        return false;
    va_start(arguments, format);
    vsnprintf(buffer->data + buffer->length, length + 1, format, arguments);
    va_end(arguments);
    buffer->length += length;
    return true;
}

char *buffer_finish_text(Context *cx, Buffer *buffer)
{
    char *text = failed(cx) ? NULL : arena_text(cx, (String){buffer->data, buffer->length});
    buffer_free(buffer);
    return text;
}

void buffer_free(Buffer *buffer)
{
    block_give(buffer->budget, buffer->data);
    *buffer = (Buffer){.budget = buffer->budget};
}

String buffer_finish(Context *cx, Buffer *buffer)
{
    size_t length = buffer->length;
    const char *bytes = buffer_finish_text(cx, buffer);
    return bytes ? (String){bytes, length} : (String){0};
}
