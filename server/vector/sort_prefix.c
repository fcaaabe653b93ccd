#include "vector/sort_prefix.h"

#include "vector/dictionary_encode.h"

typedef struct Prefix {
    SortEntry *entries;
    size_t count;
    unsigned bits;
} Prefix;

/* Claims room for the numbers 0 to `highest`. 0 if there is none. */
static unsigned claim_bits(Prefix *prefix, UInt128 highest)
{
    unsigned bits = highest >> 63 ? 64 : 64 - (unsigned)__builtin_clzll((uint64_t)highest | 1);
    if (bits == 64 || prefix->bits + bits > 64)
        return 0;
    prefix->bits += bits;
    return bits;
}

#define DEFINE_PACK(name, T, U)                                                                                     \
    static bool pack_##name(Prefix *prefix, const Vector *column, SortColumn key)                                   \
    {                                                                                                               \
        const T *values = column->name;                                                                             \
        const uint8_t *nulls = column->nulls;                                                                       \
        size_t first = 0;                                                                                           \
        while (nulls && first + 1 < prefix->count && nulls[first])                                                  \
            first++;                                                                                                \
        T lowest = values[first], highest = lowest;                                                                 \
        for (size_t row = first; row < prefix->count; row++) {                                                      \
            T value = nulls && nulls[row] ? lowest : values[row];                                                   \
            lowest = MIN(lowest, value);                                                                            \
            highest = MAX(highest, value);                                                                          \
        }                                                                                                           \
        U span = (U)highest - (U)lowest;                                                                            \
        unsigned bits = span >> 63 ? 0 : claim_bits(prefix, span + (nulls != NULL));                                \
        uint64_t null_place = key.nulls_first ? 0 : (uint64_t)span + 1, start = nulls && key.nulls_first;           \
        for (size_t row = 0; row < prefix->count && bits; row++) {                                                  \
            uint64_t place = (uint64_t)(key.descending ? (U)highest - (U)values[row] : (U)values[row] - (U)lowest); \
            place = nulls && nulls[row] ? null_place : start + place;                                               \
            prefix->entries[row].word = prefix->entries[row].word << bits | place;                                  \
        }                                                                                                           \
        return bits != 0;                                                                                           \
    }
DEFINE_PACK(integers, int64_t, uint64_t)
DEFINE_PACK(wides, Int128, UInt128)

static const uint32_t *rank_entries(Context *cx, const Dictionary *dictionary, SortColumn key)
{
    uint32_t *ranks = arena_array(cx, uint32_t, dictionary->count);
    Buffer memory = buffer_for(cx);
    SortEntries sorted;
    key.column = 0;
    bool is_sorted = ranks && sort_entries_init(cx, &memory, dictionary->count, &sorted) &&
                     radix_sort(cx, &dictionary->entries, (SortOrder){&key, 1}, sorted, (SortPlaces){0, sorted.count});
    for (uint32_t rank = 0; is_sorted && rank < dictionary->count; rank++)
        ranks[sorted.items[rank].row] = rank;
    buffer_free(&memory);
    return is_sorted ? ranks : NULL;
}

/* Text that repeats is packed as its rank among the distinct values. */
static bool pack_text(Context *cx, Prefix *prefix, Vector column, SortColumn key)
{
    if (!dictionary_encode(cx, &column, prefix->count) || column.shape != VECTOR_DICTIONARY)
        return false;
    const Dictionary *dictionary = column.dictionary;
    const uint32_t *ranks = rank_entries(cx, dictionary, key);
    if (!ranks)
        return false;
    unsigned bits = claim_bits(prefix, dictionary->count - 1);
    for (size_t row = 0; row < prefix->count && bits; row++)
        prefix->entries[row].word = prefix->entries[row].word << bits | ranks[column.codes[row]];
    return bits != 0;
}

bool sort_pack_prefix(Context *cx, const Vector *columns, SortOrder order, SortEntries *entries)
{
    Prefix prefix = {entries->items, entries->count};
    for (; entries->packed_keys < order.count && context_check(cx); entries->packed_keys++) {
        SortColumn key = order.keys[entries->packed_keys];
        const Vector *column = &columns[key.column];
        Context local;
        context_init_child(&local, cx);
        bool is_packed = (column->physical == PHYSICAL_INT64 && pack_integers(&prefix, column, key)) ||
                         (column->physical == PHYSICAL_INT128 && pack_wides(&prefix, column, key)) ||
                         (column->physical == PHYSICAL_STRING && pack_text(&local, &prefix, *column, key));
        context_free(&local);
        if (!context_take_error(cx, &local) || !is_packed)
            break;
    }
    return !failed(cx);
}
