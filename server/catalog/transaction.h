/* transaction.h: the one write path. A Transaction belongs to a session or a job, serves one transaction after
 * another, and holds the session's temporary tables. One thread at a time.
 *
 *     snapshot = transaction_begin_statement(cx, transaction);
 *     ... transaction_put, transaction_drop, table_writer_*, table_deleter_* ...
 *     transaction_commit(cx, transaction), or on failure transaction_undo_statement(transaction)
 *
 * Each statement sees the latest commit plus the transaction's own writes. Nothing is locked, and the first to
 * commit wins. A conflict is 40001 and rolls the whole transaction back: two transactions changed the same row, key
 * or object, or one dropped or altered what the other needs. Compaction never causes one. */
#pragma once
#include "base/buffer.h"
#include "catalog/database.h"

typedef struct Transaction Transaction;

MUST_USE Transaction *transaction_new(Context *cx, Database *database);
/* Rolls back, and drops the temporary tables. Accepts NULL. */
void transaction_free(Transaction *transaction);

Database *transaction_database(const Transaction *transaction);
bool transaction_has_writes(const Transaction *transaction);
bool transaction_has_temporary_tables(const Transaction *transaction);

/* For a statement that only reads: the latest commit plus own writes and temporary tables, released with cx. */
MUST_USE const Snapshot *transaction_snapshot(Context *cx, Transaction *transaction);

/* The same for a statement that writes, which can be undone to this point. */
MUST_USE const Snapshot *transaction_begin_statement(Context *cx, Transaction *transaction);
void transaction_undo_statement(Transaction *transaction);
/* For a transaction that stays open: lets go of what only the statement needed. The next write must begin another. */
void transaction_end_statement(Transaction *transaction);

/* The statement's snapshot plus what it has written so far, released with cx. */
MUST_USE const Snapshot *transaction_view(Context *cx, Transaction *transaction);

/* Durable and visible on return. A failure rolls back. */
MUST_USE bool transaction_commit(Context *cx, Transaction *transaction);
void transaction_rollback(Transaction *transaction);

/* Runs with other commits held off, so it must be quick. `latest` is what the commit will be added to. To refuse,
 * record an error and return false. */
typedef bool (*CommitCheck)(Context *cx, const Snapshot *latest, void *argument);
MUST_USE bool transaction_commit_checked(Context *cx, Transaction *transaction, CommitCheck check, void *argument);

/* Makes other transactions' commits to the table wait until this one ends, so that a retry cannot lose again. */
MUST_USE bool transaction_take_turn(Context *cx, Transaction *transaction, ObjectId table);

/* Creates an object, with an id from database_new_id, or replaces the one with that id. Copies all of it. Its parts
 * come from database_store_part or from an object in a snapshot; each gains a reference, and only `part` and
 * `commit` are read. A name that is taken is 42710; a missing parent or dependency, 40001. */
MUST_USE bool transaction_put(Context *cx, Transaction *transaction, const Object *object);

/* The same with this payload, which it frees. It fails if cx has, so the encoding needs no check of its own. */
MUST_USE bool transaction_put_encoded(Context *cx, Transaction *transaction, Object object, Buffer *payload);
/* The same for the kinds that the catalog encodes itself. A new project comes with its DEFAULT schema. A table keeps
 * its rows: only the fields above `parts` are read. */
MUST_USE bool transaction_put_project(Context *cx, Transaction *transaction, const Project *project);
MUST_USE bool transaction_put_table(Context *cx, Transaction *transaction, const Table *table,
                                    DependencyList dependencies);
MUST_USE bool transaction_put_function(Context *cx, Transaction *transaction, ObjectId id, ObjectId schema,
                                       const SqlFunction *function, DependencyList dependencies);

/* Drops the object, its children, and whatever depends on them. A dependent that is not automatic needs `cascade`,
 * and is otherwise named in a 2BP01. */
MUST_USE bool transaction_drop(Context *cx, Transaction *transaction, ObjectId id, bool cascade);
/* Drops, in the same way, only what depends on one column. */
MUST_USE bool transaction_drop_dependents(Context *cx, Transaction *transaction, const Table *table,
                                          StoredColumnId column, bool cascade);
