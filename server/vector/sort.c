#include "vector/sort.h"

#include "vector/sort_prefix.h"

enum {
    SMALLEST_PACKED_SORT = 1 << 13
};

bool sort_rows(Context *cx, const Vector *columns, SortOrder order, size_t count, uint32_t *rows)
{
    return sort_some_rows(cx, columns, order, count, (SortPlaces){0, count}, rows);
}

bool sort_some_rows(Context *cx, const Vector *columns, SortOrder order, size_t count, SortPlaces wanted,
                    uint32_t *rows)
{
    Buffer memory = buffer_for(cx);
    SortEntries entries;
    bool sorted = sort_entries_init(cx, &memory, count, &entries) &&
                  (count < SMALLEST_PACKED_SORT || sort_pack_prefix(cx, columns, order, &entries)) &&
                  radix_sort(cx, columns, order, entries, wanted);
    for (size_t i = 0; sorted && i < count; i++)
        rows[i] = entries.items[i].row;
    buffer_free(&memory);
    return sorted;
}
