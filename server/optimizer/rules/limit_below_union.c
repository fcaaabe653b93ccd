/* Limit(Sort(x UNION ALL y)) also takes the top rows of each input, so that each stops early or sorts few. */
#include "optimizer/rules/rules.h"
#include "optimizer/substitute.h"
#include "optimizer/tree.h"

static const Rel *limit_input(Context *cx, const Rel *input, void *argument)
{
    const TopRows *top = argument;
    if (top->sort) {
        const Rel *sort =
            rel_substitute(cx, top->sort, substitution_of_columns(cx, top->source->columns, input->columns));
        input = rel_with_input(cx, sort, input);
    }
    return rel_limit(cx, input, 0, top->count);
}

const Rel *limit_below_union(Context *cx, const Rel *limit)
{
    TopRows top = top_rows_of(cx, limit);
    if (top.source->kind != REL_SET || top.count == NO_LIMIT)
        return limit;
    return top_rows_over(cx, limit, rel_map_inputs(cx, top.source, limit_input, &top));
}
