/* rule_planner.h: brings plans to normal form, from the leaves up. Each node is offered to the rules for its kind until
 * none changes it. A rule calls rules_apply on every inner node that it builds, so no subtree is walked twice.
 *
 * A rewritten node yields at least the columns that it did, perhaps more and in another order. Columns of enclosing
 * queries count as constants. All of these pass NULL on. */
#pragma once
#include "plan/rel.h"

/* For any plan. */
const Rel *rules_normalize(Context *cx, const Rel *rel);
/* For a node whose inputs are in normal form and whose expressions are simplified and free of sub-queries. */
const Rel *rules_apply(Context *cx, const Rel *rel);
