/* kept_tables.h: the join tables that a recursive step builds once and uses in every later round. */
#pragma once
#include "exec/join/join_table.h"

typedef struct KeptTable {
    const Rel *join;
    JoinTable table; /* no rows until it is built, nor while its join has it */
} KeptTable;

struct KeptTables {
    LIST(KeptTable) tables;
};

/* The step with its joins turned, where memory allows, to hold the side that is the same in every round. Lists the
 * joins that do. The columns may come in another order. */
MUST_USE const Rel *kept_tables_plan(Context *cx, const Rel *recursive, KeptTables *kept);

/* NULL if the join's table is not to be kept. `kept` may be NULL. */
JoinTable *kept_tables_find(const KeptTables *kept, const Rel *join);

void kept_tables_free(KeptTables *kept);
