/* plan_sql.h: a plan back to SQL. */
#pragma once
#include "catalog/snapshot.h"
#include "plan/rel.h"

/* One query that gives the plan's rows, under the names of its columns. Takes a plan of any stage that reads no index;
 * the snapshot supplies the schemas of its tables. */
MUST_USE const char *plan_to_sql(Context *cx, const Rel *plan, const Snapshot *snapshot);
