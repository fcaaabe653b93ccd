/* Aggregates that keep one of their values: the least, the greatest, any, or the only one. */
#include "function/aggregate/accumulate.h"
#include "function/aggregate/order_key.h"
#include "vector/sort_word.h"

enum {
    LEAST = -1,
    GREATEST = 1
};

/* MIN and MAX of 8-byte values share one state: the greatest key, where a key is a value's bits arranged so that
 * unsigned order is the order wanted. The empty state's 0 is then below every key, and needs no test. */
typedef struct Extreme {
    uint64_t key;
    bool seen;
} Extreme;

static uint64_t key_flip(const AggregateRun *run)
{
    return run->aggregate->function->variant == LEAST ? UINT64_MAX : 0;
}

static inline void raise_to(Extreme *state, uint64_t key)
{
    state->key = MAX(state->key, key);
    state->seen = true;
}

VECTORISED static uint64_t greatest_key(const uint64_t *values, const uint8_t *nulls, size_t count, uint64_t flip,
                                        bool is_double)
{
    uint64_t greatest = 0;
    if (is_double)
        for (size_t row = 0; row < count; row++)
            greatest = MAX(greatest, (order_key(values[row], true) ^ flip) & ((uint64_t)nulls[row] - 1));
    else
        for (size_t row = 0; row < count; row++)
            greatest = MAX(greatest, (order_key(values[row], false) ^ flip) & ((uint64_t)nulls[row] - 1));
    return greatest;
}

static void update_narrow(States states, const uint32_t *groups, const Vector *input, size_t count, uint64_t flip)
{
    const uint64_t *values = input->values;
    const uint8_t *nulls = input->nulls;
    bool is_double = input->physical == PHYSICAL_DOUBLE;
    if (groups && is_double)
        FOR_EACH_GROUPED(Extreme, states, groups, nulls, count, raise_to(state, order_key(values[row], true) ^ flip));
    else if (groups)
        FOR_EACH_GROUPED(Extreme, states, groups, nulls, count, raise_to(state, order_key(values[row], false) ^ flip));
    else if (count_present(nulls, count) > 0)
        raise_to(state_at(states, 0), greatest_key(values, vector_nulls(input), count, flip, is_double));
}

static Physical result_form(const AggregateRun *run)
{
    return physical_of(run->aggregate->type);
}

static bool is_narrow(const AggregateRun *run)
{
    return physical_width(result_form(run)) == sizeof(uint64_t);
}

static inline bool improves(const AggregateRun *run, Physical physical, Value value, const KeptValue *best)
{
    if (value.is_null || !best->is_set)
        return !value.is_null;
    int order = physical == PHYSICAL_STRING ? string_compare(value.string, best->string)
                                            : value_compare(physical, value, (Value){.wide = best->wide});
    return run->aggregate->function->variant == LEAST ? order < 0 : order > 0;
}

static void update_wide(States states, const uint32_t *groups, const Vector *input, size_t count, bool is_least)
{
    const uint8_t *nulls = vector_nulls(input);
    for (size_t row = 0; row < count; row++) {
        KeptValue *best = state_at(states, group_of(groups, row));
        Int128 value = input->wides[row];
        if ((!best->is_set || (is_least ? value < best->wide : value > best->wide)) && !nulls[row]) {
            best->wide = value;
            best->is_set = true;
        }
    }
}

static bool update_extreme(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                           size_t count)
{
    if (is_narrow(run)) {
        update_narrow(states, groups, arguments, count, key_flip(run));
        return true;
    }
    if (arguments->physical == PHYSICAL_INT128) {
        update_wide(states, groups, arguments, count, run->aggregate->function->variant == LEAST);
        return true;
    }
    const uint8_t *nulls = vector_nulls(arguments);
    uint64_t flip = key_flip(run);
    for (size_t row = 0; row < count; row++) {
        KeptValue *best = state_at(states, group_of(groups, row));
        /* Most texts are ruled out by their first bytes. */
        if (nulls[row] ||
            (best->is_set && (text_word(arguments->strings[row], 0) ^ flip) < (text_word(best->string, 0) ^ flip)))
            continue;
        Value value = {.string = arguments->strings[row]};
        if (improves(run, PHYSICAL_STRING, value, best) && !kept_set(run, PHYSICAL_STRING, best, value))
            return false;
    }
    return true;
}

static bool merge_extreme(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    Physical physical = result_form(run);
    for (size_t i = 0; i < count; i++) {
        void *state = state_at(states, group_of(groups, i));
        if (is_narrow(run)) {
            const Extreme *more = state_at(from, i);
            if (more->seen)
                raise_to(state, more->key);
        } else {
            Value value = kept_value(state_at(from, i));
            if (improves(run, physical, value, state) && !kept_set(run, physical, state, value))
                return false;
        }
    }
    return true;
}

static bool finish_extreme(const AggregateRun *run, States states, size_t count, Vector *out)
{
    if (!is_narrow(run))
        return kept_finish(run, states, count, out);
    for (size_t i = 0; i < count; i++) {
        const Extreme *state = state_at(states, i);
        uint64_t bits = state->seen ? bits_of_key(state->key ^ key_flip(run), out->physical == PHYSICAL_DOUBLE) : 0;
        memcpy(out->integers + i, &bits, sizeof bits);
        out->nulls[i] = !state->seen;
    }
    return true;
}

