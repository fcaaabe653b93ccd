#include "catalog/transaction.h"

#include <stdlib.h>

#include "catalog/commit.h"
#include "catalog/rebase.h"
#include "catalog/transaction_state.h"
#include "catalog/upkeep.h"

/* While it has no writes and runs no statement, it holds no snapshot. */
struct Transaction {
    Database *database;
    const Snapshot *base, *view;
    Relocation *relocation; /* between statements, held only if it has deletes */
    bool has_writes;
    bool has_deletes;            /* of committed rows */
    const Snapshot *undo;        /* the view that the statement began with, if there were writes then */
    const Snapshot *temporaries; /* those tables alone, as last committed; NULL for none */
    Turn turn;
};

static void replace(const Snapshot **slot, const Snapshot *snapshot)
{
    const Snapshot *old = *slot;
    *slot = snapshot_retain(snapshot);
    snapshot_release(old);
}

Transaction *transaction_new(Context *cx, Database *database)
{
    Transaction *transaction = allocate_on_heap(cx, 1, sizeof *transaction);
    if (transaction)
        transaction->database = database;
    return transaction;
}

static void let_go(Transaction *transaction)
{
    replace(&transaction->base, NULL);
    replace(&transaction->view, NULL);
    replace(&transaction->undo, NULL);
    relocation_release(transaction->relocation);
    transaction->relocation = NULL;
    transaction->has_writes = transaction->has_deletes = false;
}

void transaction_rollback(Transaction *transaction)
{
    let_go(transaction);
    turn_end(transaction->database, &transaction->turn);
}

void transaction_free(Transaction *transaction)
{
    if (!transaction)
        return;
    transaction_rollback(transaction);
    snapshot_release(transaction->temporaries);
    free(transaction);
}

Database *transaction_database(const Transaction *transaction)
{
    return transaction->database;
}

bool transaction_has_writes(const Transaction *transaction)
{
    return transaction->has_writes;
}

bool transaction_has_temporary_tables(const Transaction *transaction)
{
    return transaction->temporaries;
}

static const Snapshot *view_over(Context *cx, const Transaction *transaction, const Snapshot *latest)
{
    const Snapshot *own = transaction->has_writes ? transaction->view : transaction->temporaries;
    if (!own)
        return latest;
    Snapshot *draft = draft_new(cx, latest);
    Rebase rebase = {transaction->base, own, transaction->relocation, latest, COMMIT_PENDING};
    return draft && rebase_writes(cx, &rebase, draft) ? draft : NULL;
}

/* Moves the view on to the latest commit. */
static bool refresh(Context *cx, Transaction *transaction)
{
    Relocation *relocation;
    const Snapshot *latest = database_acquire_for_writing(transaction->database, &relocation);
    const Snapshot *view = latest == transaction->base ? transaction->view : view_over(cx, transaction, latest);
    if (view) {
        replace(&transaction->view, view);
        replace(&transaction->base, latest);
        relocation_release(transaction->relocation);
        transaction->relocation = relocation_retain(relocation);
        replace(&transaction->undo, transaction->has_writes ? view : NULL);
    } else if (failed_with(cx, SQLSTATE_CONFLICT)) {
        transaction_rollback(transaction);
    }
    snapshot_release(latest);
    relocation_release(relocation);
    return view;
}

const Snapshot *transaction_begin_statement(Context *cx, Transaction *transaction)
{
    return refresh(cx, transaction) ? transaction_view(cx, transaction) : NULL;
}

/* The relocations grow with every merge of any table, and only deletes have to follow them. */
void transaction_end_statement(Transaction *transaction)
{
    if (!transaction->has_writes) {
        let_go(transaction);
    } else if (!transaction->has_deletes) {
        relocation_release(transaction->relocation);
        transaction->relocation = NULL;
    }
}

const Snapshot *transaction_snapshot(Context *cx, Transaction *transaction)
{
    if (transaction->has_writes) {
        const Snapshot *view = transaction_begin_statement(cx, transaction);
        transaction_end_statement(transaction);
        return view;
    }
    let_go(transaction);
    const Snapshot *latest = database_snapshot(cx, transaction->database);
    return latest ? view_over(cx, transaction, latest) : NULL;
}

