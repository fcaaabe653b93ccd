#include "function/aggregate/bitmap.h"

#include <roaring/roaring.h>

#include "function/aggregate/accumulate.h"

enum {
    MAX_PLAIN_WORDS = 1 << 21
};

/* Once a word for each value added would cover their range, values go to a plain array of bits, which needs no
 * sorting, and move to the Roaring bitmap only when it is read. */
struct Bitmap {
    roaring_bitmap_t *roaring;
    bool is_lazy; /* unions have left its counts to be worked out */
    Buffer plain;
    size_t added;
};

static bool out_of_memory(Context *cx)
{
    context_record_out_of_memory(cx);
    return false;
}

static void free_bitmap(void *argument)
{
    Bitmap *bitmap = argument;
    roaring_bitmap_free(bitmap->roaring);
    buffer_free(&bitmap->plain);
}

Bitmap *bitmap_new(Context *cx, Arena *arena)
{
    Bitmap *bitmap = scratch_array(cx, arena, Bitmap, 1);
    if (bitmap)
        *bitmap = (Bitmap){roaring_bitmap_create(), .plain.budget = arena->budget};
    if (bitmap && bitmap->roaring && arena_defer(arena, free_bitmap, bitmap))
        return bitmap;
    context_record_out_of_memory(cx);
    return NULL;
}

static void unite(Bitmap *bitmap, const roaring_bitmap_t *more)
{
    roaring_bitmap_lazy_or_inplace(bitmap->roaring, more, false);
    bitmap->is_lazy = true;
}

static bool unite_and_free(Bitmap *bitmap, roaring_bitmap_t *more)
{
    if (!more)
        return false;
    unite(bitmap, more);
    roaring_bitmap_free(more);
    return true;
}

/* A union is quicker than adding values to containers that already have some. */
static bool add_sorted(Context *cx, Bitmap *bitmap, const uint32_t *values, size_t count)
{
    return count == 0 || unite_and_free(bitmap, roaring_bitmap_of_ptr(count, values)) || out_of_memory(cx);
}

static bool settle(Context *cx, Bitmap *bitmap)
{
    const uint64_t *words = (const uint64_t *)bitmap->plain.data;
    uint32_t values[SHORT_LIST_LIMIT];
    for (size_t word = 0, end = bitmap->plain.length / sizeof *words; word < end;) {
        size_t count = 0;
        for (; word < end && count + 64 <= COUNT_OF(values); word++)
            for (uint64_t bits = words[word]; bits; bits &= bits - 1)
                values[count++] = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(bits);
        if (!add_sorted(cx, bitmap, values, count))
            return false;
    }
    buffer_free(&bitmap->plain);
    if (bitmap->is_lazy)
        roaring_bitmap_repair_after_lazy(bitmap->roaring);
    bitmap->is_lazy = false;
    bitmap->added = 0;
    return true;
}

bool bitmap_add_values(Context *cx, Bitmap *bitmap, uint32_t *values, size_t count)
{
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++)
        greatest = MAX(greatest, values[i]);
    bitmap->added += count;
    size_t word_count = greatest / 64 + 1, bytes = word_count * sizeof(uint64_t), held = bitmap->plain.length;
    if (word_count > MIN(bitmap->added, MAX_PLAIN_WORDS))
        return add_sorted(cx, bitmap, values, sort_distinct(values, count));
    if (bytes > held) {
        if (!buffer_extend(cx, &bitmap->plain, bytes - held))
            return false;
        memset(bitmap->plain.data + held, 0, bytes - held);
    }
    uint64_t *words = (uint64_t *)bitmap->plain.data;
    for (size_t i = 0; i < count; i++)
        words[values[i] / 64] |= UINT64_C(1) << values[i] % 64;
    return true;
}

bool bitmap_add_bitmap(Context *cx, Bitmap *bitmap, Bitmap *more)
{
    if (!settle(cx, more))
        return false;
    unite(bitmap, more->roaring);
    return true;
}

bool bitmap_add_stored(Context *cx, Bitmap *bitmap, String stored)
{
    return unite_and_free(bitmap, roaring_bitmap_portable_deserialize_safe(stored.data, stored.length)) ||
           refuse_state(cx);
}

bool bitmap_intersect(Context *cx, Bitmap *bitmap, Bitmap *other)
{
    if (!settle(cx, bitmap) || !settle(cx, other))
        return false;
    roaring_bitmap_and_inplace(bitmap->roaring, other->roaring);
    return true;
}

bool bitmap_measure(Context *cx, Bitmap *bitmap, size_t *count, size_t *bytes)
{
    if (!settle(cx, bitmap))
        return false;
    *count = roaring_bitmap_get_cardinality(bitmap->roaring);
    *bytes = roaring_bitmap_portable_size_in_bytes(bitmap->roaring);
    return true;
}

void bitmap_write(const Bitmap *bitmap, char *out)
{
    roaring_bitmap_portable_serialize(bitmap->roaring, out);
}

void bitmap_list(const Bitmap *bitmap, uint32_t *out)
{
    roaring_bitmap_to_uint32_array(bitmap->roaring, out);
}
