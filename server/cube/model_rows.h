/* model_rows.h: a model's tables as parts of a plan, for building and for proving. */
#pragma once
#include "cube/coverage.h"

typedef struct ModelRows {
    Context *cx;
    const Model *model;
    const Rel *scans[MODEL_MAX_TABLES];
    const Rel *widened[MODEL_MAX_TABLES]; /* if not NULL, is joined instead of the scan */
    RegionScan fact;
    const Snapshot *snapshot;
} ModelRows;

MUST_USE bool model_rows_open(Context *cx, const Snapshot *snapshot, const Model *model, ModelRows *rows);

/* An expression of the model, over the scans. Passes a NULL on. */
const Expr *model_rows_expr(const ModelRows *rows, const Expr *expr);
AggregateCall model_rows_call(const ModelRows *rows, const AggregateCall *call);
const Expr *model_rows_condition(const ModelRows *rows, ExprList conjuncts);

/* Works out an expression of one lookup table before the join, and returns its column. Passes a NULL on. */
const Expr *model_rows_before_join(ModelRows *rows, size_t role, const Expr *expr);

/* The rows of the fact table in the regions, which are in the order of segments. */
const Rel *model_rows_fact(const ModelRows *rows, RegionList regions);

/* Those rows, joined and filtered as the model says. */
const Rel *model_rows_joined(const ModelRows *rows, RegionList regions);

/* The place among the regions of the one that holds the row, as a BIGINT. */
const Expr *model_rows_region_number(const ModelRows *rows, RegionList regions);

typedef LIST(AggregateCall) CallList;

/* An aggregate whose columns are all new. */
const Rel *plan_grouped(Context *cx, const Rel *input, ExprList keys, CallList calls);
/* Adds a call of one argument, or of none if that is NULL. `filter` may be NULL. */
bool push_call(Context *cx, CallList *calls, const char *name, const Expr *argument, const Expr *filter);
/* A projection whose columns are all new. */
const Rel *plan_projected(Context *cx, const Rel *input, ExprList exprs);
