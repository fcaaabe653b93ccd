/* Random conditions and choices, over vectors of every shape, against a plain interpreter of one row. */
#include "expr/node.h"
#include "tests/unit/random_values.h"

#include "tests/unit/unit.h"

enum {
    COLUMNS = 3,
    ENTRIES = 23
};

static const ColumnId ids[COLUMNS] = {1, 2, 3};
static const ColumnIdList layout = {(ColumnId *)ids, COLUMNS};

static const Expr *random_condition(Context *cx, unsigned depth);

static const Expr *small_number(Context *cx)
{
    return random_below(12) ? expr_bigint(cx, (int64_t)random_below(9) - 2) : expr_null(cx, type_of(TYPE_BIGINT));
}

/* Division is guarded, so no row may fail. */
static const Expr *random_number(Context *cx, unsigned depth)
{
    if (depth == 0)
        return random_below(3) ? expr_column(cx, RANDOM_OF(ids), type_of(TYPE_BIGINT)) : small_number(cx);
    const Expr *a = random_number(cx, depth - 1), *b = random_number(cx, (unsigned)random_below(depth));
    const Expr *guard = expr_compare(cx, COMPARE_NOT_EQUAL, b, expr_bigint(cx, 0));
    switch (random_below(4)) {
    case 0:
        return expr_binary(cx, "+", a, b);
    case 1:
        return expr_coalesce(cx, (const Expr *[]){a, b, random_number(cx, 0)}, 3);
    case 2:
        return expr_case(cx, (const Expr *[]){guard, expr_binary(cx, "/", a, b), a}, 3);
    default:
        return expr_case(
            cx, (const Expr *[]){random_condition(cx, depth - 1), a, random_condition(cx, 0), b, small_number(cx)}, 5);
    }
}

static const Expr *random_condition(Context *cx, unsigned depth)
{
    const Expr *operands[12];
    size_t choice = random_below(depth ? 7 : 3), count = 1 + random_below(choice == 1 ? COUNT_OF(operands) : 3);
    for (size_t i = 0; i < count && choice != 0 && choice != 2; i++)
        operands[i] = choice == 1 ? small_number(cx) : random_condition(cx, depth - 1);
    switch (choice) {
    case 0:
        return expr_compare(cx, (Comparison)random_below(8), random_number(cx, depth), random_number(cx, 0));
    case 1:
        return expr_in(cx, random_number(cx, depth), operands, count);
    case 2:
        return expr_is_null(cx, random_number(cx, depth));
    case 3:
        return expr_not(cx, operands[0]);
    case 4:
        return expr_or(cx, operands, count);
    default:
        return expr_and(cx, operands, count);
    }
}

static Value interpret(const Expr *expr, const Vector *columns, size_t row);

static Value interpret_comparison(Comparison comparison, Value a, Value b)
{
    int order = value_compare(PHYSICAL_INT64, a, b);
    const bool answers[] = {order == 0, order != 0, order<0, order <= 0, order> 0, order >= 0, order == 0, order != 0};
    return (Value){.integer = answers[comparison],
                   .is_null = comparison < COMPARE_NOT_DISTINCT && (a.is_null || b.is_null)};
}

/* AND, OR and IN. */
static Value interpret_connective(const Expr *expr, const Vector *columns, size_t row)
{
    bool decisive = expr->kind != EXPR_AND, unknown = false;
    Value first = interpret(expr->operands[0], columns, row);
    for (size_t i = expr->kind == EXPR_IN; i < expr->operand_count; i++) {
        Value value = i ? interpret(expr->operands[i], columns, row) : first;
        value = expr->kind == EXPR_IN ? interpret_comparison(COMPARE_EQUAL, first, value) : value;
        if (!value.is_null && value.integer == decisive)
            return value;
        unknown |= value.is_null;
    }
    return (Value){.integer = !decisive, .is_null = unknown};
}

static Value interpret(const Expr *expr, const Vector *columns, size_t row)
{
    if (expr->kind == EXPR_CONSTANT || expr->kind == EXPR_COLUMN)
        return expr->kind == EXPR_CONSTANT ? expr->constant : vector_get(&columns[expr->column - 1], row);
    if (expr->kind == EXPR_AND || expr->kind == EXPR_OR || expr->kind == EXPR_IN)
        return interpret_connective(expr, columns, row);
    Value a = interpret(expr->operands[0], columns, row), b;
    size_t at = 0;
    switch (expr->kind) {
    case EXPR_NOT:
        return (Value){.integer = !a.integer, .is_null = a.is_null};
    case EXPR_IS_NULL:
        return (Value){.integer = a.is_null};
    case EXPR_COMPARE:
        return interpret_comparison(expr->comparison, a, interpret(expr->operands[1], columns, row));
    case EXPR_COALESCE:
        while (a.is_null && ++at < expr->operand_count)
            a = interpret(expr->operands[at], columns, row);
        return a;
    case EXPR_CASE:
        for (; at + 1 < expr->operand_count; a = interpret(expr->operands[at += 2], columns, row))
            if (!a.is_null && a.integer)
                return interpret(expr->operands[at + 1], columns, row);
        return a;
    default:
        b = interpret(expr->operands[1], columns, row);
        if (a.is_null || b.is_null)
            return NULL_VALUE;
        return (Value){.integer = expr_is_call(expr, "+") ? a.integer + b.integer : a.integer / b.integer};
    }
}

