/* COUNT and COUNTIF. The state is an int64_t. */
#include "function/aggregate/accumulate.h"

static bool update_count(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                         size_t count)
{
    uint8_t room[VECTOR_CAPACITY];
    counts_add(states, groups, nulls_of_any(arguments, run->aggregate->argument_count, count, room), count);
    return true;
}

static bool update_count_if(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                            size_t count)
{
    (void)run;
    uint8_t skipped[VECTOR_CAPACITY];
    const uint8_t *nulls = vector_nulls(arguments);
    for (size_t row = 0; row < count; row++)
        skipped[row] = nulls[row] | !arguments->integers[row];
    counts_add(states, groups, skipped, count);
    return true;
}

static bool merge_count(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    (void)run;
    counts_merge(states, groups, from, count);
    return true;
}

static bool finish_count(const AggregateRun *run, States states, size_t count, Vector *out)
{
    (void)run;
    for (size_t i = 0; i < count; i++)
        out->integers[i] = *(const int64_t *)state_at(states, i);
    return true;
}

#define COUNTING                                                                                             \
    merge_count, finish_count, .never_null = true, .has_bounded_state = true, .state_size = sizeof(int64_t), \
                               .rollup = "$SUM0"

static const AggregateFunction functions[] = {
    {"COUNT", "any?... -> bigint", update_count, COUNTING, .distinct_store = {{"$SET"}, "$SET_COUNT"},
     .doc = "The rows where no argument is NULL; `COUNT(*)` counts all. With DISTINCT it is exact."},
    {"COUNTIF", "boolean -> bigint", update_count_if, COUNTING, .doc = "The rows where the condition is TRUE.",
     .aliases = "COUNT_IF"},
    {"REGR_COUNT", "double, double -> bigint", update_count, COUNTING, .doc = "The pairs in which neither is NULL."},
};

const Family count_family = {"Aggregates", AGGREGATES(functions)};
