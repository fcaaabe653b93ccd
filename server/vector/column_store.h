/* column_store.h: rows gathered in memory, a flat growing array for each column, with their strings copied.
 * Charged to the statement's budget. One thread writes; once it stops, any thread may read. */
#pragma once
#include "base/buffer.h"
#include "vector/vector.h"

typedef struct StoredColumn StoredColumn;

typedef struct ColumnStore {
    Vector *columns; /* flat, of `count` rows; an append may move their arrays */
    size_t column_count;
    size_t count;
    StoredColumn *stored;
    Arena strings;
} ColumnStore;

/* The store is freed with cx at the latest. */
MUST_USE ColumnStore *column_store_new(Context *cx, const Physical *physicals, size_t column_count);

/* Appends the given rows of vectors of any shape; NULL for `rows` means the first `count`. */
MUST_USE bool column_store_append(Context *cx, ColumnStore *store, const Vector *columns, const uint32_t *rows,
                                  size_t count);

/* Moves every row of `from` to the end of `into`. */
MUST_USE bool column_store_absorb(Context *cx, ColumnStore *into, ColumnStore *from);

/* Points the batch, whose columns the caller supplies, at up to VECTOR_CAPACITY rows from `first`. */
void column_store_view(const ColumnStore *store, size_t first, Batch *batch);

size_t column_store_bytes(const ColumnStore *store);

/* Both leave the store empty and usable; only the second gives its memory back. */
void column_store_clear(ColumnStore *store);
void column_store_release(ColumnStore *store);