void transaction_undo_statement(Transaction *transaction)
{
    if (transaction->undo)
        replace(&transaction->view, transaction->undo);
    else
        transaction_rollback(transaction);
}

const Snapshot *transaction_current(Context *cx, Transaction *transaction)
{
    return transaction->view || refresh(cx, transaction) ? transaction->view : NULL;
}

const Snapshot *transaction_view(Context *cx, Transaction *transaction)
{
    return counted_defer(cx, counted_retain(transaction_current(cx, transaction)));
}

Snapshot *transaction_draft(Context *cx, Transaction *transaction)
{
    const Snapshot *view = transaction_current(cx, transaction);
    return view ? draft_new(cx, view) : NULL;
}

void transaction_adopt(Transaction *transaction, const Snapshot *draft)
{
    replace(&transaction->view, draft);
    transaction->has_writes = true;
}

bool transaction_put_entry(Context *cx, Transaction *transaction, Entry *entry)
{
    Snapshot *draft = transaction_draft(cx, transaction);
    if (!draft || !draft_put(cx, draft, entry))
        return false;
    transaction_adopt(transaction, draft);
    transaction->has_deletes |= entry->table.last_delete == COMMIT_PENDING && !entry->table.is_temporary;
    return true;
}

bool transaction_take_turn(Context *cx, Transaction *transaction, ObjectId table)
{
    return turn_take(cx, transaction->database, &transaction->turn, table);
}

/* The temporary tables as a commit leaves them, or NULL for none. */
static const Snapshot *keep_temporaries(Context *cx, const Snapshot *view, DefinitionList touched)
{
    Snapshot *kept = NULL;
    for (size_t i = 0; i < touched.count; i++) {
        const Definition *definition = touched.items[i];
        Entry *entry = definition_is_temporary(definition) ? snapshot_entry(view, definition->object.id) : NULL;
        if (entry && entry->table.delete_on_commit)
            entry = entry_new(cx, entry->definition, entry, 0);
        if (entry && !kept)
            kept = draft_new(cx, NULL);
        if (failed(cx) || (entry && !draft_put(cx, kept, entry)))
            return NULL;
    }
    return kept;
}

static bool has_shared(DefinitionList touched)
{
    for (size_t i = 0; i < touched.count; i++)
        if (!definition_is_temporary(touched.items[i]))
            return true;
    return false;
}

typedef struct Committing {
    const Transaction *transaction;
    CommitCheck check;
    void *argument;
} Committing;

static bool build_commit(Context *cx, const Snapshot *head, Snapshot *draft, void *argument)
{
    const Committing *committing = argument;
    const Transaction *transaction = committing->transaction;
    Rebase rebase = {transaction->base, transaction->view, transaction->relocation, head, draft->commit};
    return (!committing->check || committing->check(cx, head, committing->argument)) &&
           rebase_writes(cx, &rebase, draft);
}

static bool commit_writes(Context *cx, Transaction *transaction, Committing *committing, DefinitionList *touched)
{
    if (!snapshot_touched(cx, transaction->view, touched))
        return false;
    const Snapshot *temporaries = keep_temporaries(cx, transaction->view, *touched);
    Commit commit = {build_commit, committing, transaction->view, &transaction->turn};
    if (failed(cx) || (has_shared(*touched) && !commit_run(cx, transaction->database, &commit)))
        return false;
    replace(&transaction->temporaries, temporaries);
    return true;
}

bool transaction_commit_checked(Context *cx, Transaction *transaction, CommitCheck check, void *argument)
{
    if (!transaction->has_writes) {
        transaction_rollback(transaction);
        return true;
    }
    /* Its own context, so that the snapshots which it makes on the way do not last as long as cx. */
    Context work;
    context_init_child(&work, cx);
    DefinitionList touched = {0};
    bool committed = transaction_view(&work, transaction) &&
                     commit_writes(&work, transaction, &(Committing){transaction, check, argument}, &touched);
    transaction_rollback(transaction);
    if (committed)
        upkeep_after_commit(transaction->database, touched);
    context_end_child(cx, &work);
    return committed;
}

bool transaction_commit(Context *cx, Transaction *transaction)
{
    return transaction_commit_checked(cx, transaction, NULL, NULL);
}
