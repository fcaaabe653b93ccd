/* Every aggregate must give one answer however its rows are divided: in one group, merged from many, or stored as parts
 * and rolled up. */
#include <stdlib.h>

#include "expr/node.h"
#include "expr/split.h"
#include "tests/unit/random_values.h"

#include "tests/unit/unit.h"

enum {
    GROUPS = 5,
    MAX_ARGUMENTS = 3
};

typedef struct Rows {
    Vector columns[MAX_ARGUMENTS];
    size_t count;
} Rows;

static States new_states(Context *cx, const Aggregate *aggregate, size_t count)
{
    return (States){arena_array(cx, char, aggregate->state_size *count), aggregate->state_size};
}

static bool update(Context *cx, const Aggregate *aggregate, States states, const uint32_t *groups, const Rows *rows)
{
    for (size_t first = 0; first < rows->count; first += VECTOR_CAPACITY) {
        Vector run[MAX_ARGUMENTS];
        for (size_t i = 0; i < aggregate->argument_count; i++)
            run[i] = vector_slice(rows->columns[i], first);
        if (!aggregate->function->update(&(AggregateRun){cx, aggregate, &cx->arena}, states,
                                         groups ? groups + first : NULL, run,
                                         MIN(rows->count - first, VECTOR_CAPACITY)))
            return false;
    }
    return true;
}

static bool finish(Context *cx, const Aggregate *aggregate, States states, size_t count, Vector *out)
{
    return vector_new(cx, &cx->arena, physical_of(aggregate->type), count, true, out) &&
           aggregate->function->finish(&(AggregateRun){cx, aggregate, &cx->arena}, states, count, out);
}

static bool in_one_group(Context *cx, const Aggregate *aggregate, const Rows *rows, Value *value)
{
    Vector out;
    States states = new_states(cx, aggregate, 1);
    if (!update(cx, aggregate, states, NULL, rows) || !finish(cx, aggregate, states, 1, &out))
        return false;
    *value = vector_get(&out, 0);
    return true;
}

static bool merged(Context *cx, const Aggregate *aggregate, const Rows *rows, const uint32_t *groups, Value *value)
{
    Vector out;
    States states = new_states(cx, aggregate, GROUPS), total = new_states(cx, aggregate, 1);
    if (!update(cx, aggregate, states, groups, rows) ||
        !aggregate->function->merge(&(AggregateRun){cx, aggregate, &cx->arena}, total, (uint32_t[GROUPS]){0}, states,
                                    GROUPS) ||
        !finish(cx, aggregate, total, 1, &out))
        return false;
    *value = vector_get(&out, 0);
    return true;
}

static bool rolled_up(Context *cx, const AggregateSplit *split, const Rows *rows, const uint32_t *groups, Value *value)
{
    const Expr *parts[SPLIT_MAX_PARTS];
    for (size_t i = 0; i < split->count; i++) {
        const Aggregate *partial = split->parts[i].partial.aggregate, *rollup = split->parts[i].rollup;
        States states = new_states(cx, partial, GROUPS);
        Rows stored = {.count = GROUPS};
        assert_true(type_equal(partial->type, rollup->type));
        if (!update(cx, partial, states, groups, rows) || !finish(cx, partial, states, GROUPS, &stored.columns[0]) ||
            !in_one_group(cx, rollup, &stored, value))
            return false;
        parts[i] = expr_constant(cx, rollup->type, *value);
    }
    const Expr *finished = aggregate_split_finish(cx, split, parts);
    assert_true(finished && type_equal(finished->type, split->whole.aggregate->type));
    return evaluate_constant(cx, finished, value);
}

static void check_same(Context *cx, const Aggregate *aggregate, const Value *expected, bool done, Value actual)
{
    Physical physical = physical_of(aggregate->type);
    bool same = done == (expected != NULL) && (!done || value_compare(physical, *expected, actual) == 0);
    if (done && expected && physical == PHYSICAL_DOUBLE && !expected->is_null && !actual.is_null)
        same |= fabs(expected->real - actual.real) <= 1e-9 * (1 + fabs(actual.real));
    if (!same)
        print_error("%s(%s) differs. %s\n", aggregate->function->name,
                    aggregate->argument_count ? TYPE_TEXT(aggregate->argument_types[0]) : "*", cx->error.message);
    assert_true(same);
    context_clear_error(cx);
}

