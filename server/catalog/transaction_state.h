/* transaction_state.h: how the files of this floor change a transaction. Its writes are a view: a private snapshot
 * built on the last commit that it saw. Each change makes a new view, so undoing one is going back to the old. */
#pragma once
#include "catalog/draft.h"
#include "catalog/transaction.h"

/* The current view, which lasts until the next change. */
MUST_USE const Snapshot *transaction_current(Context *cx, Transaction *transaction);

/* A draft of it, released with cx, and the way to make that the new view. */
MUST_USE Snapshot *transaction_draft(Context *cx, Transaction *transaction);
void transaction_adopt(Transaction *transaction, const Snapshot *draft);

/* Both at once, for one entry. */
MUST_USE bool transaction_put_entry(Context *cx, Transaction *transaction, Entry *entry);
