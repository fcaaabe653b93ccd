/* plan_text.h: a plan of any stage as the lines that EXPLAIN shows. */
#pragma once
#include "plan/rel.h"
#include "sql/outline.h"

/* Adds to a node's line, with outline_printf: the figures of EXPLAIN ANALYZE, for instance. */
typedef void (*PlanAnnotator)(Outline *outline, const Rel *node, void *argument);

/* An operator on each line, indented below the one that reads it; every line ends in a newline. A scan of an index is
 * `IndexScan`, and of a table `TableScan`. `annotate` may be NULL. */
MUST_USE const char *plan_to_text(Context *cx, const Rel *plan, PlanAnnotator annotate, void *argument);
