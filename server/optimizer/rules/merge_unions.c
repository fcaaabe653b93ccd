/* UNION ALL takes in the inputs of an input that is a UNION ALL, and drops empty ones. */
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

const Rel *merge_unions(Context *cx, const Rel *set)
{
    RelList inputs = {0};
    bool changed = false;
    for (size_t i = 0; i < set->input_count; i++) {
        const Rel *input = set->inputs[i];
        changed |= input->kind == REL_SET || rel_is_empty(input);
        if (input->kind == REL_SET) {
            for (size_t j = 0; j < input->input_count; j++)
                list_push(cx, &inputs, input->inputs[j]);
        } else if (!rel_is_empty(input)) {
            list_push(cx, &inputs, input);
        }
    }
    if (!changed)
        return set;
    if (inputs.count == 0)
        return rel_empty(cx, set->columns);
    if (inputs.count == 1)
        return rel_rename(cx, rules_apply(cx, inputs.items[0]), inputs.items[0]->columns, set->columns);
    return rel_set(cx, SET_UNION, true, inputs, set->columns);
}
