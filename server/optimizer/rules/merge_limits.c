/* Limit(Limit(x)) => Limit(x). A limit that limits nothing goes. */
#include "optimizer/rules/rules.h"

const Rel *merge_limits(Context *cx, const Rel *limit)
{
    const Rel *input = limit->inputs[0];
    RelLimit outer = limit->limit;
    if (outer.offset == 0 && outer.count == NO_LIMIT)
        return input;
    uint64_t offset;
    if (input->kind != REL_LIMIT || __builtin_add_overflow(input->limit.offset, outer.offset, &offset))
        return limit;
    uint64_t left = input->limit.count;
    if (left != NO_LIMIT)
        left -= MIN(left, outer.offset);
    return rel_limit(cx, input->inputs[0], offset, MIN(left, outer.count));
}
