/* Holds every scalar function and cast to what its entry promises, on random arguments. */
#include "expr/expr_text.h"
#include "expr/lookup.h"
#include "expr/node.h"
#include "tests/unit/random_values.h"

#include "tests/unit/unit.h"

enum {
    ROWS = 37,
    MAX_ARGUMENTS = 6,
    CALLS_PER_OVERLOAD = 60,
    MAX_ATTEMPTS = 20000
};

typedef struct Trial {
    Context cx;
    Vector columns[MAX_ARGUMENTS];
    ColumnId ids[MAX_ARGUMENTS];
    const Expr *operands[MAX_ARGUMENTS];
    size_t count;
} Trial;

static void write_column(const ExprWriter *writer, const Expr *expr)
{
    buffer_printf(writer->cx, writer->out, "<%s>", TYPE_TEXT(expr->type));
}

static void require(bool holds, Trial *trial, const Expr *expr, const char *promise)
{
    if (holds)
        return;
    Context cx;
    Buffer text = {0};
    context_init(&cx, NULL);
    expr_write(&(ExprWriter){&cx, &text, write_column}, expr);
    print_error("%.*s: %s. %s\n", (int)text.length, text.data, promise, trial->cx.error.message);
    assert_true(holds);
}

static void start_trial(Trial *trial, const Type *types, size_t count, const Signature *signature)
{
    Context *cx = &trial->cx;
    bool extreme = random_below(3) == 0;
    context_init(cx, NULL);
    trial->count = count;
    for (size_t i = 0; i < count; i++) {
        Type type = type_with_nullable(types[i], random_below(2));
        trial->ids[i] = (ColumnId)i + 1;
        trial->columns[i] = random_vector(cx, type, ROWS, extreme);
        if (signature && signature_takes_unit(signature, i))
            trial->operands[i] = expr_text(cx, string_of(time_units[random_below(UNIT_COUNT)].name));
        else if (random_below(3) == 0)
            trial->operands[i] = expr_constant(cx, type, vector_get(&trial->columns[i], 0));
        else
            trial->operands[i] = expr_column(cx, trial->ids[i], type);
    }
}

static bool run(Trial *trial, const Expr *expr, size_t first, size_t count, Vector *result)
{
    Vector columns[MAX_ARGUMENTS];
    for (size_t i = 0; i < trial->count; i++)
        columns[i] = vector_slice(trial->columns[i], first);
    context_clear_error(&trial->cx);
    Evaluator *evaluator = evaluator_new(&trial->cx, &expr, 1, (ColumnIdList){trial->ids, trial->count});
    assert_non_null(evaluator);
    return evaluator_run(evaluator, &(Batch){columns, trial->count, count}, result);
}

/* One row through the row function alone. */
static bool run_definition(Trial *trial, const Expr *expr, size_t row, Value *value)
{
    Call call;
    Vector arguments[MAX_ARGUMENTS], result;
    bool has_kernel = expr->kind == EXPR_CALL || (expr->kind == EXPR_CAST && expr->operands[0]->type.id != TYPE_NULL);
    if (!has_kernel || expr->operand_count > MAX_ARGUMENTS || !node_start_call(&trial->cx, expr, &call) ||
        !call.function->row) {
        bool done = run(trial, expr, row, 1, &result);
        *value = done ? vector_get(&result, 0) : NULL_VALUE;
        return done;
    }
    Function definition = *call.function;
    definition.batch = NULL;
    call.function = &definition;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!run(trial, expr->operands[i], row, 1, &arguments[i]))
            return false;
    bool done = call_apply(&call, &trial->cx.arena, arguments, 1, &result);
    *value = done ? vector_get(&result, 0) : NULL_VALUE;
    return done;
}

static void check_expression(Trial *trial, const Expr *expr)
{
    Vector results;
    bool all_done = run(trial, expr, 0, ROWS, &results), each_done = true;
    if (!all_done && strcmp(trial->cx.error.sqlstate, SQLSTATE_LIMIT_EXCEEDED) == 0)
        return;
    require(all_done || failed_on_data(&trial->cx), trial, expr, "raises only data errors");
    require(all_done || expr_can_fail(expr), trial, expr, "cannot fail");
    for (size_t row = 0; row < ROWS && !expr_is_volatile(expr) && !expr_reads_session(expr); row++) {
        Value value;
        context_clear_error(&trial->cx);
        bool done = run_definition(trial, expr, row, &value);
        each_done &= done;
        require(!done || value_fits_type(expr->type, value), trial, expr, "gives values of its type");
        require(!all_done || (done && value_compare(results.physical, value, vector_get(&results, row)) == 0), trial,
                expr, "gives a batch what it gives a row");
        if (row == ROWS - 1)
            require(all_done == each_done, trial, expr, "fails only if a row does");
    }
    context_clear_error(&trial->cx);
    if (expr->kind == EXPR_CALL)
        require(expr_equal(expr, expr_call(&trial->cx, expr->function->name, expr->operands, expr->operand_count)),
                trial, expr, "resolves to itself");
}

