/* small_plan.h: runs plans that the server makes for itself. They never use an index unless they name one. */
#pragma once
#include "catalog/snapshot.h"
#include "exec/execution.h"

/* Optimises a logical plan over the snapshot's tables, and sends sources their parts of it. Passes a NULL on. */
MUST_USE Execution *execute_logical_plan(Context *cx, const Snapshot *snapshot, const Rel *plan);

typedef struct ValueRows {
    LIST(Value) cells; /* row after row */
    size_t row_count, column_count;
} ValueRows;

static inline const Value *value_row(const ValueRows *rows, size_t row)
{
    return rows->cells.items + row * rows->column_count;
}

/* Keeps all the rows in cx. The execution ends before it returns. */
MUST_USE bool run_small_plan(Context *cx, const Snapshot *snapshot, const Rel *plan, ValueRows *rows);