static Vector random_column(Context *cx, const Dictionary *dictionary, size_t count)
{
    Vector column = random_vector(cx, type_of(TYPE_BIGINT), count, false);
    if (random_below(8) == 0)
        column.shape = VECTOR_CONSTANT;
    else if (random_below(2))
        column = (Vector){PHYSICAL_INT64, VECTOR_DICTIONARY, {column.values}, NULL, dictionary};
    for (size_t row = 0; column.dictionary && row < count; row++)
        column.codes[row] = (uint32_t)random_below(ENTRIES);
    return column;
}

static void check_batch(Evaluator *projection, Evaluator *filter, const Expr *const *exprs, const Batch *batch)
{
    Vector results[2];
    uint32_t rows[VECTOR_CAPACITY];
    size_t selected, next = 0;
    assert_true(evaluator_run(projection, batch, results) && evaluator_select(filter, batch, rows, &selected));
    for (size_t row = 0; row < batch->count; row++) {
        Value expected[2];
        for (size_t i = 0; i < 2; i++) {
            expected[i] = interpret(exprs[i], batch->columns, row);
            assert_int_equal(value_compare(PHYSICAL_INT64, vector_get(&results[i], row), expected[i]), 0);
        }
        if (!expected[0].is_null && expected[0].integer)
            assert_true(next < selected && rows[next++] == row);
    }
    assert_int_equal(next, selected);
}

static void random_trees_agree_with_an_interpreter(void **state)
{
    (void)state;
    static const size_t sizes[] = {0, 1, 7, 64, 65, 200, 300, VECTOR_CAPACITY};
    for (size_t trial = 0; trial < 600; trial++) {
        Context context, *cx = &context;
        context_init(cx, NULL);
        Dictionary dictionary = {dictionary_new_id(), random_vector(cx, type_of(TYPE_BIGINT), ENTRIES, false), ENTRIES};
        const Expr *exprs[] = {random_condition(cx, trial % 4), random_number(cx, trial % 3)};
        Evaluator *projection = evaluator_new(cx, exprs, 2, layout), *filter = evaluator_new(cx, exprs, 1, layout);
        for (size_t round = 0; round < 3; round++) {
            Vector columns[COLUMNS];
            size_t count = RANDOM_OF(sizes);
            for (size_t i = 0; i < COLUMNS; i++)
                columns[i] = random_column(cx, &dictionary, MAX(count, 1));
            check_batch(projection, filter, exprs, &(Batch){columns, COLUMNS, count});
        }
        context_free(cx);
    }
}

static void an_entry_fails_only_the_rows_that_use_it(void **state)
{
    (void)state;
    Context context, *cx = &context;
    context_init(cx, NULL);
    Dictionary dictionary = {dictionary_new_id(), {PHYSICAL_INT64, VECTOR_FLAT, {(int64_t[]){4, 0}}}, 2};
    uint32_t codes[100] = {0};
    Vector column = {PHYSICAL_INT64, VECTOR_DICTIONARY, {codes}, NULL, &dictionary}, results[3];
    const Expr *quotient = expr_binary(cx, "/", expr_bigint(cx, 8), expr_column(cx, 1, type_of(TYPE_BIGINT)));
    const Expr *caught[] = {expr_call(cx, "$TRY", &quotient, 1), expr_call(cx, "$ERROR", &quotient, 1), NULL};
    caught[2] = expr_call(cx, "$CHECK", caught, 2);
    Batch batch = {&column, 1, COUNT_OF(codes)};
    Evaluator *plain = evaluator_new(cx, &quotient, 1, layout);
    assert_true(evaluator_run(plain, &batch, results));
    assert_int_equal(vector_get(results, 99).integer, 2);

    codes[41] = 1;
    assert_true(evaluator_run(evaluator_new(cx, caught, 2, layout), &batch, results));
    for (size_t row = 0; row < batch.count; row++)
        assert_true(vector_get(&results[0], row).is_null == (row == 41) &&
                    vector_get(&results[1], row).is_null == (row != 41));
    assert_false(evaluator_run(plain, &batch, results));
    context_clear_error(cx);
    assert_false(evaluator_run(evaluator_new(cx, &caught[2], 1, layout), &batch, results));
    assert_string_equal(cx->error.sqlstate, SQLSTATE_DIVISION_BY_ZERO);
    context_free(cx);
}

static void long_lists_find_their_items(void **state)
{
    (void)state;
    enum {
        ITEMS = 100000
    };
    for (int64_t step = 2; step < 1000000; step *= 1000) {
        Context context, *cx = &context;
        context_init(cx, NULL);
        const Expr **items = arena_array(cx, const Expr *, ITEMS);
        for (int64_t i = 0; i < ITEMS; i++)
            items[i] = expr_bigint(cx, i * step);
        const Expr *in = expr_in(cx, expr_column(cx, 1, type_of(TYPE_BIGINT)), items, ITEMS);
        int64_t values[] = {-step, 0, 1, step * (ITEMS - 1), step * ITEMS, INT64_MIN};
        uint32_t rows[VECTOR_CAPACITY];
        size_t count;
        Batch batch = {&(Vector){PHYSICAL_INT64, VECTOR_FLAT, {values}}, 1, COUNT_OF(values)};
        assert_true(evaluator_select(evaluator_new(cx, &in, 1, layout), &batch, rows, &count));
        assert_true(count == 2 && rows[0] == 1 && rows[1] == 3);
        context_free(cx);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_trees_agree_with_an_interpreter),
        cmocka_unit_test(an_entry_fails_only_the_rows_that_use_it),
        cmocka_unit_test(long_lists_find_their_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
