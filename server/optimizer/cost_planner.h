/* cost_planner.h: the choices that depend on the data: join order, build sides, and aggregation below joins. */
#pragma once
#include "plan/rel.h"

/* Keeps the plan's columns, and sets estimated_rows on every node. Passes NULL on. */
const Rel *plan_by_cost(Context *cx, const Rel *plan);
