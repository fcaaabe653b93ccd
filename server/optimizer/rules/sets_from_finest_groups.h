/* sets_from_finest_groups.h: a rule on a node that has been planned and estimated. */
#pragma once
#include "optimizer/estimator.h"

/* Returns an estimated replacement, or the node itself. Passes NULL on. */
const Rel *sets_from_finest_groups(Estimator *estimator, const Rel *rel);
