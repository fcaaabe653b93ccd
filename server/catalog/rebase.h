/* rebase.h: carries a transaction's writes over to a later snapshot, which is where conflicts come to light.
 * The writes are whatever differs between its view and the commit that the view was built on. */
#pragma once
#include "catalog/draft.h"
#include "catalog/relocation.h"

typedef struct Rebase {
    const Snapshot *base, *view;
    const Relocation *relocation; /* the last that the base includes */
    const Snapshot *latest;
    uint64_t commit; /* to stamp the writes with. Temporary tables come along only with COMMIT_PENDING */
} Rebase;

/* Applies the writes to a draft of the latest snapshot, or fails with 40001. */
MUST_USE bool rebase_writes(Context *cx, const Rebase *rebase, Snapshot *draft);
