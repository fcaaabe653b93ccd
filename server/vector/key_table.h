/* key_table.h: numbers distinct rows of key columns from 0, in order of arrival. NULL equals NULL. It is the hash table
 * of grouping, joins and DISTINCT. One thread inserts; once it stops, any thread may look keys up. */
#pragma once
#include "vector/column_store.h"

#define KEY_NOT_FOUND UINT32_MAX

typedef struct KeyTable {
    ColumnStore *keys; /* row n is key number n */
    Buffer hashes;     /* a uint64_t for each key */
    Buffer slots;
    size_t slot_mask;
} KeyTable;

/* The table is freed with cx at the latest. */
MUST_USE KeyTable *key_table_new(Context *cx, const Physical *physicals, size_t key_count);

/* A table for look-ups only, which reads the first columns of `rows` in place. A key's number is one of the rows that
 * have it, and `numbers` receives each row's. Large inputs use every core. It is freed with cx. */
MUST_USE const KeyTable *key_table_of_rows(Context *cx, const ColumnStore *rows, size_t key_count, uint32_t *numbers);

/* Saves rehashing when about this many keys are to come. */
MUST_USE bool key_table_reserve(Context *cx, KeyTable *table, size_t keys);

/* Both give each of up to VECTOR_CAPACITY rows its number. `hashes` come from vector_hash. */
MUST_USE bool key_table_insert(Context *cx, KeyTable *table, const Vector *keys, const uint64_t *hashes, size_t count,
                               uint32_t *numbers);
void key_table_find(const KeyTable *table, const Vector *keys, const uint64_t *hashes, size_t count, uint32_t *numbers);

size_t key_table_bytes(const KeyTable *table);

/* Both leave the table empty and usable; only the second gives its memory back. */
void key_table_clear(KeyTable *table);
void key_table_release(KeyTable *table);
