/* The source that yields the rows of VALUES. */
#include "exec/compile.h"
#include "expr/evaluator.h"

static bool start(Operator *self, size_t *rows)
{
    (void)self;
    *rows = 0;
    return true;
}

static bool fill_column(Lane *lane, const Expr *const *cells, size_t stride, size_t count, Vector *column)
{

    for (size_t row = 0; row < count; row++) {
        const Expr *cell = cells[row * stride];
        Value value = cell->constant;
        if (cell->kind != EXPR_CONSTANT && !evaluate_constant(lane->cx, cell, &value))
            return false;

        vector_set(column, row, value.is_null ? (Value){.wide = 0, .is_null = true} : value);
    }
    vector_drop_unused_nulls(column, count);
    return true;
}

static bool step(Operator *self, Lane *lane, Batch *out)
{
    const RelValues *values = &self->rel->values;
    size_t *next_row = lane->state, width = self->columns.count;
    out->count = MIN(values->row_count - *next_row, (size_t)VECTOR_CAPACITY);
    for (size_t i = 0; i < width && out->count > 0; i++) {
        Physical physical = physical_of(self->columns.items[i].type);
        if (!vector_new(lane->cx, &lane->scratch, physical, out->count, true, &out->columns[i]) ||
            !fill_column(lane, values->cells + *next_row * width + i, width, out->count, &out->columns[i]))
            return false;
    }
    *next_row += out->count;
    return true;
}

static const OperatorClass values_class = {.lane_state_size = sizeof(size_t), .start = start, .step = step};

Operator *compile_values(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    (void)needed;
    return operator_new(runtime, &values_class, sizeof(Operator), rel, rel->columns);
}
