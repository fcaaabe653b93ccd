#include "storage/string_pool.h"

#include "base/hash.h"

enum {
    SHORT_LENGTH = 16,
    FIRST_SLOT_COUNT = 8,
    SPARSE_SLOT_COUNT = 1024 /* up to here the table grows early, so that few probes collide */
};

/* The two words hold all of a short string, so that comparing them and the length is enough. */
typedef struct Slot {
    uint64_t head, tail;
    uint32_t length;
    uint32_t number; /* the code plus one; 0 in an empty slot */
} Slot;

static ALWAYS_INLINE Slot slot_for(String text)
{
    Slot slot = {.length = (uint32_t)text.length};
    const uint8_t *bytes = (const uint8_t *)text.data;
    if (text.length >= 4 && text.length <= SHORT_LENGTH) {
        /* Four overlapping loads cover every length, with no branch to mispredict. */
        size_t step = text.length / 8 * 4, last = text.length - 4;
        uint32_t words[4];
        memcpy(&words[0], bytes, 4);
        memcpy(&words[1], bytes + step, 4);
        memcpy(&words[2], bytes + last - step, 4);
        memcpy(&words[3], bytes + last, 4);
        slot.head = words[0] | (uint64_t)words[1] << 32;
        slot.tail = words[2] | (uint64_t)words[3] << 32;
    } else if (text.length > SHORT_LENGTH) {
        slot.head = hash_bytes(bytes, text.length);
    } else if (text.length > 0) {
        slot.head = bytes[0] | (uint64_t)bytes[text.length / 2] << 8 | (uint64_t)bytes[text.length - 1] << 16;
    }
    return slot;
}

static ALWAYS_INLINE size_t home_of(Slot slot, size_t slot_count)
{
    return hash_word(hash_combine(slot.tail + slot.length, slot.head)) & (slot_count - 1);
}

static size_t slot_count_of(const StringPool *pool)
{
    return pool->slots.length / sizeof(Slot);
}

static bool grow(Context *cx, StringPool *pool)
{
    size_t old_count = slot_count_of(pool), count = old_count ? 2 * old_count : FIRST_SLOT_COUNT;
    Buffer larger = buffer_for(cx);
    Slot *slots = buffer_extend(cx, &larger, count * sizeof(Slot));
    if (!slots)
        return false;
    memset(slots, 0, larger.length);
    const Slot *old = (const Slot *)pool->slots.data;
    for (size_t i = 0; i < old_count; i++) {
        if (!old[i].number)
            continue;
        size_t place = home_of(old[i], count);
        while (slots[place].number)
            place = (place + 1) & (count - 1);
        slots[place] = old[i];
    }
    buffer_free(&pool->slots);
    pool->slots = larger;
    return true;
}

static bool insert(Context *cx, Arena *arena, StringPool *pool, String text, Slot *place)
{
    char *copy = scratch_array(cx, arena, char, text.length);
    String *entry = copy ? buffer_extend(cx, &pool->entries, sizeof(String)) : NULL;
    if (!entry)
        return false;
    *entry = (String){text.length ? memcpy(copy, text.data, text.length) : copy, text.length};
    *place = slot_for(text);
    place->number = (uint32_t)string_pool_count(pool);
    size_t slots = slot_count_of(pool), spread = slots < SPARSE_SLOT_COUNT ? 8 : 2;
    return spread * place->number <= slots || grow(cx, pool);
}

static ALWAYS_INLINE Slot *find(const StringPool *pool, String text)
{
    Slot wanted = slot_for(text), *slots = (Slot *)pool->slots.data;
    size_t count = slot_count_of(pool);
    for (size_t place = home_of(wanted, count);; place = (place + 1) & (count - 1)) {
        Slot *slot = &slots[place];
        if (!slot->number)
            return slot;
        if (slot->head == wanted.head && slot->tail == wanted.tail && slot->length == wanted.length &&
            (text.length <= SHORT_LENGTH || string_equal(((const String *)pool->entries.data)[slot->number - 1], text)))
            return slot;
    }
}

bool string_pool_add(Context *cx, Arena *arena, StringPool *pool, const String *strings, const uint8_t *nulls,
                     size_t count, uint32_t *codes)
{
    if (slot_count_of(pool) == 0 && !grow(cx, pool))
        return false;
    for (size_t row = 0; row < count; row++) {
        if (nulls && nulls[row]) {
            codes[row] = 0;
            continue;
        }
        Slot *slot = find(pool, strings[row]);
        codes[row] = slot->number ? slot->number - 1 : (uint32_t)string_pool_count(pool);
        if (UNLIKELY(!slot->number) && !insert(cx, arena, pool, strings[row], slot))
            return false;
    }
    return true;
}

void string_pool_free(StringPool *pool)
{
    buffer_free(&pool->entries);
    buffer_free(&pool->slots);
}
