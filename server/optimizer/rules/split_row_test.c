/* (a, b) IN (SELECT x, y ...) is UNKNOWN for pairs that no hash of both columns brings together, so one mark join would
 * try every pair. It becomes three over a buffer, of which only rows that hold a NULL meet all rows of the other side:
 *   TRUE      if some right row is equal, by hash; else
 *   UNKNOWN   if the test is so for a right row with a NULL, or the left row has a NULL and the test is so for any. */
#include "optimizer/rule_planner.h"
#include "optimizer/rules/rules.h"
#include "optimizer/simplify.h"
#include "optimizer/tree.h"

typedef struct RowTest {
    ExprList left;
    Projection right; /* its operands, and last a constant TRUE */
    uint32_t buffer;
} RowTest;

typedef enum Question {
    IS_EQUAL,
    IS_UNKNOWN_FROM_RIGHT,
    IS_UNKNOWN_FROM_LEFT,
    QUESTION_COUNT
} Question;

static bool read_row_test(Context *cx, const Rel *join, RowTest *test)
{
    ColumnSet right = column_set_of(cx, join->inputs[1]->columns);
    ExprList equalities = conjuncts_of(&join->join.mark_test);
    for (size_t i = 0; i < equalities.count; i++) {
        const Expr *equality = equalities.items[i];
        size_t side;
        if (!expr_is_comparison(equality, COMPARE_EQUAL) || !expr_compares_sides(equality, right, &side))
            return false;
        list_push(cx, &test->left, equality->operands[1 - side]);
        projection_add(cx, &test->right, column_new(cx, equality->operands[side]->type, NULL),
                       equality->operands[side]);
    }
    projection_add(cx, &test->right, column_new(cx, type_of(TYPE_BOOLEAN), NULL), expr_boolean(cx, true));
    test->buffer = context_new_id(cx);
    return !failed(cx);
}

static const Expr *has_null(Context *cx, ExprList operands)
{
    ExprList tests = {0};
    for (size_t i = 0; i < operands.count; i++)
        list_push(cx, &tests, expr_is_null(cx, operands.items[i]));
    return failed(cx) ? NULL : expr_or(cx, tests.items, tests.count);
}

static const Rel *ask(Context *cx, const Rel *left, const RowTest *test, Question question, Column answer)
{
    ColumnList columns = columns_like(cx, test->right.columns);
    const Rel *right = rel_buffer_scan(cx, test->buffer, columns, all_positions(cx, columns.count));
    ExprList operands = column_exprs(cx, columns), equalities = {0};
    if (failed(cx))
        return NULL;
    const Expr *constant_true = operands.items[--operands.count];
    for (size_t i = 0; i < operands.count; i++)
        list_push(cx, &equalities, expr_compare(cx, COMPARE_EQUAL, test->left.items[i], operands.items[i]));
    const Expr *condition = conjunction(cx, equalities);
    if (question != IS_EQUAL)
        condition = expr_is_null(cx, condition);
    if (question == IS_UNKNOWN_FROM_RIGHT)
        right = rules_apply(cx, rel_simplified(cx, rel_filter(cx, right, has_null(cx, operands))));
    /* As a hash key, this keeps the left rows that have no NULL from meeting anything. */
    if (question == IS_UNKNOWN_FROM_LEFT)
        condition = expr_both(cx, expr_compare(cx, COMPARE_EQUAL, has_null(cx, test->left), constant_true), condition);
    return rules_apply(cx, rel_simplified(cx, rel_mark_join(cx, left, right, condition, NULL, answer)));
}

const Rel *split_row_test(Context *cx, const Rel *join)
{
    const Expr *whole = join->join.mark_test;
    RowTest test = {0};
    if (!whole || whole->kind != EXPR_AND || !expr_is_true_constant(join->join.condition) || expr_is_volatile(whole) ||
        !read_row_test(cx, join, &test))
        return join;
    const Rel *body = join->inputs[0];
    const Expr *answers[QUESTION_COUNT];
    for (Question question = 0; question < QUESTION_COUNT; question++) {
        Column answer = column_new(cx, type_with_nullable(type_of(TYPE_BOOLEAN), false), NULL);
        body = ask(cx, body, &test, question, answer);
        answers[question] = column_expr(cx, answer);
    }
    const Expr *unknown = expr_or(cx, answers + IS_UNKNOWN_FROM_RIGHT, 2);
    unknown = expr_both(cx, unknown, expr_null(cx, type_of(TYPE_BOOLEAN)));
    Projection projection = {0};
    projection_pass(cx, &projection, join->inputs[0]->columns);
    projection_add(cx, &projection, join->columns.items[join->columns.count - 1],
                   expr_or(cx, (const Expr *[]){answers[IS_EQUAL], unknown}, 2));
    const Rel *definition =
        rel_select(cx, rules_apply(cx, projection_finish(cx, &test.right, join->inputs[1])), test.right.columns);
    return projection_finish(cx, &projection, rules_apply(cx, rel_with(cx, test.buffer, definition, body)));
}
