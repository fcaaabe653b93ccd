/* implication.h: what follows from a star's conjuncts. */
#pragma once
#include "cube/join_match.h"

/* A conjunct of the model's filter that the star's rows are not proved to meet, or NULL. A failure is left in cx. */
const Expr *star_unproved_filter(Context *cx, const JoinMatch *match);

/* Narrows the region to the values of the partition column that the star's rows can have. */
RowRegion star_partition_range(const JoinMatch *match, RowRegion region);
