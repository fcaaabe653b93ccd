/* selectivity.h: the share of rows for which a condition is estimated to be TRUE. */
#pragma once
#include "optimizer/column_estimates.h"

double selectivity(Estimator *estimator, const Expr *condition);
/* For filters that every row passes from here on: also narrows the estimates of the columns that they restrict. */
double apply_conjuncts(Estimator *estimator, ExprList conjuncts);
