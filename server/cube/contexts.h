/* contexts.h: cuts a plan into contexts, innermost first. There is one at each aggregate, and one for each run of
 * joins, filters and projections that is under no aggregate. */
#pragma once
#include "cube/star.h"

/* Returns a plan with the star's columns, or star->root to leave it, or NULL on failure. */
typedef const Rel *(*ContextVisitor)(Context *cx, const Star *star, void *argument);

/* Visits the contexts that are grouped, and with `ungrouped` the others too. */
const Rel *contexts_rewrite(Context *cx, const Rel *plan, bool ungrouped, ContextVisitor visitor, void *argument);
