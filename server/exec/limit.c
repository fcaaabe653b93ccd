/* The stage that skips rows and then passes only so many. */
#include "exec/compile.h"

typedef struct LimitOperator {
    Operator base;
    uint64_t first, end;
    _Atomic uint64_t seen;
} LimitOperator;

static bool prepare(Operator *base, OperatorList *sources)
{
    return base->rel->limit.count == 0 || operator_prepare(base->inputs.items[0], sources);
}

static bool step(Operator *base, Lane *lane, Batch *out)
{
    LimitOperator *self = (LimitOperator *)base;
    uint64_t position = atomic_fetch_add(&self->seen, lane->input.count);
    uint64_t first = MAX(position, self->first), end = MIN(position + lane->input.count, self->end);
    if (end == self->end)
        base->is_satisfied = true;
    if (first >= end)
        return true;
    for (size_t i = 0; i < out->column_count; i++)
        out->columns[i] = vector_slice(lane->input.columns[i], first - position);
    out->count = end - first;
    return true;
}

static const OperatorClass limit_class = {.prepare = prepare, .step = step};

Operator *compile_limit(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    RelLimit limit = rel->limit;
    uint64_t end = limit.count > NO_LIMIT - limit.offset ? NO_LIMIT : limit.offset + limit.count;
    const Rel *below = rel->inputs[0];
    Operator *input = below->kind == REL_SORT ? compile_top(runtime, below, needed, (SortPlaces){limit.offset, end})
                                              : compile(runtime, below, needed);
    LimitOperator *self = input ? operator_new(runtime, &limit_class, sizeof *self, rel, input->columns) : NULL;
    if (!self || !operator_add_input(&self->base, input))
        return NULL;
    self->first = limit.offset;
    self->end = end;
    return &self->base;
}
