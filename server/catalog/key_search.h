/* key_search.h: finds rows by primary key, and reads them. Among a table's live rows a key occurs once. */
#pragma once
#include "catalog/table.h"
#include "storage/part.h"

#define NO_ADDRESS (-1)

static inline int64_t address_of(size_t part, uint32_t row)
{
    return (int64_t)(part << 32 | row);
}

static inline size_t address_part(int64_t address)
{
    return (size_t)address >> 32;
}

static inline uint32_t address_row(int64_t address)
{
    return (uint32_t)address;
}

/* For each of `count` keys, at most VECTOR_CAPACITY and given as a vector for each column of the table's key: the
 * address among `parts` of the live row that has it, or NO_ADDRESS. Fastest if the keys ascend. */
MUST_USE bool find_keys(Context *cx, const Table *table, PartList parts, const Vector *keys, size_t count,
                        int64_t *addresses);

/* As part_read, for a column of the table. */
MUST_USE bool read_column(Context *cx, Arena *arena, const TableColumn *column, Part *part, const uint32_t *rows,
                          size_t count, Vector *out);

/* The keys of some rows of a part: a vector for each column of the table's key. */
MUST_USE const Vector *read_keys(Context *cx, Arena *arena, const Table *table, Part *part, const uint32_t *rows,
                                 size_t count);

/* Overwrites out[i], in a flat vector with nulls, with the column of the row at addresses[i], where there is one. */
MUST_USE bool read_addressed(Context *cx, Arena *arena, const Table *table, size_t position, const int64_t *addresses,
                             size_t count, Vector *out);

/* Whether a live row of one part has the key of a live row of the other. It reads the smaller. */
MUST_USE bool parts_share_key(Context *cx, const Table *table, PartRef a, PartRef b, bool *shared);
