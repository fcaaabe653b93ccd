/* piece_plan.h: plans that yield the rows of an index, in its order. */
#pragma once
#include "cube/index_scan.h"
#include "cube/key_code.h"
#include "cube/model_rows.h"

typedef struct PiecePlan {
    const Rel *rel;
    const Snapshot *snapshot; /* NULL if it reads no table */
    bool is_numbered;         /* its first column is the number of the row's region, and is not stored */
    /* The stored columns: the dimensions in the index's order, then the rest. */
    LIST(StoredColumnId) stored;
    FieldList marked;
    const KeyCode *code; /* if not NULL, one column of codes takes the place of the number and the dimensions */
    /* For an aggregate index with a code, the input of `rel`'s grouping: the code, then the arguments of each call. */
    const Rel *ungrouped;
    CallList calls;
} PiecePlan;

/* In one pass over the tables, for one or more regions. With `mark_errors`, an expression that fails on a row marks
 * that row's cell instead of failing the plan: a query may well never select it. Without it, there may be a `code`. */
MUST_USE bool plan_pieces_from_tables(Context *cx, const Snapshot *snapshot, const Model *model,
                                      const ModelIndex *index, RegionList regions, const KeyCode *code,
                                      bool mark_errors, PiecePlan *plan);

/* From pieces of the same index, or of an aggregate index that has all its fields. */
MUST_USE bool plan_piece_from_scan(Context *cx, IndexScan *source, const ModelIndex *index, PiecePlan *plan);
