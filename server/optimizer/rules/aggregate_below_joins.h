/* aggregate_below_joins.h: the one rule that works on a join graph and its costs. */
#pragma once
#include "optimizer/cost_model.h"

/* `joins` is the best plan for the graph of the aggregate's input. Returns a planned and estimated replacement, or the
 * aggregate itself if that is no dearer. */
const Rel *aggregate_below_joins(Estimator *estimator, const Rel *aggregate, const JoinGraph *graph,
                                 const JoinOrder *joins);
