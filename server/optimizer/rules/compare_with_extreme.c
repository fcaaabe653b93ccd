/* a > SOME (y) asks only about the least value of y, and whether y has a NULL. So the right input of a SEMI, ANTI or
 * MARK join whose whole test is one inequality is reduced to MIN or MAX, grouped by IS NULL: at most two rows. */
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/tree.h"

static bool is_reduced(const Rel *rel)
{
    if (rel->kind != REL_AGGREGATE || rel->aggregate.sets)
        return false;
    ExprList keys = rel->aggregate.keys;
    return keys.count == 0 || (keys.count == 1 && keys.items[0]->type.id == TYPE_BOOLEAN);
}

/* `extreme` receives the column that stands for the value. */
static const Rel *reduce(Context *cx, const Rel *input, const Expr *value, const char *function, Column *extreme)
{
    AggregateCall *call = arena_new(cx, AggregateCall);
    ExprList arguments = {0}, keys = {0};
    list_push(cx, &arguments, value);
    list_push(cx, &keys, expr_is_null(cx, value));
    if (failed(cx) || !aggregate_call_resolve(cx, function, arguments, (SortKeyList){0}, call))
        return NULL;
    *extreme = column_new(cx, call->aggregate->type, NULL);
    ColumnList columns = {0};
    list_push(cx, &columns, column_new(cx, keys.items[0]->type, NULL));
    list_push(cx, &columns, *extreme);
    return rules_apply(cx, rel_aggregate(cx, input, &(RelAggregate){keys, call, 1, NULL, 0}, columns));
}

const Rel *compare_with_extreme(Context *cx, const Rel *join)
{
    JoinKind kind = join->join.kind;
    const Rel *left = join->inputs[0], *right = join->inputs[1];
    const Expr *test = join->join.mark_test ? join->join.mark_test : join->join.condition;
    size_t side;
    if ((kind != JOIN_SEMI && kind != JOIN_ANTI && kind != JOIN_MARK) || test->kind != EXPR_COMPARE ||
        test->comparison < COMPARE_LESS || test->comparison > COMPARE_GREATER_EQUAL ||
        (join->join.mark_test && !expr_is_true_constant(join->join.condition)) || is_reduced(right) ||
        !expr_compares_sides(test, column_set_of(cx, right->columns), &side) ||
        !expr_is_movable(test->operands[side]) || expr_is_volatile(test))
        return join;
    Comparison comparison = side == 1 ? test->comparison : comparison_mirrored(test->comparison);
    bool wants_least = comparison == COMPARE_GREATER || comparison == COMPARE_GREATER_EQUAL;
    Column extreme = {0};
    if (!(right = reduce(cx, right, test->operands[side], wants_least ? "MIN" : "MAX", &extreme)))
        return NULL;
    test = expr_compare(cx, comparison, test->operands[1 - side], column_expr(cx, extreme));
    if (!join->join.mark_test)
        return join_rebuilt(cx, join, kind, left, right, test);
    return rel_mark_join(cx, left, right, join->join.condition, test, join->columns.items[join->columns.count - 1]);
}
