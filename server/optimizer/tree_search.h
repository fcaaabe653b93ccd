/* tree_search.h: questions about the expressions of a node, or of a whole tree. None enters a sub-query. */
#pragma once
#include "optimizer/column_set.h"

typedef bool (*ExprTest)(const Expr *expr, void *argument);

/* Whether the test holds for one of the node's own expressions, and for one anywhere in the tree. */
bool rel_any_expr(Context *cx, const Rel *rel, ExprTest test, void *argument);
bool tree_any_expr(Context *cx, const Rel *rel, ExprTest test, void *argument);
bool rel_can_fail(Context *cx, const Rel *rel);
bool tree_can_fail(Context *cx, const Rel *rel);
bool rel_is_volatile(Context *cx, const Rel *rel);
bool tree_is_volatile(Context *cx, const Rel *rel);
/* Whether the node's own expressions read one of the columns, and whether any in the tree do. */
bool rel_reads_any(Context *cx, const Rel *rel, ColumnSet columns);
bool tree_reads_any(Context *cx, const Rel *rel, ColumnSet columns);
/* Adds what the node's own expressions read. */
bool rel_add_reads(Context *cx, const Rel *rel, ColumnSet *columns);
