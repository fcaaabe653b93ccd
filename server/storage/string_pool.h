/* string_pool.h: numbers the distinct strings of one column as they arrive, keeping a copy of each. */
#pragma once
#include "base/buffer.h"

typedef struct StringPool {
    Buffer entries; /* String, by code */
    Buffer slots;
} StringPool;

static inline size_t string_pool_count(const StringPool *pool)
{
    return pool->entries.length / sizeof(String);
}

/* Copies new strings into the arena. A NULL row gets code 0. `nulls` may be NULL. */
MUST_USE bool string_pool_add(Context *cx, Arena *arena, StringPool *pool, const String *strings, const uint8_t *nulls,
                              size_t count, uint32_t *codes);

/* Leaves the pool empty and usable. */
void string_pool_free(StringPool *pool);
