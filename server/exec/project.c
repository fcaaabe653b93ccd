/* The stage that computes expressions. */
#include "exec/compile.h"
#include "expr/evaluator.h"

typedef struct ProjectOperator {
    Operator base;
    const Expr *const *exprs;
    size_t *places; /* of each column in the input, if all are bare columns; else NULL */
} ProjectOperator;

static bool open_lane(Operator *base, Lane *lane)
{
    const ProjectOperator *self = (ProjectOperator *)base;
    Evaluator **evaluator = lane->state;
    if (!self->places)
        *evaluator = evaluator_new(lane->cx, self->exprs, base->columns.count, base->inputs.items[0]->layout);
    return self->places || *evaluator;
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    const ProjectOperator *self = (ProjectOperator *)base;
    out->count = lane->input.count;
    if (!self->places)
        return evaluator_run(*(Evaluator **)lane->state, &lane->input, out->columns);
    for (size_t i = 0; i < out->column_count; i++)
        out->columns[i] = lane->input.columns[self->places[i]];
    return true;
}

static bool restrict_keys(Operator *base, ColumnId column, const KeyFilter *filter)
{
    ptrdiff_t place = layout_find(base->layout, column);
    const Expr *expr = place >= 0 ? ((ProjectOperator *)base)->exprs[place] : NULL;
    return expr && expr->kind == EXPR_COLUMN && restrict_input_keys(base, expr->column, filter);
}

static void offer_cutoff(Operator *base, ColumnId column, Cutoff *cutoff)
{
    const Expr *expr = ((ProjectOperator *)base)->exprs[layout_find(base->layout, column)];
    if (expr->kind == EXPR_COLUMN)
        offer_cutoff_to_input(base, expr->column, cutoff);
}

static ValueDomain domain(Operator *base, ColumnId column)
{
    const Expr *expr = ((ProjectOperator *)base)->exprs[layout_find(base->layout, column)];
    return operator_domain_of_expr(base->inputs.items[0], expr);
}

static const OperatorClass project_class = {
    .lane_state_size = sizeof(Evaluator *),
    .open = open_lane,
    .step = step,
    .restrict_keys = restrict_keys,
    .offer_cutoff = offer_cutoff,
    .domain = domain,
};

Operator *project_operator_new(const Rel *rel, Operator *input, ColumnList columns, const Expr *const *exprs)
{
    ProjectOperator *self = input ? operator_new(input->runtime, &project_class, sizeof *self, rel, columns) : NULL;
    if (!self || !operator_add_input(&self->base, input))
        return NULL;
    self->exprs = exprs;
    self->places = arena_array(operator_context(input), size_t, columns.count);
    for (size_t i = 0; i < columns.count && self->places; i++) {
        ptrdiff_t place = exprs[i]->kind == EXPR_COLUMN ? layout_find(input->layout, exprs[i]->column) : -1;
        if (place >= 0)
            self->places[i] = (size_t)place;
        else
            self->places = NULL;
    }
    return failed(operator_context(input)) ? NULL : &self->base;
}

Operator *compile_project(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    Context *cx = &runtime->context;
    ColumnList columns = {0};
    ExprList exprs = {0};
    for (size_t i = 0; i < rel->columns.count; i++) {
        if (layout_find(needed, rel->columns.items[i].id) >= 0) {
            list_push(cx, &columns, rel->columns.items[i]);
            list_push(cx, &exprs, rel->exprs[i]);
        }
    }
    return project_operator_new(rel, compile_for(runtime, rel->inputs[0], exprs, (ColumnIdList){0}), columns,
                                exprs.items);
}
