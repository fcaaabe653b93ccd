/* sort_prefix.h: packs the leading keys of a sort, as many as have small ranges, into one word that orders as they do.
 */
#pragma once
#include "vector/sort.h"

typedef struct __attribute__((packed, aligned(4))) SortEntry {
    uint64_t word;
    uint32_t row;
} SortEntry;

/* Entry i is for row i and starts with a word of 0. Says how many keys the words now cover. */
MUST_USE bool sort_pack_prefix(Context *cx, const Vector *columns, SortOrder order, SortEntry *entries, size_t count,
                               size_t *packed_keys);
