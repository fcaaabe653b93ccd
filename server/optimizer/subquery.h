/* subquery.h: turns the sub-queries in a node's expressions, and lateral joins, into joins. */
#pragma once
#include "plan/rel.h"

bool rel_has_dependent_query(Context *cx, const Rel *rel);
/* The node's inputs are in normal form, and so is the result. */
const Rel *remove_dependent_queries(Context *cx, const Rel *rel);
