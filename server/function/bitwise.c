/* Functions and aggregates on the bits of integers, in two's complement. */
#include "function/accumulate.h"

typedef enum BitOperation {
    BITS_AND,
    BITS_OR,
    BITS_XOR,
    BITS_NOT,
    BITS_COUNT,
    BITS_LEFT,
    BITS_RIGHT
} BitOperation;

static int64_t combine(BitOperation operation, int64_t a, int64_t b)
{
    return operation == BITS_AND ? a & b : operation == BITS_OR ? a | b : a ^ b;
}

static bool combine_pair(Call *call, size_t row)
{
    return give_integer(call, row,
                        combine(call->function->variant, integer_at(call, 0, row), integer_at(call, 1, row)));
}

static bool bind_pair(Binding *binding)
{
    return type_common(binding->types[0], binding->types[1], &binding->result);
}

static bool of_one(Call *call, size_t row)
{
    int64_t value = integer_at(call, 0, row);
    return give_integer(call, row,
                        call->function->variant == BITS_NOT ? ~value : __builtin_popcountll((uint64_t)value));
}

/* As in Java, on 32 bits unless the value is a BIGINT. */
static bool shift(Call *call, size_t row)
{
    bool is_long = call->type.id == TYPE_BIGINT;
    int64_t value = integer_at(call, 0, row), distance = integer_at(call, 1, row) & (is_long ? 63 : 31);
    value = call->function->variant == BITS_RIGHT ? value >> distance : (int64_t)((uint64_t)value << distance);
    return give_integer(call, row, is_long ? value : (int32_t)value);
}

static bool bind_shift(Binding *binding)
{
    return type_common(binding->types[0], type_of(TYPE_INTEGER), &binding->result);
}

typedef struct Bits {
    int64_t value;
    bool seen;
} Bits;

static inline void add_bits(BitOperation operation, Bits *state, int64_t value)
{
    *state = (Bits){state->seen ? combine(operation, state->value, value) : value, true};
}

static bool update_bits(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                        size_t count)
{
    BitOperation operation = run->aggregate->function->variant;
    groups = groups_or_first(groups);
    FOR_EACH_GROUPED(Bits, states, groups, arguments->nulls, count,
                     add_bits(operation, state, arguments->integers[row]));
    return true;
}

static bool merge_bits(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Bits *more = state_at(from, i);
        if (more->seen)
            add_bits(run->aggregate->function->variant, state_at(states, group_of(groups, i)), more->value);
    }
    return true;
}

static bool finish_bits(const AggregateRun *run, States states, size_t count, Vector *out)
{
    (void)run;
    for (size_t i = 0; i < count; i++) {
        const Bits *state = state_at(states, i);
        vector_set(out, i, (Value){.integer = state->value, .is_null = !state->seen});
    }
    return true;
}

#define PAIR "bigint, bigint -> bigint", combine_pair, 0

static const Function scalars[] = {
    {"BITAND", PAIR, "The bits that both have; also `a & b`.", .bind = bind_pair, .variant = BITS_AND},
    {"BITOR", PAIR, "The bits that either has; also `a | b`.", .bind = bind_pair, .variant = BITS_OR},
    {"BITXOR", PAIR, "The bits that just one has; also `a ^ b`.", .bind = bind_pair, .variant = BITS_XOR},
    {"BITNOT", "bigint -> first", of_one, 0, "Every bit flipped; also `~a`.", .variant = BITS_NOT},
    {"BITCOUNT", "bigint -> integer", of_one, 0, "How many of the 64 bits are set.", .aliases = "BIT_COUNT",
     .variant = BITS_COUNT},
    {"LEFTSHIFT", "bigint, bigint -> integer", shift, 0,
     "`a << n`, on 64 bits for a BIGINT and otherwise on 32. The distance is taken modulo that width.",
     .bind = bind_shift, .aliases = "SHIFTLEFT", .variant = BITS_LEFT},
    {"RIGHTSHIFT", "bigint, bigint -> integer", shift, 0, "`a >> n`, likewise, keeping the sign.", .bind = bind_shift,
     .aliases = "SHIFTRIGHT", .variant = BITS_RIGHT},
};

#define OVER_ROWS(name, operation)                                                                               \
    name, "bigint -> first", update_bits, merge_bits, finish_bits, .state_size = sizeof(Bits), .rollup = (name), \
                                                                   .variant = (operation)

static const AggregateFunction aggregates[] = {
    {OVER_ROWS("BIT_AND", BITS_AND), .ignores_duplicates = true, .doc = "Aggregate: the bits that all values have."},
    {OVER_ROWS("BIT_OR", BITS_OR), .ignores_duplicates = true, .doc = "Aggregate: the bits that any value has."},
    {OVER_ROWS("BIT_XOR", BITS_XOR), .doc = "Aggregate: the bits that an odd number of values have."},
};

const Family bitwise_family = {"Bits", SCALARS(scalars), AGGREGATES(aggregates)};
