#include "exec/group/group_cache.h"

enum {
    MOST_SLOTS = 1 << 23,
    SLOTS_PER_ROW = 32, /* how many slots a row that was hashed pays to have cleared */
    FEWEST_ROWS = 64,
    BATCHES_AFTER_MISFIT = 15 /* that are hashed without a try, when the keys were far too many */
};

/* The values that one key may take: the codes of a dictionary, or integers from `lowest` and then NULL. */
typedef struct Axis {
    uint64_t dictionary_id;
    int64_t lowest;
    uint64_t integer_count;
    uint64_t size;
} Axis;

struct GroupCache {
    Context *cx;
    size_t key_count;
    Axis *axes, *wanted;
    Buffer slots;
    uint64_t credit; /* slots that may be cleared, so that refitting never costs more than hashing */
    size_t batches_to_skip;
};

static void release(void *cache)
{
    buffer_free(&((GroupCache *)cache)->slots);
}

GroupCache *group_cache_new(Context *cx, size_t key_count)
{
    GroupCache *cache = arena_new(cx, GroupCache);
    Axis *axes = arena_array(cx, Axis, 2 * key_count);
    if (!cache || !axes)
        return NULL;
    *cache = (GroupCache){cx, key_count, axes, axes + key_count, buffer_for(cx)};
    return context_defer(cx, release, cache) ? cache : NULL;
}

static bool is_null_constant(const Vector *key)
{
    return key->shape == VECTOR_CONSTANT && key->nulls && key->nulls[0];
}

SIMD_CLONES static void add_codes(const uint32_t *codes, size_t count, uint32_t size, uint32_t *restrict places)
{
    for (size_t i = 0; i < count; i++)
        places[i] = places[i] * size + codes[i];
}

SIMD_CLONES static bool add_integers(const int64_t *values, size_t count, Axis axis, uint32_t *restrict places)
{
    uint64_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)values[i] - (uint64_t)axis.lowest;
        outside |= offset | (axis.integer_count - 1 - offset);
        places[i] = places[i] * (uint32_t)axis.size + (uint32_t)offset;
    }
    return (int64_t)outside >= 0;
}

static bool add_nullable_integers(const Vector *key, size_t count, Axis axis, uint32_t *restrict places)
{
    size_t step = key->shape == VECTOR_FLAT;
    const uint8_t *nulls = vector_nulls(key);
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        uint64_t is_null = nulls[i * step], null_mask = -is_null; /* no branch, as NULLs come at random */
        uint64_t offset = (uint64_t)key->integers[i * step] - (uint64_t)axis.lowest;
        offset = (offset & ~null_mask) | (axis.integer_count & null_mask);
        fits &= offset < MIN(axis.integer_count + is_null, axis.size);
        places[i] = places[i] * (uint32_t)axis.size + (uint32_t)offset;
    }
    return fits;
}

/* False if a value is off the axis. */
static bool add_key(const Vector *key, size_t count, Axis axis, uint32_t *places)
{
    if (key->shape == VECTOR_DICTIONARY) {
        add_codes(key->codes, count, (uint32_t)axis.size, places);
        return key->dictionary->id == axis.dictionary_id;
    }
    if (axis.dictionary_id != 0 || (key->physical != PHYSICAL_INT64 && !is_null_constant(key)))
        return false;
    if (key->shape == VECTOR_FLAT && !key->nulls)
        return add_integers(key->integers, count, axis, places);
    return add_nullable_integers(key, count, axis, places);
}

static bool address(const GroupCache *cache, const Vector *keys, size_t count, uint32_t *places)
{
    memset(places, 0, count * sizeof *places);
    for (size_t i = 0; i < cache->key_count; i++) {
        if (!add_key(&keys[i], count, cache->axes[i], places))
            return false;
    }
    return true;
}

/* An axis that holds the key's values and those of the old axis. When it must grow it leaves as much room again. */
static Axis fit_integers(const Vector *key, size_t count, Axis old)
{
    Int128 old_highest = (Int128)old.lowest + old.integer_count - 1;
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    const uint8_t *nulls = vector_nulls(key);
    for (size_t i = 0; i < (key->shape == VECTOR_FLAT ? count : 1); i++) {
        lowest = nulls[i] ? lowest : MIN(lowest, key->integers[i]);
        highest = nulls[i] ? highest : MAX(highest, key->integers[i]);
    }
    Int128 from = lowest, to = highest;
    if (old.integer_count > 0) {
        from = lowest < old.lowest ? MAX(from - old.integer_count / 2, (Int128)INT64_MIN) : old.lowest;
        to = highest > old_highest ? MIN(to + old.integer_count / 2, (Int128)INT64_MAX) : old_highest;
    }
    uint64_t integer_count = from > to ? 0 : (uint64_t)MIN(to - from + 1, (Int128)MOST_SLOTS + 1);
    bool has_nulls = key->nulls || (old.dictionary_id == 0 && old.size > old.integer_count);
    return (Axis){0, (int64_t)from, integer_count, integer_count + has_nulls};
}

static bool refit(GroupCache *cache, const Vector *keys, size_t count)
{
    uint64_t slot_count = 1;
    for (size_t i = 0; i < cache->key_count; i++) {
        const Vector *key = &keys[i];
        if (key->shape == VECTOR_DICTIONARY)
            cache->wanted[i] = (Axis){.dictionary_id = key->dictionary->id, .size = key->dictionary->count};
        else if (key->physical == PHYSICAL_INT64 || is_null_constant(key))
            cache->wanted[i] = fit_integers(key, count, cache->axes[i]);
        else
            return false;
        slot_count *= cache->wanted[i].size;
        if (slot_count > MOST_SLOTS)
            cache->batches_to_skip = BATCHES_AFTER_MISFIT;
        if (slot_count > MIN(cache->credit, (uint64_t)MOST_SLOTS))
            return false;
    }
    cache->slots.length = 0;
    if (slot_count * sizeof(uint32_t) > budget_available(cache->slots.budget) / 16 ||
        !buffer_extend(cache->cx, &cache->slots, slot_count * sizeof(uint32_t)))
        return false;
    memset(cache->slots.data, 0xFF, cache->slots.length);
    memcpy(cache->axes, cache->wanted, cache->key_count * sizeof(Axis));
    cache->credit -= slot_count;
    return true;
}

uint32_t *group_cache_address(GroupCache *cache, const Vector *keys, size_t count, uint32_t *places)
{
    cache->credit += count * SLOTS_PER_ROW;
    if (cache->batches_to_skip > 0) {
        cache->batches_to_skip--;
        return NULL;
    }
    if (cache->slots.length > 0 && address(cache, keys, count, places))
        return (uint32_t *)cache->slots.data;
    if (count < FEWEST_ROWS || !refit(cache, keys, count) || !address(cache, keys, count, places))
        return NULL;
    return (uint32_t *)cache->slots.data;
}