static bool random_call(Context *cx, const char *name, AggregateCall *call, Rows *rows)
{
    static const size_t sizes[] = {0, 1, 2, 9, 40, 300, 9000};
    ExprList arguments = {0};
    for (size_t i = 0, count = random_below(MAX_ARGUMENTS); i < count; i++) {
        bool is_fraction = i == 1 && strstr(name, "PERCENTILE");
        list_push(cx, &arguments,
                  is_fraction ? expr_constant(cx, type_of(TYPE_DOUBLE), (Value){.real = (double)random_below(11) / 10})
                              : expr_column(cx, (ColumnId)i + 1, random_type()));
    }
    if (!aggregate_call_resolve(cx, name, arguments, (SortKeyList){0}, call))
        return false;
    rows->count = RANDOM_OF(sizes);
    for (size_t i = 0; i < arguments.count; i++) {
        Type type = call->aggregate->argument_types[i];
        rows->columns[i] = random_vector(cx, type, rows->count, !type_is_floating(type) && random_below(2));
    }
    return true;
}

static uint32_t *random_groups(Context *cx, size_t count)
{
    uint32_t *groups = arena_array(cx, uint32_t, count);
    for (size_t row = 0; row < count; row++)
        groups[row] = (uint32_t)random_below(GROUPS);
    return groups;
}

static void check_call(Context *cx, const AggregateCall *call, const Rows *rows)
{
    const uint32_t *groups = random_groups(cx, rows->count);
    Value direct, other = {0};
    AggregateSplit split;
    const Value *expected = in_one_group(cx, call->aggregate, rows, &direct) ? &direct : NULL;
    assert_true(!expected || value_fits_type(call->aggregate->type, direct));
    context_clear_error(cx);
    bool done = merged(cx, call->aggregate, rows, groups, &other);
    check_same(cx, call->aggregate, expected, done, other);
    assert_true(aggregate_split(cx, call, &split));
    if (split.count > 0) {
        done = rolled_up(cx, &split, rows, groups, &other);
        check_same(cx, call->aggregate, expected, done, other);
    }
}

static void division_of_rows_changes_nothing(void **state)
{
    (void)state;
    static const char order_dependent[] = "ANY_VALUE ARG_MIN ARG_MAX MIN_BY MAX_BY LISTAGG STRING_AGG GROUP_CONCAT";
    const char *name;
    for (size_t i = 0; (name = builtin_name(i)); i++) {
        bool is_sum = strcmp(name, "SUM") == 0 || strcmp(name, "AVG") == 0;
        if (!aggregate_exists(name) || name[0] == '$' || (strlen(name) > 3 && strstr(order_dependent, name)))
            continue;
        for (size_t calls = 0; calls < (is_sum ? 600 : 20);) {
            Context context;
            AggregateCall call;
            Rows rows;
            context_init(&context, NULL);
            if (random_call(&context, name, &call, &rows)) {
                check_call(&context, &call, &rows);
                calls++;
            }
            context_free(&context);
        }
    }
}

static int64_t count_distinct(Context *cx, const Vector *values, size_t count)
{
    uint32_t *order = arena_array(cx, uint32_t, count);
    SortOrder by_value = {&(SortColumn){0}, 1};
    assert_true(sort_rows(cx, values, by_value, count, order));
    int64_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        distinct += !vector_get(values, order[i]).is_null &&
                    (i == 0 || compare_rows(by_value, values, order[i - 1], values, order[i]));
    return distinct;
}

static void stored_sets_count_exactly_and_sketches_nearly(void **state)
{
    (void)state;
    for (size_t trial = 0; trial < 60; trial++) {
        Context context, *cx = &context;
        context_init(cx, NULL);
        const Expr *column = expr_column(cx, 1, random_type());
        size_t count = trial % 3 ? random_below(3000) : 40000;
        Rows rows = {{random_vector(cx, column->type, count, true)}, count};
        for (size_t row = 0; trial % 2 && rows.columns[0].physical == PHYSICAL_INT64 && row < count; row++)
            rows.columns[0].integers[row] = (int64_t)random_below(200000); /* dense enough for plain bits */
        const uint32_t *groups = random_groups(cx, count);
        int64_t expected = count_distinct(cx, rows.columns, count);
        for (int exact = 0; exact <= 1; exact++) {
            AggregateCall call;
            AggregateSplit split;
            Value value;
            assert_true(aggregate_call_resolve(cx, exact ? "COUNT" : "APPROX_COUNT_DISTINCT", (ExprList){&column, 1},
                                               (SortKeyList){0}, &call));
            call.distinct = true;
            assert_true(aggregate_split(cx, &call, &split) && rolled_up(cx, &split, &rows, groups, &value));
            assert_true(llabs(value.integer - expected) <= (exact ? 0 : expected / 30));
        }
        context_free(cx);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(division_of_rows_changes_nothing),
        cmocka_unit_test(stored_sets_count_exactly_and_sketches_nearly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