static bool pick_types(const Signature *signature, Type *types, size_t *count)
{
    const Value *constants[MAX_ARGUMENTS];
    size_t most = MIN(signature->count + signature->repeats * 2, MAX_ARGUMENTS);
    *count = signature->required + random_below(most - signature->required + 1);
    for (size_t i = 0; i < *count; i++) {
        types[i] = i > 0 && random_below(2) ? types[i - 1] : random_type();
        constants[i] = &(const Value){0};
    }
    int distance = signature_distance(signature, &(Binding){NULL, *count, types, constants});
    return distance >= 0 && (distance < 10 || random_below(20) == 0);
}

static void check_overload(const Overload *overload)
{
    size_t calls = 0;
    for (size_t attempt = 0; attempt < MAX_ATTEMPTS && calls < CALLS_PER_OVERLOAD; attempt++) {
        Type types[MAX_ARGUMENTS];
        size_t count;
        Trial trial;
        if (!pick_types(&overload->signature, types, &count))
            continue;
        start_trial(&trial, types, count, &overload->signature);
        const Expr *expr = expr_call(&trial.cx, overload->scalar->name, trial.operands, count);
        if (expr)
            check_expression(&trial, expr);
        calls += expr != NULL;
        context_free(&trial.cx);
    }
    if (calls == 0)
        print_error("no call of %s(%s) was made\n", overload->scalar->name, overload->scalar->signature);
    assert_true(calls > 0);
}

static const Overload *indexed_overload(const char *name, const void *definition)
{
    const Overload *overload = overloads_of(name);
    while (overload && overload->scalar != definition && overload->aggregate != definition)
        overload = overload->next;
    if (!overload)
        print_error("an entry of %s is not in the index\n", name);
    assert_non_null(overload);
    return overload;
}

static void every_function_keeps_its_promises(void **state)
{
    (void)state;
    const Family *family;
    for (size_t i = 0; (family = builtin_family(i)); i++) {
        for (size_t j = 0; j < family->aggregate_count; j++)
            indexed_overload(family->aggregates[j].name, &family->aggregates[j]);
        for (size_t j = 0; j < family->scalar_count; j++) {
            const Overload *overload = indexed_overload(family->scalars[j].name, &family->scalars[j]);
            if (overload->scalar->name[0] != '$')
                check_overload(overload);
        }
    }
}

static void every_cast_keeps_its_promises(void **state)
{
    (void)state;
    for (size_t i = 0; i < 6000; i++) {
        Type from = random_type(), to = random_type();
        Trial trial;
        to.precision = physical_of(to) == PHYSICAL_STRING ? (uint32_t)random_below(4) * 3 : to.precision;
        start_trial(&trial, &from, 1, NULL);
        const Expr *cast = expr_convert(&trial.cx, trial.operands[0], to, (CastMode)random_below(CAST_TRY + 1));
        if (cast)
            check_expression(&trial, cast);
        context_free(&trial.cx);
    }
}

/* Fitting a constant to a column must not change the answer that two columns give. */
static void constants_compare_as_columns_do(void **state)
{
    (void)state;
    for (size_t i = 0; i < 20000; i++) {
        Type types[] = {random_type(), random_type()};
        Trial trial;
        Context *cx = &trial.cx;
        if (types[0].id == TYPE_REAL && types[1].id == TYPE_DECIMAL)
            continue; /* such a constant is rounded on purpose */
        start_trial(&trial, types, 2, NULL);
        Comparison comparison = (Comparison)random_below(COMPARE_DISTINCT + 1);
        const Expr *left = expr_column(cx, 1, types[0]), *right = expr_column(cx, 2, types[1]);
        const Expr *constant = expr_constant(cx, types[1], vector_get(&trial.columns[1], 0));
        trial.columns[1].shape = VECTOR_CONSTANT;
        const Expr *general = expr_compare(cx, comparison, left, right);
        const Expr *fitted = !general                      ? NULL
                             : comparison == COMPARE_EQUAL ? expr_in(cx, left, (const Expr *[]){constant, constant}, 2)
                                                           : expr_compare(cx, comparison, left, constant);
        Vector expected, actual;
        if (general && run(&trial, general, 0, ROWS, &expected)) {
            require(run(&trial, fitted, 0, ROWS, &actual), &trial, fitted, "runs");
            for (size_t row = 0; row < ROWS; row++)
                require(value_compare(PHYSICAL_INT64, vector_get(&expected, row), vector_get(&actual, row)) == 0,
                        &trial, fitted, "agrees with two columns");
        }
        context_free(cx);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_keeps_its_promises),
        cmocka_unit_test(every_cast_keeps_its_promises),
        cmocka_unit_test(constants_compare_as_columns_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
