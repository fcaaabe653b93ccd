/* stages.h: an aggregate's calls as partial results for finer groups, and the roll-up of those. */
#pragma once
#include "optimizer/estimator.h"
#include "optimizer/tree.h"

/* Start it zeroed. */
typedef struct Stages {
    LIST(AggregateCall) partials, rollups;
    ColumnList partial_columns, rollup_columns;
    Projection finish;
} Stages;

/* False if a call cannot be split, or on failure. */
bool stages_split_calls(Context *cx, const Rel *rel, Stages *stages);

/* An estimated replacement for the aggregate, over an input that has the partial columns and its keys as `by`. */
const Rel *stages_roll_up(Estimator *estimator, const Rel *rel, ExprList by, Stages *stages, const Rel *input);

/* The columns that plain grouping by the keys yields. Fewer than the keys if one of those is a repeat. */
ColumnList columns_for_keys(Context *cx, ExprList keys);
