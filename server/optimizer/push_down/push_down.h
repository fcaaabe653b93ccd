/* push_down.h: sends the largest parts of a plan that read one source to that source, each as one statement. Only what
 * means the same there is sent, and the rest stays in the plan. */
#pragma once
#include "catalog/snapshot.h"
#include "plan/rel.h"

/* Takes a plan in normal form, and gives one for optimizer_optimize in which REL_REMOTE nodes stand for all scans of
 * external tables. Returns the plan itself if it has none, and passes a NULL on.
 *
 * With `hides_rows`, the caller may not see all that the plan reads. EXPLAIN then shows no SQL, and nothing that can
 * fail is sent, since a source's error could tell of a hidden row. */
MUST_USE const Rel *optimizer_push_down(Context *cx, const Snapshot *snapshot, const Rel *plan, bool hides_rows);

/* Whether the plan scans an external table, or has a REL_REMOTE. It does not enter sub-queries. */
bool plan_reads_source(const Rel *plan);
