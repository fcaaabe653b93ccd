/* string_view.h: a run of bytes that someone else owns. It is not terminated and may hold zero bytes. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct String {
    const char *data;
    size_t length;
} String;

#define STRING(literal) ((String){(literal), sizeof(literal) - 1})

static inline String string_of(const char *text)
{
    return (String){text, strlen(text)};
}

static inline bool string_equal(String a, String b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

/* Byte order, which for UTF-8 is code point order. */
static inline int string_compare(String a, String b)
{
    size_t common = a.length < b.length ? a.length : b.length;
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static inline bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Either may be NULL, which equals only itself. */
static inline bool texts_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}
