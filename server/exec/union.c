/* UNION ALL: a stage through which the pipelines of each input pass in turn. */
#include "exec/compile.h"

static bool restrict_keys(Operator *self, ColumnId column, const KeyFilter *filter)
{
    ptrdiff_t place = layout_find(self->layout, column);
    bool is_exact = place >= 0;
    for (size_t i = 0; i < self->inputs.count && place >= 0; i++) {
        Operator *input = self->inputs.items[i];
        is_exact &= operator_restrict_keys(input, input->layout.items[place], filter);
    }
    return is_exact;
}

static void offer_cutoff(Operator *self, ColumnId column, Cutoff *cutoff)
{
    ptrdiff_t place = layout_find(self->layout, column);
    for (size_t i = 0; i < self->inputs.count; i++) {
        Operator *input = self->inputs.items[i];
        operator_offer_cutoff(input, input->layout.items[place], cutoff);
    }
}

static const OperatorClass union_class = {
    .step = pass_input_on,
    .restrict_keys = restrict_keys,
    .offer_cutoff = offer_cutoff,
};

Operator *compile_union(Runtime *runtime, const Rel *rel, ColumnIdList needed)
{
    (void)needed;
    if (rel->set.kind != SET_UNION || !rel->set.all)
        return fail(&runtime->context, SQLSTATE_GENERAL, "internal error: a set operation was not rewritten");
    Operator *self = operator_new(runtime, &union_class, sizeof *self, rel, rel->columns);
    for (size_t i = 0; i < rel->input_count; i++) {
        if (!operator_add_input(self, compile_whole(runtime, rel->inputs[i])))
            return NULL;
    }
    return self;
}
