#include "vector/key_filter.h"

#include "vector/packing.h"

enum {
    SMALL_BITMAP_BYTES = 512 << 10,
    BITMAP_BYTES_PER_ROW = 64,
    MAX_BITMAP_BYTES = 64 << 20,
    BLOOM_KEYS_PER_WORD = 6,
    PREFETCH_DISTANCE = 24
};

static bool is_null(const Vector *keys, size_t row)
{
    return keys->nulls && keys->nulls[row];
}

static bool fill_bitmap(Context *cx, KeyFilter *filter, const Vector *keys, size_t count)
{
    uint64_t bits = (uint64_t)filter->max - (uint64_t)filter->min + 1;
    size_t word_count = mask_words(bits + 1), distinct = 0;
    uint64_t *words = arena_array(cx, uint64_t, word_count);
    if (!words)
        return false;
    for (size_t row = 0; row < count; row++) {
        if (is_null(keys, row))
            continue;
        uint64_t bit = (uint64_t)keys->integers[row] - (uint64_t)filter->min;
        distinct += !mask_get(words, bit);
        mask_set(words, bit);
    }
    filter->key_count = distinct;
    if (distinct < bits)
        *filter = (KeyFilter){KEY_FILTER_BITMAP, filter->min, filter->max, words, word_count, distinct};
    return true;
}

static bool fill_bloom(Context *cx, KeyFilter *filter, const Vector *keys, size_t count)
{
    size_t word_count = 64;
    while (word_count * BLOOM_KEYS_PER_WORD < count)
        word_count *= 2;
    uint64_t *words = arena_array(cx, uint64_t, word_count);
    if (!words)
        return false;
    for (size_t row = 0; row < count; row++) {
        uint64_t later = key_filter_bloom_hash(keys->integers[MIN(row + PREFETCH_DISTANCE, count - 1)]);
        __builtin_prefetch(&words[later & (word_count - 1)]);
        uint64_t hash = key_filter_bloom_hash(keys->integers[row]);
        words[hash & (word_count - 1)] |= is_null(keys, row) ? 0 : key_filter_bloom_bits(hash);
    }
    *filter = (KeyFilter){KEY_FILTER_BLOOM, filter->min, filter->max, words, word_count, count};
    return true;
}

const KeyFilter *key_filter_build(Context *cx, const Vector *keys, size_t count, bool allows_bloom)
{
    KeyFilter *filter = arena_new(cx, KeyFilter);
    if (!filter)
        return NULL;
    int64_t min = INT64_MAX, max = INT64_MIN;
    for (size_t row = 0; row < count; row++) {
        if (!is_null(keys, row)) {
            min = MIN(min, keys->integers[row]);
            max = MAX(max, keys->integers[row]);
        }
    }
    *filter = (KeyFilter){KEY_FILTER_RANGE, min, max};
    if (min > max)
        return filter;
    uint64_t bytes = ((uint64_t)max - (uint64_t)min) / 8;
    bool exact = bytes <= SMALL_BITMAP_BYTES || (bytes <= count * BITMAP_BYTES_PER_ROW && bytes <= MAX_BITMAP_BYTES);
    if (!exact && !allows_bloom)
        return NULL;
    return (exact ? fill_bitmap : fill_bloom)(cx, filter, keys, count) ? filter : NULL;
}

/* The kind is a constant in each copy of this loop, and the filter a local that the stores cannot alias. */
static ALWAYS_INLINE size_t select_kind(KeyFilter filter, KeyFilterKind kind, const int64_t *keys, size_t count,
                                        uint32_t *rows)
{
    filter.kind = kind;
    /* The loads overlap only in a loop where no store's address waits for them. */
    for (size_t row = 0; row < count; row++)
        rows[row] = key_filter_may_hold(&filter, keys[row]);
    size_t kept = 0;
    for (size_t row = 0; row < count; row++) {
        uint32_t is_member = rows[row];
        rows[kept] = (uint32_t)row;
        kept += is_member;
    }
    return kept;
}

SIMD_CLONES static size_t select_members(const KeyFilter *filter, const int64_t *keys, size_t count, uint32_t *rows)
{
    if (filter->kind == KEY_FILTER_RANGE)
        return select_kind(*filter, KEY_FILTER_RANGE, keys, count, rows);
    if (filter->kind == KEY_FILTER_BITMAP)
        return select_kind(*filter, KEY_FILTER_BITMAP, keys, count, rows);
    return select_kind(*filter, KEY_FILTER_BLOOM, keys, count, rows);
}

size_t key_filter_select(const KeyFilter *filter, const Vector *keys, size_t count, uint32_t *rows)
{
    size_t members = select_members(filter, keys->integers, count, rows), kept = 0;
    if (!keys->nulls)
        return members;
    for (size_t i = 0; i < members; i++) {
        rows[kept] = rows[i];
        kept += !keys->nulls[rows[i]];
    }
    return kept;
}
