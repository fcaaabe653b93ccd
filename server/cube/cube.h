/* cube.h: answers the parts of a query that it can from indexes. Runs between the optimizer's two stages: sub-queries
 * are gone, and filters have not been pushed down. The rows never change; only where they come from does.
 *
 * The plan is cut into contexts: an aggregate with the joins and filters under it, or joins and filters alone. Each is
 * matched, in normal form, against the models of its tables. Any thread may call. Costs a microsecond or two in a
 * project with no model. */
#pragma once
#include "catalog/model/model.h"
#include "cube/uncovered.h"
#include "plan/rel.h"
#include "sql/ast.h"

typedef struct IndexSearch {
    const Snapshot *snapshot; /* the one that the plan was bound in */
    ObjectId project;
    AstNameList model_priority; /* if not empty: only these models, the earlier first */
    bool explain;               /* also write the scans' notes, and the reason and cure of each miss */
    String query;               /* with `explain`: the query's text, without the word EXPLAIN */
    PieceSource memory;         /* may be zeroed */
} IndexSearch;

typedef struct IndexOutcome {
    const char *table;         /* the context's main table */
    const char *model, *index; /* NULL for a miss */
    size_t segments_read, segments_pruned;
    int64_t as_of; /* on clock_wall(), if the index holds rows of a source as they once were; otherwise 0 */
    /* Of a miss, with `explain`; each is one line. `cure` is SQL, or NULL if no index could help. */
    const char *reason, *cure;
} IndexOutcome;

typedef LIST(IndexOutcome) IndexOutcomeList;

/* Returns the plan, with the same columns, and adds an outcome for each hit and for each aggregate that misses; with
 * `explain`, for every miss. */
MUST_USE const Rel *cube_apply_indexes(Context *cx, const IndexSearch *search, const Rel *plan,
                                       IndexOutcomeList *outcomes);

/* The same, with these models in place of the project's. */
MUST_USE const Rel *cube_apply_models(Context *cx, const IndexSearch *search, ModelList models, const Rel *plan,
                                      IndexOutcomeList *outcomes);
