#include "shared/bytes.h"
#include "shared/macros.h"
#include <stdint.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 512
};

char *bytes_grow(Bytes *bytes, size_t extra)
{
    size_t capacity = MAX(MAX(bytes->length + extra + 1, 2 * bytes->capacity), (size_t)FIRST_CAPACITY);
    char *data = extra < SIZE_MAX / 2 - bytes->length ? realloc(bytes->data, capacity) : NULL;
    if (!data) {
        bytes->failed = true;
        return NULL;
    }
    bytes->data = data;
    bytes->capacity = capacity;
    return data + bytes->length;
}

void bytes_append(Bytes *bytes, const void *data, size_t length)
{
    char *start = bytes_extend(bytes, length);
    if (start && length)
        memcpy(start, data, length);
}

void bytes_append_text(Bytes *bytes, const char *text)
{
    bytes_append(bytes, text, strlen(text));
}

char *bytes_text(Bytes *bytes)
{
    char *end = bytes_reserve(bytes, 1);
    if (!end || bytes->failed)
        return NULL;
    *end = '\0';
    return bytes->data;
}

void bytes_free(Bytes *bytes)
{
    free(bytes->data);
    *bytes = (Bytes){0};
}
