/* join_order.h: puts a join graph together again in its cheapest order. A memo holds the best plan for each connected
 * set of relations, as long as filling it costs little beside running the query. Larger graphs, and those that need a
 * cross product, are joined greedily, smallest result first. */
#pragma once
#include "optimizer/cost_model.h"

MUST_USE const JoinOrder *join_graph_search(Context *cx, const JoinGraph *graph);
/* The result has the columns of all the relations, in any order, and its nodes are estimated. Passes NULL on. */
const Rel *join_order_assemble(Estimator *estimator, const JoinGraph *graph, const JoinOrder *plan);
