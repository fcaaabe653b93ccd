/* optimizer.h: the two stages that turn the validator's algebra into a plan that the executor can run. Index matching
 * goes between them. Both keep the root's columns, with their ids, order and names, and pass a NULL plan on.
 *
 * Neither lets an expression that can fail see rows that the plan as written would have kept from it. */
#pragma once
#include "plan/rel.h"

/* The normal form has no sub-query, no lateral or RIGHT join and no set operation but UNION ALL. Its expressions are
 * simplified, with constants on the right of comparisons. Filters are merged and lie below projections and sorts, but
 * have not been pushed into joins or scans. A projection that only selects columns remains just where positions
 * matter: at the root and under sets and buffers. */
MUST_USE const Rel *optimizer_normalize(Context *cx, const Rel *plan);

/* Takes a plan in normal form. Pushes filters into scans, drops unused columns, settles join order and build sides,
 * and sets estimated_rows on every node. */
MUST_USE const Rel *optimizer_optimize(Context *cx, const Rel *plan);
