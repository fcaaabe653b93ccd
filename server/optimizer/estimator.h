/* estimator.h: estimates of rows, from the tables' statistics. Nodes are estimated from the leaves up, and each leaves
 * in the estimator what it tells of its columns. An estimate steers a choice between equivalent plans and never proves
 * anything. */
#pragma once
#include "optimizer/column_estimates.h"

/* The node with estimated_rows set, to `rows` if that is above 0. Its inputs have theirs. Passes NULL on. */
const Rel *estimate_node(Estimator *estimator, const Rel *rel, double rows);

/* Before its filters. */
double scan_row_count(const Rel *scan);
