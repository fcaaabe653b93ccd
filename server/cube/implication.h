/* implication.h: what follows from a star's conjuncts. */
#pragma once
#include "cube/join_match.h"

/* Whether every row of the star meets a condition of the model. False means "not proved". */
bool star_implies(const JoinMatch *match, const Expr *of_model);

/* Narrows the region to the values of the partition column that the star's rows can have. */
RowRegion star_partition_range(const JoinMatch *match, RowRegion region);
