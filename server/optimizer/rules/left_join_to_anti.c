/* x LEFT JOIN y ON c WHERE y.k IS NULL => x ANTI JOIN y, padded, if no matching row of y has a NULL there: the column
 * is never NULL, or c rejects that. */
#include "optimizer/null_rejection.h"
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

static bool detects_padding(Context *cx, const Expr *conjunct, const Rel *join)
{
    if (conjunct->kind != EXPR_IS_NULL || conjunct->operands[0]->kind != EXPR_COLUMN)
        return false;
    ColumnList right = join->inputs[1]->columns;
    ptrdiff_t place = column_find(right, conjunct->operands[0]->column);
    return place >= 0 &&
           (!right.items[place].type.nullable ||
            expr_rejects_nulls(join->join.condition, column_set_of(cx, (ColumnList){right.items + place, 1})));
}

const Rel *left_join_to_anti(Context *cx, const Rel *filter)
{
    const Rel *join = filter->inputs[0];
    ExprList conjuncts = conjuncts_of(&filter->condition);
    for (size_t i = 0; rel_is_join(join, JOIN_LEFT) && i < conjuncts.count; i++) {
        if (!detects_padding(cx, conjuncts.items[i], join))
            continue;
        const Rel *anti =
            rules_apply(cx, rel_join(cx, JOIN_ANTI, join->inputs[0], join->inputs[1], join->join.condition));
        return anti ? rel_with_input(cx, filter, rules_apply(cx, join_unmatched(cx, join, anti))) : NULL;
    }
    return filter;
}
