/* group_cache.h: dense grouping. While every key is a dictionary code or an integer in a small range, a row's keys
 * address an array of group numbers, and only the first rows of each group are hashed. It needs no statistics: it
 * fits itself to the batches that it sees. One lane uses it. */
#pragma once
#include "base/buffer.h"
#include "vector/vector.h"

typedef struct GroupCache GroupCache;

#define GROUP_UNKNOWN UINT32_MAX

/* Freed with cx. */
MUST_USE GroupCache *group_cache_new(Context *cx, size_t key_count);

/* Gives each row its place in the returned array, whose entries are group numbers or GROUP_UNKNOWN, for the caller to
 * read and fill. NULL if these keys do not suit the cache, or on failure. */
uint32_t *group_cache_address(GroupCache *cache, const Vector *keys, size_t count, uint32_t *places);
