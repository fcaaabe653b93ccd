/* compile.h: turns a plan into operators. Each kind of node has a file that defines its function here.
 * `needed` names the node's columns that are read above; an operator may leave the others out. */
#pragma once
#include "exec/operator.h"
#include "vector/sort.h"

MUST_USE Operator *compile(Runtime *runtime, const Rel *rel, ColumnIdList needed);

/* Yields exactly the node's columns, in their order. */
MUST_USE Operator *compile_whole(Runtime *runtime, const Rel *rel);

/* The operator of an input that has the columns which the expressions read, and those in `needed`. */
MUST_USE Operator *compile_for(Runtime *runtime, const Rel *input, ExprList exprs, ColumnIdList needed);

/* Yields the expressions over the input, in their order, on behalf of `rel`. A bare column keeps its id. */
MUST_USE Operator *compile_exprs(Runtime *runtime, const Rel *rel, const Rel *input, ExprList exprs);

Operator *compile_scan(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_remote_scan(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_values(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_filter(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_project(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_join(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_aggregate(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_window(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_sort(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_limit(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_union(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_with(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_recursive(Runtime *runtime, const Rel *rel, ColumnIdList needed);
Operator *compile_buffer_scan(Runtime *runtime, const Rel *rel, ColumnIdList needed);

/* A sort that need yield no row after the wanted ones, and those before them in any order. */
Operator *compile_top(Runtime *runtime, const Rel *rel, ColumnIdList needed, SortPlaces wanted);

/* These pass on a NULL input. The sort yields the first `output_count` of its input's columns. */
Operator *project_operator_new(const Rel *rel, Operator *input, ColumnList columns, const Expr *const *exprs);
Operator *sort_operator_new(const Rel *rel, Operator *input, SortOrder order, size_t output_count, SortPlaces wanted);

/* An aggregate's argument, made safe to evaluate for the rows that its FILTER excludes. */
const Expr *filtered_argument(Context *cx, const AggregateCall *call, size_t index);

/* Tells a scan that these are all that read its columns. Other operators take no notice. */
void scan_operator_note_readers(Operator *self, ExprList exprs, ColumnIdList columns);
ScanCounters scan_operator_counters(const Operator *self);
