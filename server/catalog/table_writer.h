/* table_writer.h: adds rows to a table within a statement, for INSERT, UPSERT, UPDATE, COPY, uploads and streams.
 * It fills in defaults, checks NOT NULL and the key, and sorts the rows into parts, on many threads at once. */
#pragma once
#include "catalog/transaction.h"

/* What a row does when its key is taken. A table with no key takes every row. */
typedef enum WriteMode {
    WRITE_INSERT, /* fails with 23000 */
    WRITE_UPSERT, /* replaces the row there; columns that are not given keep their values */
    WRITE_IGNORE  /* is left out */
} WriteMode;

typedef struct WriteSpec {
    const Table *table;
    WriteMode mode;
    /* The table's column for each column of the batches, which have its type. NULL for all, in the table's order. */
    const uint32_t *positions;
    size_t column_count;
    /* For each of the table's columns, what a new row gets if it is not given: an expression of the column's type
     * that reads no column. NULL, for the array or an entry, means NULL. */
    const Expr *const *defaults;
    const char *row_word; /* what messages call a row's number; NULL for "row" */
} WriteSpec;

typedef struct TableWriter TableWriter;

/* After transaction_begin_statement. The writer is freed with cx, and what the spec points to must last as long. */
MUST_USE TableWriter *table_writer_new(Context *cx, Transaction *transaction, const WriteSpec *spec);

/* Copies the rows. `lane` is below pool_threads() and has one thread at a time; cx is that thread's.
 * `first_row` numbers the batch's first row, from 1, and the rest follow it. Messages name rows by it, and it says
 * which of two rows with one key is the later. Numbers may have gaps. 0 numbers rows as they arrive. */
MUST_USE bool table_writer_append(Context *cx, TableWriter *writer, size_t lane, const Batch *batch,
                                  uint64_t first_row);

/* Once all lanes have stopped: makes the rows part of the transaction, and counts those that were not left out. */
MUST_USE bool table_writer_finish(Context *cx, TableWriter *writer, uint64_t *rows);
