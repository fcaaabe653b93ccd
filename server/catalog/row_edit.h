/* row_edit.h: one change to a table's rows within a transaction. Between the two calls, the caller deletes rows from
 * `after` and appends parts to it. */
#pragma once
#include "catalog/transaction_state.h"

typedef struct RowEdit {
    Transaction *transaction;
    const Entry *before;
    Entry *after;
} RowEdit;

/* Starts from the table as the transaction has it now, with room for `new_parts` more. */
MUST_USE bool row_edit_begin(Context *cx, Transaction *transaction, ObjectId table, size_t new_parts, RowEdit *edit);

/* Notes what was deleted, stamps the versions and makes the edit part of the transaction. */
MUST_USE bool row_edit_finish(Context *cx, const RowEdit *edit);
