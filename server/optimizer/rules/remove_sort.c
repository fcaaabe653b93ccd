/* Sort(x) => x, if x has one row. Constant keys go, and so does a sort that another undoes at once. */
#include "optimizer/rules/rules.h"
#include "optimizer/unique_keys.h"

const Rel *remove_sort(Context *cx, const Rel *sort)
{
    const Rel *input = sort->inputs[0];
    size_t constants = 0;
    for (size_t i = 0; i < sort->order.count; i++)
        constants += sort->order.items[i].expr->kind == EXPR_CONSTANT;
    if (constants == sort->order.count || rel_has_exactly_one_row(input))
        return input;
    if (input->kind == REL_SORT)
        return rel_sort(cx, input->inputs[0], sort->order);
    if (constants == 0)
        return sort;
    SortKeyList order = {0};
    for (size_t i = 0; i < sort->order.count; i++)
        if (sort->order.items[i].expr->kind != EXPR_CONSTANT)
            list_push(cx, &order, sort->order.items[i]);
    return rel_sort(cx, input, order);
}
