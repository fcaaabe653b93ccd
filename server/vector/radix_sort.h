/* radix_sort.h: the sort behind sort.h, of row numbers that each go with a word of their keys. */
#pragma once
#include "base/buffer.h"
#include "vector/sort_order.h"

typedef struct __attribute__((packed, aligned(4))) SortEntry {
    uint64_t word;
    uint32_t row;
} SortEntry;

typedef struct SortEntries {
    SortEntry *items; /* with room for as many again */
    size_t count;
    size_t packed_keys; /* the leading keys that the words already order */
} SortEntries;

/* Entry i is for row i, with a word of 0. */
MUST_USE bool sort_entries_init(Context *cx, Buffer *memory, size_t count, SortEntries *entries);
MUST_USE bool radix_sort(Context *cx, const Vector *columns, SortOrder order, SortEntries entries, SortPlaces wanted);
