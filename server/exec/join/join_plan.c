#include "exec/join/join_plan.h"

#include "exec/compile.h"

typedef struct KeyPair {
    const Expr *left, *right;
    bool matches_null;
} KeyPair;
typedef LIST(KeyPair) KeyPairList;

static bool reads_only(Context *cx, const Expr *expr, const Rel *input)
{
    if (expr->kind == EXPR_COLUMN)
        return column_find(input->columns, expr->column) >= 0;
    ColumnIdList read = {0};
    expr_collect_columns(cx, expr, &read);
    for (size_t i = 0; i < read.count; i++) {
        if (column_find(input->columns, read.items[i]) < 0)
            return false;
    }
    return read.count > 0 && !expr_is_volatile(expr);
}

static bool as_key_pair(Context *cx, const Rel *join, const Expr *expr, KeyPair *pair)
{
    if (expr->kind != EXPR_COMPARE || (expr->comparison != COMPARE_EQUAL && expr->comparison != COMPARE_NOT_DISTINCT))
        return false;
    for (size_t side = 0; side < 2; side++) {
        *pair = (KeyPair){expr->operands[side], expr->operands[!side], expr->comparison == COMPARE_NOT_DISTINCT};
        if (reads_only(cx, pair->left, join->inputs[0]) && reads_only(cx, pair->right, join->inputs[1]))
            return true;
    }
    return false;
}

/* A key is computed for every row, matching or not, so of those that can fail only the first is taken,
 * and only when there is no other. */
static KeyPairList take_keys(Context *cx, const Rel *join, ExprList *conjuncts)
{
    KeyPairList keys = {0};
    for (int may_fail = 0; may_fail < 2 && keys.count == 0; may_fail++) {
        size_t kept = 0;
        for (size_t i = 0; i < conjuncts->count; i++) {
            const Expr *conjunct = conjuncts->items[i];
            KeyPair pair;
            if ((may_fail ? keys.count == 0 : !expr_can_fail(conjunct)) && as_key_pair(cx, join, conjunct, &pair))
                list_push(cx, &keys, pair);
            else
                conjuncts->items[kept++] = conjunct;
        }
        conjuncts->count = kept;
    }
    return keys;
}

static bool split_condition(Context *cx, const Rel *rel, JoinPlan *plan)
{
    ExprList conjuncts = {0};
    if (!expr_collect_conjuncts(cx, rel->join.condition, &conjuncts))
        return false;
    KeyPair pair;
    plan->mark_test = rel->join.kind == JOIN_MARK ? rel->join.mark_test : NULL;
    plan->key_is_mark_test =
        plan->mark_test && conjuncts.count == 0 && as_key_pair(cx, rel, plan->mark_test, &pair) && !pair.matches_null;
    if (plan->key_is_mark_test) {
        list_push(cx, &conjuncts, plan->mark_test);
        plan->mark_test = NULL;
    }
    KeyPairList keys = take_keys(cx, rel, &conjuncts);
    plan->residual = conjuncts.count ? expr_and(cx, conjuncts.items, conjuncts.count) : NULL;
    plan->key_count = keys.count;
    plan->matches_null = arena_array(cx, bool, keys.count);
    for (size_t i = 0; i < keys.count && plan->matches_null; i++) {
        list_push(cx, &plan->left_keys, keys.items[i].left);
        list_push(cx, &plan->stored, keys.items[i].right);
        plan->matches_null[i] = keys.items[i].matches_null;
    }
    return !failed(cx);
}

/* Finds the right columns a stored place. Left columns get theirs once the left input is compiled. */
static bool place_right_columns(Context *cx, const Rel *right, JoinPlan *plan, JoinRow *row, ColumnIdList *left_needed)
{
    row->columns = arena_array(cx, JoinColumn, row->layout.count);
    for (size_t i = 0; i < row->layout.count && row->columns; i++) {
        ptrdiff_t found = column_find(right->columns, row->layout.items[i]);
        if (found >= 0)
            row->columns[i] =
                (JoinColumn){true, expr_list_place(cx, &plan->stored, column_expr(cx, right->columns.items[found]))};
        else
            list_push(cx, left_needed, row->layout.items[i]);
    }
    return !failed(cx);
}

static void place_left_columns(JoinPlan *plan, JoinRow *row)
{
    for (size_t i = 0; i < row->layout.count; i++) {
        if (row->columns[i].is_right)
            plan->is_read[row->columns[i].place] = true;
        else
            row->columns[i].place = (size_t)layout_find(plan->left->layout, row->layout.items[i]);
    }
}

bool join_plan_compile(Runtime *runtime, const Rel *rel, ColumnIdList needed, JoinPlan *plan)
{
    Context *cx = &runtime->context;
    if (rel->join.is_lateral)
        return reject(cx, SQLSTATE_GENERAL, "internal error: a lateral join was not rewritten");
    *plan = (JoinPlan){.kind = rel->join.kind};
    if (!split_condition(cx, rel, plan))
        return false;
    if (plan->residual)
        expr_collect_columns(cx, plan->residual, &plan->tested.layout);
    if (plan->mark_test)
        expr_collect_columns(cx, plan->mark_test, &plan->tested.layout);

    bool has_mark = plan->kind == JOIN_MARK;
    plan->columns = columns_among(cx, (ColumnList){rel->columns.items, rel->columns.count - has_mark}, needed);
    for (size_t i = 0; i < plan->columns.count; i++)
        list_push(cx, &plan->output.layout, plan->columns.items[i].id);
    if (has_mark)
        list_push(cx, &plan->columns, rel->columns.items[rel->columns.count - 1]);

    ColumnIdList left_needed = {0};
    if (!place_right_columns(cx, rel->inputs[1], plan, &plan->output, &left_needed) ||
        !place_right_columns(cx, rel->inputs[1], plan, &plan->tested, &left_needed))
        return false;
    plan->left = compile_for(runtime, rel->inputs[0], plan->left_keys, left_needed);
    plan->right = compile_exprs(runtime, rel, rel->inputs[1], plan->stored);
    plan->stored_physicals = physicals_of_exprs(cx, plan->stored);
    plan->is_read = arena_array(cx, bool, plan->stored.count);
    if (failed(cx))
        return false;
    place_left_columns(plan, &plan->output);
    place_left_columns(plan, &plan->tested);
    return !plan->residual || join_bounds_find(cx, plan->residual, rel->inputs[0]->columns, &plan->bounds);
}
