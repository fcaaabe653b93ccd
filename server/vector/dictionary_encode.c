#include "vector/dictionary_encode.h"

#include "base/hash.h"
#include "vector/key_table.h"

enum {
    FEW_ENTRIES = 4096, /* always worth a dictionary */
    MOST_ENTRIES = 1 << 16,
    ROWS_PER_ENTRY = 4,
    RECENT_BITS = 12
};

/* Rows that came from one dictionary entry share their bytes, so most are known by their address alone. */
typedef struct Recent {
    String text;
    uint32_t code;
} Recent;

static Recent *recent_for(Recent *recent, String text)
{
    return &recent[hash_word((uintptr_t)text.data) >> (64 - RECENT_BITS)];
}

static bool encode_batch(Context *cx, KeyTable *table, Recent *recent, Vector text, size_t count, uint32_t *codes)
{
    uint32_t rows[VECTOR_CAPACITY], found[VECTOR_CAPACITY];
    const uint8_t *nulls = vector_nulls(&text);
    size_t unknown = recent ? 0 : count;
    for (size_t row = 0; row < count && recent; row++) {
        const Recent *entry = recent_for(recent, text.strings[row]);
        codes[row] = entry->code;
        rows[unknown] = (uint32_t)row;
        unknown += (entry->text.data != text.strings[row].data) | (entry->text.length != text.strings[row].length) |
                   nulls[row];
    }
    String strings[VECTOR_CAPACITY];
    uint8_t string_nulls[VECTOR_CAPACITY];
    uint64_t hashes[VECTOR_CAPACITY];
    Vector keys = {PHYSICAL_STRING, VECTOR_FLAT, {strings}, text.nulls ? string_nulls : NULL};
    vector_copy(&text, recent ? rows : NULL, unknown, &keys);
    vector_hash(&keys, 1, unknown, hashes);
    if (!key_table_insert(cx, table, &keys, hashes, unknown, recent ? found : codes))
        return false;
    for (size_t i = 0; i < unknown && recent; i++) {
        codes[rows[i]] = found[i];
        if (!nulls[rows[i]])
            *recent_for(recent, strings[i]) = (Recent){strings[i], found[i]};
    }
    return true;
}

bool dictionary_encode(Context *cx, Vector *text, size_t count)
{
    KeyTable *table = key_table_new(cx, &(Physical){PHYSICAL_STRING}, 1);
    uint32_t *codes = scratch_array(cx, &cx->arena, uint32_t, count);
    Dictionary *dictionary = arena_new(cx, Dictionary);
    Recent *recent = count > VECTOR_CAPACITY ? arena_array(cx, Recent, 1 << RECENT_BITS) : NULL;
    if (failed(cx))
        return false;
    for (size_t i = 0; recent && i < 1 << RECENT_BITS; i++)
        recent[i].text.length = SIZE_MAX;
    size_t most_entries = MIN(MAX(count / ROWS_PER_ENTRY, (size_t)FEW_ENTRIES), (size_t)MOST_ENTRIES);
    for (size_t first = 0; first < count; first += VECTOR_CAPACITY) {
        size_t length = MIN(count - first, (size_t)VECTOR_CAPACITY);
        if (!encode_batch(cx, table, recent, vector_slice(*text, first), length, codes + first))
            return false;
        size_t entries = table->keys->count;
        if (entries > most_entries || (entries > FEW_ENTRIES && entries == first + length)) {
            key_table_release(table);
            return true;
        }
    }
    *dictionary = (Dictionary){dictionary_new_id(), table->keys->columns[0], (uint32_t)table->keys->count};
    *text = (Vector){PHYSICAL_STRING, VECTOR_DICTIONARY, {codes}, NULL, dictionary};
    return true;
}
