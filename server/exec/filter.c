/* The stage that keeps the rows for which a condition is TRUE. */
#include "exec/compile.h"
#include "expr/evaluator.h"

typedef struct FilterOperator {
    Operator base;
    size_t *places; /* of each column in the input */
} FilterOperator;

static bool open_lane(Operator *base, Lane *lane)
{
    Evaluator **evaluator = lane->state;
    return (*evaluator = evaluator_new(lane->cx, &base->rel->condition, 1, base->inputs.items[0]->layout)) != NULL;
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    const FilterOperator *self = (FilterOperator *)base;
    uint32_t rows[VECTOR_CAPACITY];
    if (!evaluator_select(*(Evaluator **)lane->state, &lane->input, rows, &out->count))
        return false;
    for (size_t i = 0; i < out->column_count && out->count > 0; i++) {
        const Vector *column = &lane->input.columns[self->places[i]];
        if (out->count == lane->input.count)
            out->columns[i] = *column;
        else if (!vector_take(lane->cx, &lane->scratch, column, rows, out->count, &out->columns[i]))
            return false;
    }
    return true;
}

static const OperatorClass filter_class = {
    .lane_state_size = sizeof(Evaluator *),
    .open = open_lane,
    .step = step,
    .restrict_keys = restrict_input_keys,
    .offer_cutoff = offer_cutoff_to_input,
    .domain = input_domain,
};

Operator *compile_filter(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    Context *cx = &runtime->context;
    const Expr *condition = rel->condition;
    Operator *input = compile_for(runtime, rel->inputs[0], (ExprList){&condition, 1}, needed);
    FilterOperator *self =
        operator_new(runtime, &filter_class, sizeof *self, rel, columns_among(cx, rel->columns, needed));
    if (!self || !operator_add_input(&self->base, input) ||
        !(self->places = arena_array(cx, size_t, self->base.columns.count)))
        return NULL;
    for (size_t i = 0; i < self->base.layout.count; i++)
        self->places[i] = (size_t)layout_find(input->layout, self->base.layout.items[i]);
    self->base.drops_rows = true;
    return &self->base;
}
