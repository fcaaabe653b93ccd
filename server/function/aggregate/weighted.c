#include "function/aggregate/weighted.h"

typedef struct Weighted {
    Aggregate aggregate;
    AggregateFunction function;
    const Aggregate *plain;
} Weighted;

static AggregateRun plain_run(const AggregateRun *run)
{
    return (AggregateRun){run->cx, ((const Weighted *)run->aggregate)->plain, run->arena};
}

static bool update_rows(const AggregateRun *plain, States states, const uint32_t *groups, const Vector *arguments,
                        const uint32_t *rows, size_t count)
{
    Context *cx = plain->cx;
    Arena scratch = {.budget = cx->arena.budget};
    Batch given = {(Vector *)arguments, plain->aggregate->argument_count, VECTOR_CAPACITY}, repeated;
    uint32_t repeated_groups[VECTOR_CAPACITY];
    for (size_t i = 0; groups && i < count; i++)
        repeated_groups[i] = groups[rows[i]];
    bool is_updated =
        context_check(cx) && batch_take(cx, &scratch, &given, rows, count, &repeated) &&
        plain->aggregate->function->update(plain, states, groups ? repeated_groups : NULL, repeated.columns, count);
    arena_free(&scratch);
    return is_updated;
}

static bool update_weighted(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                            size_t count)
{
    AggregateRun plain = plain_run(run);
    const int64_t *weights = arguments[plain.aggregate->argument_count].integers;
    uint32_t rows[VECTOR_CAPACITY];
    size_t taken = 0;
    for (uint32_t row = 0; row < count; row++) {
        for (int64_t left = weights[row]; left > 0; left--) {
            rows[taken++] = row;
            if (taken == VECTOR_CAPACITY && !update_rows(&plain, states, groups, arguments, rows, taken))
                return false;
            taken %= VECTOR_CAPACITY;
        }
    }
    return taken == 0 || update_rows(&plain, states, groups, arguments, rows, taken);
}

static bool merge_weighted(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    AggregateRun plain = plain_run(run);
    return plain.aggregate->function->merge(&plain, states, groups, from, count);
}

static bool finish_weighted(const AggregateRun *run, States states, size_t count, Vector *out)
{
    AggregateRun plain = plain_run(run);
    return plain.aggregate->function->finish(&plain, states, count, out);
}

const Aggregate *aggregate_weighted(Context *cx, const Aggregate *plain)
{
    Weighted *weighted = arena_new(cx, Weighted);
    Type *types = arena_array(cx, Type, plain->argument_count + 1);
    const char *name = arena_printf(cx, "WEIGHTED_%s", plain->function->name);
    if (failed(cx))
        return NULL;
    for (size_t i = 0; i < plain->argument_count; i++)
        types[i] = plain->argument_types[i];
    types[plain->argument_count] = type_of(TYPE_BIGINT);
    *weighted = (Weighted){
        {&weighted->function, types, plain->argument_count + 1, .type = plain->type, .state_size = plain->state_size},
        {name, .update = update_weighted, .merge = merge_weighted, .finish = finish_weighted,
         .never_null = plain->function->never_null},
        plain};
    return &weighted->aggregate;
}
