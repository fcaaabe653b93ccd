#include "service/small_plan.h"

#include "optimizer/optimizer.h"
#include "optimizer/push_down/push_down.h"

Execution *execute_logical_plan(Context *cx, const Snapshot *snapshot, const Rel *plan)
{
    plan = optimizer_optimize(cx, optimizer_push_down(cx, snapshot, optimizer_normalize(cx, plan), false));
    return plan ? execution_new(cx, plan, NULL) : NULL;
}

static void add_cell(Context *cx, ValueRows *rows, const Vector *column, size_t row)
{
    Value value = vector_get(column, row);
    if (value_keep(cx, &cx->arena, column->physical, &value))
        list_push(cx, &rows->cells, value);
}

bool run_small_plan(Context *cx, const Snapshot *snapshot, const Rel *plan, ValueRows *rows)
{
    Execution *execution = execute_logical_plan(cx, snapshot, plan);
    if (!execution)
        return false;
    *rows = (ValueRows){.column_count = plan->columns.count};
    Batch batch;
    while (!failed(cx) && execution_next(execution, &batch) && batch.count) {
        for (size_t row = 0; row < batch.count; row++)
            for (size_t column = 0; column < rows->column_count; column++)
                add_cell(cx, rows, &batch.columns[column], row);
        rows->row_count += batch.count;
    }
    execution_end(execution);
    return !failed(cx);
}
