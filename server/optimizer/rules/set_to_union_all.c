/* UNION => Distinct(UNION ALL). INTERSECT and EXCEPT => Distinct of semi and anti joins on which NULLs match.
 * With ALL, the left's copies of each row are numbered, and the n-th matches if the right has n or more. */
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

static const Rel *join_rows(Context *cx, JoinKind kind, const Rel *left, const Rel *right)
{
    const Expr *condition = columns_match(cx, left->columns, right->columns);
    return rel_join(cx, kind, rules_apply(cx, left), rules_apply(cx, right), condition);
}

static const Rel *join_copies(Context *cx, JoinKind kind, const Rel *left, const Rel *right)
{
    AggregateCall *count = arena_new(cx, AggregateCall);
    if (!count || !aggregate_call_resolve(cx, "COUNT", (ExprList){0}, (SortKeyList){0}, count))
        return NULL;
    Column number, copies = column_new(cx, count->aggregate->type, NULL);
    const Rel *numbered =
        rel_number_rows(cx, rules_apply(cx, left), column_exprs(cx, left->columns), (SortKeyList){0}, &number);
    const Rel *counted =
        rel_aggregate(cx, rules_apply(cx, right), &(RelAggregate){column_exprs(cx, right->columns), count, 1},
                      columns_joined(cx, right->columns, (ColumnList){&copies, 1}));
    const Expr *tests[] = {columns_match(cx, left->columns, right->columns),
                           expr_compare(cx, COMPARE_LESS_EQUAL, column_expr(cx, number), column_expr(cx, copies))};
    return rel_join(cx, kind, rules_apply(cx, numbered), rules_apply(cx, counted),
                    expr_and(cx, tests, COUNT_OF(tests)));
}

static const Rel *as_joins(Context *cx, const Rel *set)
{
    JoinKind kind = set->set.kind == SET_INTERSECT ? JOIN_SEMI : JOIN_ANTI;
    const Rel *result = set->inputs[0];
    ColumnList own = result->columns;
    for (size_t i = 1; i < set->input_count && result; i++) {
        const Rel *join = (set->set.all ? join_copies : join_rows)(cx, kind, result, set->inputs[i]);
        result = rel_select(cx, rules_apply(cx, join), own);
    }
    result = rules_apply(cx, result);
    if (!set->set.all)
        result = rules_apply(cx, rel_distinct(cx, result, own));
    return rel_rename(cx, result, own, set->columns);
}

const Rel *set_to_union_all(Context *cx, const Rel *set)
{
    if (set->set.kind != SET_UNION)
        return as_joins(cx, set);
    if (set->set.all)
        return set;
    RelList inputs = {(const Rel **)set->inputs, set->input_count};
    return rel_distinct(cx, rules_apply(cx, rel_set(cx, SET_UNION, true, inputs, set->columns)), set->columns);
}
