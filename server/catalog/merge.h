/* merge.h: rewrites several of a table's parts as one, without their deleted rows. Rows keep their commit numbers.
 *
 * Three kinds of part are merged apart from each other, so that none has to wait for another:
 *   own     a transaction's uncommitted parts, by the transaction
 *   small   committed parts of a few rows, on the heap, by whoever has just committed
 *   large   the rest, in the background */
#pragma once
#include "catalog/database_state.h"

typedef enum MergeKind {
    MERGE_OWN,
    MERGE_SMALL,
    MERGE_LARGE,
    MERGE_ALL /* COMPACT TABLE: all committed parts that can be improved on */
} MergeKind;

enum {
    MERGE_MAX_PARTS = 64
};

typedef struct MergePlan {
    size_t parts[MERGE_MAX_PARTS]; /* their places, ascending */
    size_t count;
} MergePlan;

/* False if no merge of that kind is due. */
bool merge_choose(const Entry *entry, MergeKind kind, MergePlan *plan);

/* Merges parts of a committed table, and commits the result. Deletes that came meanwhile are carried over. If a part
 * has gone meanwhile, it does nothing. */
MUST_USE bool merge_and_commit(Context *cx, Database *database, const Entry *entry, const MergePlan *plan,
                               bool is_lazy);

/* Merges, if it is due, within an entry that is not settled yet. */
MUST_USE bool merge_own_parts(Context *cx, Database *database, Entry *entry);
