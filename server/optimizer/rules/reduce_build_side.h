/* reduce_build_side.h: a rule on a join that has been planned and estimated. */
#pragma once
#include "optimizer/estimator.h"

/* Returns an estimated replacement, or the join itself. Passes NULL on. */
const Rel *reduce_build_side(Estimator *estimator, const Rel *join);
