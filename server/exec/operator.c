#include "exec/operator.h"

#include <time.h>

void *operator_new(Runtime *runtime, const OperatorClass *kind, size_t size, const Rel *rel, ColumnList columns)
{
    Context *cx = &runtime->context;
    Operator *self = allocate_zeroed_in(cx, &cx->arena, 1, size);
    Lane **lanes = arena_array(cx, Lane *, runtime->lane_count);
    ColumnId *ids = arena_array(cx, ColumnId, columns.count);
    if (failed(cx))
        return NULL;
    for (size_t i = 0; i < columns.count; i++)
        ids[i] = columns.items[i].id;
    self->kind = kind;
    self->runtime = runtime;
    self->rel = rel;
    self->columns = (ColumnList){columns.items, columns.count};
    self->layout = (ColumnIdList){ids, columns.count};
    self->lanes = lanes;
    return list_push(cx, &runtime->operators, self) ? self : NULL;
}

bool operator_add_input(Operator *self, Operator *input)
{
    if (!self || !input)
        return false;
    input->consumer = self;
    return list_push(operator_context(self), &self->inputs, input);
}

Lane *operator_lane(Operator *self, size_t number)
{
    if (LIKELY(self->lanes[number]))
        return self->lanes[number];
    Context *cx = runtime_context(self->runtime, number);
    Lane *lane = arena_new(cx, Lane);
    void *state = allocate_zeroed_in(cx, &cx->arena, 1, self->kind->lane_state_size);
    Vector *output = arena_array(cx, Vector, self->columns.count);
    if (!lane || !state || !output)
        return NULL;
    *lane = (Lane){.cx = cx, .number = number, .state = state, .scratch.budget = cx->arena.budget, .output = output};
    if (self->kind->open && !self->kind->open(self, lane))
        return NULL;
    return self->lanes[number] = lane;
}

bool operator_prepare(Operator *self, OperatorList *sources)
{
    if (self->kind->start)
        return list_push(operator_context(self), sources, self);
    if (self->kind->prepare)
        return self->kind->prepare(self, sources);
    for (size_t i = 0; i < self->inputs.count; i++) {
        if (!operator_prepare(self->inputs.items[i], sources))
            return false;
    }
    return true;
}

bool pass_input_on(Operator *self, Lane *lane, Batch *out)
{
    (void)self;
    *out = lane->input;
    return true;
}

bool operator_restrict_keys(Operator *self, ColumnId column, const KeyFilter *filter)
{
    return self->kind->restrict_keys && self->kind->restrict_keys(self, column, filter);
}

bool restrict_input_keys(Operator *self, ColumnId column, const KeyFilter *filter)
{
    return operator_restrict_keys(self->inputs.items[0], column, filter);
}

void operator_offer_cutoff(Operator *self, ColumnId column, Cutoff *cutoff)
{
    bool is_computed = column == 0;
    if (self->kind->offer_cutoff && !is_computed)
        self->kind->offer_cutoff(self, column, cutoff);
}

void offer_cutoff_to_input(Operator *self, ColumnId column, Cutoff *cutoff)
{
    operator_offer_cutoff(self->inputs.items[0], column, cutoff);
}

ValueDomain operator_domain(Operator *self, ColumnId column)
{
    return self->kind->domain ? self->kind->domain(self, column) : (ValueDomain){0};
}

ValueDomain operator_domain_of_expr(Operator *self, const Expr *expr)
{
    return expr->kind == EXPR_COLUMN ? operator_domain(self, expr->column) : (ValueDomain){0};
}

ValueDomain input_domain(Operator *self, ColumnId column)
{
    return operator_domain(self->inputs.items[0], column);
}

void operator_release(Operator *self)
{
    if (self->is_released)
        return;
    self->is_released = true;
    for (size_t i = 0; i < self->inputs.count; i++)
        operator_release(self->inputs.items[i]);
    if (self->kind->release)
        self->kind->release(self);
    for (size_t number = 0; number < self->runtime->lane_count; number++) {
        if (self->lanes[number])
            arena_free(&self->lanes[number]->scratch);
    }
}

int64_t operator_clock(const Operator *self)
{
    if (!self->runtime->options.profile)
        return 0;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

ptrdiff_t layout_find(ColumnIdList layout, ColumnId column)
{
    for (size_t i = 0; i < layout.count; i++) {
        if (layout.items[i] == column)
            return (ptrdiff_t)i;
    }
    return -1;
}

ColumnList columns_among(Context *cx, ColumnList columns, ColumnIdList wanted)
{
    ColumnList among = {0};
    for (size_t i = 0; i < columns.count; i++) {
        if (layout_find(wanted, columns.items[i].id) >= 0)
            list_push(cx, &among, columns.items[i]);
    }
    return among;
}

Physical *physicals_of_columns(Context *cx, ColumnList columns)
{
    Physical *physicals = arena_array(cx, Physical, columns.count);
    for (size_t i = 0; physicals && i < columns.count; i++)
        physicals[i] = physical_of(columns.items[i].type);
    return physicals;
}

Physical *physicals_of_exprs(Context *cx, ExprList exprs)
{
    Physical *physicals = arena_array(cx, Physical, exprs.count);
    for (size_t i = 0; physicals && i < exprs.count; i++)
        physicals[i] = physical_of(exprs.items[i]->type);
    return physicals;
}

size_t expr_list_place(Context *cx, ExprList *exprs, const Expr *expr)
{
    if (!expr)
        return 0;
    for (size_t i = 0; i < exprs->count; i++) {
        if (expr_equal(exprs->items[i], expr) && !expr_is_volatile(expr))
            return i;
    }
    return list_push(cx, exprs, expr) ? exprs->count - 1 : 0;
}
