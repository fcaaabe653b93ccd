/* key_filter.h: a set of integer keys that a scan can test without leaving its narrow columns. A join hands one to
 * the scan on its probe side. NULL is never a member. Immutable once built. */
#pragma once
#include "vector/vector.h"

typedef enum KeyFilterKind {
    KEY_FILTER_RANGE,  /* every key from min to max; none if min > max */
    KEY_FILTER_BITMAP, /* bit (key - min) of `words`, for keys from min to max */
    KEY_FILTER_BLOOM   /* from min to max, with false positives */
} KeyFilterKind;

typedef struct KeyFilter {
    KeyFilterKind kind;
    int64_t min, max;
    const uint64_t *words; /* a bitmap also has the bit after max, which is clear */
    size_t word_count;
    size_t key_count; /* distinct keys; for a Bloom filter, at most this many */
} KeyFilter;

/* From a flat PHYSICAL_INT64 vector of any length, which may hold duplicates and NULLs. Exact (a range or a bitmap)
 * whenever the bitmap is at most 512 KB, or at most 64 bytes a row and 64 MB. Otherwise it is a Bloom
 * filter or, if that is not allowed, NULL with no error. Allocates in cx. */
MUST_USE const KeyFilter *key_filter_build(Context *cx, const Vector *keys, size_t count, bool allows_bloom);

/* Writes the numbers of the rows, of a flat vector, that may be members, and returns how many. */
size_t key_filter_select(const KeyFilter *filter, const Vector *keys, size_t count, uint32_t *rows);

static inline uint64_t key_filter_bloom_hash(int64_t key)
{
    UInt128 product = (UInt128)(uint64_t)key * 0x9E3779B97F4A7C15ULL;
    return (uint64_t)product ^ (uint64_t)(product >> 64) ^ (uint64_t)product >> 29;
}

/* A Bloom filter keeps a key as four bits of one word. */
static inline uint64_t key_filter_bloom_bits(uint64_t hash)
{
    const uint64_t one = 1;
    return one << (hash >> 58) | one << (hash >> 52 & 63) | one << (hash >> 46 & 63) | one << (hash >> 40 & 63);
}

static inline bool key_filter_may_hold(const KeyFilter *filter, int64_t key)
{
    /* Without branches on the key, which no predictor could follow. */
    bool is_inside = (key >= filter->min) & (key <= filter->max);
    if (filter->kind == KEY_FILTER_RANGE)
        return is_inside;
    if (filter->kind == KEY_FILTER_BITMAP) {
        uint64_t bit = MIN((uint64_t)key - (uint64_t)filter->min, (uint64_t)filter->max - (uint64_t)filter->min + 1);
        return filter->words[bit / 64] >> (bit % 64) & 1;
    }
    uint64_t hash = key_filter_bloom_hash(key);
    return is_inside & ((key_filter_bloom_bits(hash) & ~filter->words[hash & (filter->word_count - 1)]) == 0);
}
