/* Aggregate(x) => Project(x), if it has keys, no calls and no grouping sets, and x is unique on the keys already. */
#include "optimizer/rules/rules.h"
#include "optimizer/unique_keys.h"

const Rel *remove_distinct(Context *cx, const Rel *aggregate)
{
    ExprList keys = aggregate->aggregate.keys;
    if (aggregate->aggregate.call_count || aggregate->aggregate.sets || keys.count == 0)
        return aggregate;
    ColumnSet columns = {0};
    for (size_t i = 0; i < keys.count; i++)
        if (keys.items[i]->kind == EXPR_COLUMN)
            column_set_add(cx, &columns, keys.items[i]->column);
    if (!rel_is_unique_on(cx, aggregate->inputs[0], columns))
        return aggregate;
    return rel_project(cx, aggregate->inputs[0], aggregate->columns, keys.items);
}
