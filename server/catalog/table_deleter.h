/* table_deleter.h: removes rows from a table within a statement. A statement that also adds rows finishes its
 * deleter before its writer. */
#pragma once
#include "catalog/transaction.h"

typedef struct TableDeleter TableDeleter;

/* `table` is the one whose parts are scanned, from the statement's snapshot. The deleter lives in cx. */
MUST_USE TableDeleter *table_deleter_new(Context *cx, Transaction *transaction, const Table *table);

/* Takes values of STORED_COLUMN_ADDRESS, from any number of threads, and skips NULLs. A row named twice is 21000. */
MUST_USE bool table_deleter_add(Context *cx, TableDeleter *deleter, const Vector *addresses, size_t count);

MUST_USE bool table_deleter_finish(Context *cx, TableDeleter *deleter, uint64_t *rows);

/* Deletes every row that the statement sees, without reading any. */
MUST_USE bool transaction_truncate(Context *cx, Transaction *transaction, ObjectId table);