static bool bind_extreme(Binding *binding, Aggregate *aggregate)
{
    bool narrow = physical_width(physical_of(binding->result)) == sizeof(uint64_t);
    aggregate->state_size = narrow ? sizeof(Extreme) : sizeof(KeptValue);
    return true;
}

typedef struct Witnessed {
    KeptValue value, key;
} Witnessed;

static bool offer_witnessed(const AggregateRun *run, Witnessed *state, Value value, Value key)
{
    Physical physical = physical_of(run->aggregate->argument_types[1]);
    return !improves(run, physical, key, &state->key) ||
           (kept_set(run, physical, &state->key, key) && kept_set(run, result_form(run), &state->value, value));
}

/* Rules most rows out by their 8-byte keys alone. */
static inline bool falls_short(const Vector *keys, size_t row, const KeptValue *best, uint64_t flip)
{
    bool is_double = keys->physical == PHYSICAL_DOUBLE;
    return physical_width(keys->physical) == sizeof(uint64_t) && best->is_set &&
           (order_key(((const uint64_t *)keys->values)[row], is_double) ^ flip) <=
               (order_key((uint64_t)best->integer, is_double) ^ flip);
}

static bool update_witnessed(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                             size_t count)
{
    uint64_t flip = key_flip(run);
    for (size_t row = 0; row < count; row++) {
        Witnessed *state = state_at(states, group_of(groups, row));
        if (!falls_short(&arguments[1], row, &state->key, flip) &&
            !offer_witnessed(run, state, vector_get(&arguments[0], row), vector_get(&arguments[1], row)))
            return false;
    }
    return true;
}

static bool merge_witnessed(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Witnessed *more = state_at(from, i);
        if (!offer_witnessed(run, state_at(states, group_of(groups, i)), kept_value(&more->value),
                             kept_value(&more->key)))
            return false;
    }
    return true;
}

static bool offer_first(const AggregateRun *run, KeptValue *state, Value value)
{
    return state->is_set || value.is_null || kept_set(run, result_form(run), state, value);
}

static bool update_first(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                         size_t count)
{
    for (size_t row = 0; row < count; row++) {
        KeptValue *state = state_at(states, group_of(groups, row));
        if (!state->is_set && !offer_first(run, state, vector_get(arguments, row)))
            return false;
    }
    return true;
}

static bool merge_first(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!offer_first(run, state_at(states, group_of(groups, i)), kept_value(state_at(from, i))))
            return false;
    return true;
}

typedef struct Single {
    KeptValue value;
    int64_t rows;
} Single;

static States row_counts(States singles)
{
    return states_at_offset(singles, offsetof(Single, rows));
}

static bool update_single(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                          size_t count)
{
    counts_add(row_counts(states), groups, NULL, count);
    return update_first(run, states, groups, arguments, count);
}

static bool merge_single(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    counts_merge(row_counts(states), groups, row_counts(from), count);
    return merge_first(run, states, groups, from, count);
}

static bool finish_single(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++)
        if (((const Single *)state_at(states, i))->rows > 1)
            return reject(run->cx, SQLSTATE_CARDINALITY, "more than one row where a single value is needed");
    return kept_finish(run, states, count, out);
}

#define EXTREME(direction)                                                                                \
    update_extreme, merge_extreme, finish_extreme, true, .has_bounded_state = true, .bind = bind_extreme, \
                                                         .variant = (direction)
#define WITNESSED(direction)                                                                                          \
    update_witnessed, merge_witnessed, kept_finish, true, .has_bounded_state = true, .state_size = sizeof(Witnessed), \
                                                          .variant = (direction)

static const AggregateFunction functions[] = {
    {"MIN", "any -> first", EXTREME(LEAST), .rollup = "MIN", .doc = "The least value."},
    {"MAX", "any -> first", EXTREME(GREATEST), .rollup = "MAX", .doc = "The greatest value."},
    {"EVERY", "boolean -> boolean", EXTREME(LEAST), .store = {{"MIN"}}, .doc = "Whether all values are TRUE.",
     .aliases = "BOOL_AND BOOLAND_AGG LOGICAL_AND"},
    {"SOME", "boolean -> boolean", EXTREME(GREATEST), .store = {{"MAX"}}, .doc = "Whether any value is TRUE.",
     .aliases = "BOOL_OR BOOLOR_AGG LOGICAL_OR"},
    {"ARG_MIN", "any, any -> first", WITNESSED(LEAST),
     .doc = "The first argument, from a row where the second is least.", .aliases = "MIN_BY"},
    {"ARG_MAX", "any, any -> first", WITNESSED(GREATEST),
     .doc = "The first argument, from a row where the second is greatest.", .aliases = "MAX_BY"},
    {"ANY_VALUE", "any -> first", update_first, merge_first, kept_finish, .state_size = sizeof(KeptValue),
     .ignores_duplicates = true, .rollup = "ANY_VALUE", .doc = "One of the values."},
    {"SINGLE_VALUE", "any -> first", update_single, merge_single, finish_single, .state_size = sizeof(Single),
     .doc = "The value of the only row. A second row is error 21000."},
};

const Family extreme_family = {"Aggregates", AGGREGATES(functions)};
