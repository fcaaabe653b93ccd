/* Functions and aggregates on the bits of integers, in two's complement. */
#include "function/aggregate/accumulate.h"

typedef enum BitOperation {
    BITS_AND,
    BITS_OR,
    BITS_XOR,
    BITS_NOT,
    BITS_COUNT,
    BITS_LEFT,
    BITS_RIGHT
} BitOperation;

static ALWAYS_INLINE int64_t combine(BitOperation operation, int64_t a, int64_t b)
{
    return operation == BITS_AND ? a & b : operation == BITS_OR ? a | b : a ^ b;
}

static ALWAYS_INLINE bool combine_rows(const int64_t *restrict a, const int64_t *restrict b, int64_t *restrict out,
                                       size_t count, BitOperation operation, size_t a_step, size_t b_step)
{
    for (size_t row = 0; row < count; row++)
        out[row] = combine(operation, a[row * a_step], b[row * b_step]);
    return true;
}

#define OPERANDS(call) \
    (call)->arguments[0].integers, (call)->arguments[1].integers, (call)->result.integers, (call)->count

VECTORISED static bool combine_pairs(Call *call)
{
    return WITH_STEPS(call, combine_rows, OPERANDS(call), call->function->variant);
}

static bool bind_pair(Binding *binding)
{
    return type_common(binding->types[0], binding->types[1], &binding->result);
}

VECTORISED static bool of_each(Call *call)
{
    const uint64_t *restrict in = call->arguments[0].values;
    uint64_t *restrict out = call->result.values;
    bool flips = call->function->variant == BITS_NOT;
    for (size_t row = 0, count = call->count; row < count; row++)
        out[row] = flips ? ~in[row] : (uint64_t)__builtin_popcountll(in[row]);
    return true;
}

static ALWAYS_INLINE bool shift_rows(const int64_t *restrict values, const int64_t *restrict distances,
                                     int64_t *restrict out, size_t count, bool to_right, bool is_long,
                                     size_t value_step, size_t distance_step)
{
    for (size_t row = 0; row < count; row++) {
        int64_t value = values[row * value_step], distance = distances[row * distance_step] & (is_long ? 63 : 31);
        value = to_right ? value >> distance : (int64_t)((uint64_t)value << distance);
        out[row] = is_long ? value : (int32_t)value;
    }
    return true;
}

/* As in Java, on 32 bits unless the value is a BIGINT. */
VECTORISED static bool shift(Call *call)
{
    return WITH_STEPS(call, shift_rows, OPERANDS(call), call->function->variant == BITS_RIGHT,
                      call->type.id == TYPE_BIGINT);
}

static bool one_bit(Call *call, size_t row)
{
    int64_t place = integer_at(call, 1, row);
    if (place < 0 || place > 63)
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "the place of a bit must be from 0 to 63");
    return give_integer(call, row, integer_at(call, 0, row) >> place & 1);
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

#define PAIR "bigint, bigint -> bigint", NULL, FUNCTION_CHEAP
#define SHIFT "bigint, bigint -> integer", NULL, FUNCTION_CHEAP

static const Function scalars[] = {
    {"BITAND", PAIR, "The bits that both have; also `a & b`.", combine_pairs, bind_pair, .variant = BITS_AND},
    {"BITOR", PAIR, "The bits that either has; also `a | b`.", combine_pairs, bind_pair, .variant = BITS_OR},
    {"BITXOR", PAIR, "The bits that just one has; also `a ^ b`.", combine_pairs, bind_pair, .variant = BITS_XOR},
    {"BITNOT", "bigint -> first", NULL, FUNCTION_CHEAP, "Every bit flipped; also `~a`.", of_each, .variant = BITS_NOT},
    {"BITCOUNT", "bigint -> integer", NULL, FUNCTION_CHEAP, "How many of the 64 bits are set.", of_each,
     .aliases = "BIT_COUNT", .variant = BITS_COUNT},
    {"BIT_GET", "bigint, integer -> integer", one_bit, FUNCTION_FAILS,
     "The bit at a place, counted from 0 for the lowest.", .aliases = "GETBIT"},
    {"LEFTSHIFT", SHIFT,
     "`a << n`, on 64 bits for a BIGINT and otherwise on 32. The distance is taken modulo that width.", shift,
     bind_shift, .aliases = "SHIFTLEFT", .variant = BITS_LEFT},
    {"RIGHTSHIFT", SHIFT, "`a >> n`, likewise, keeping the sign.", shift, bind_shift, .aliases = "SHIFTRIGHT",
     .variant = BITS_RIGHT},
};

#define OVER_ROWS(name, operation)                                 \
    name, "bigint -> first", update_bits, merge_bits, finish_bits, \
        .has_bounded_state = true, .state_size = sizeof(Bits), .rollup = (name), .variant = (operation)

static const AggregateFunction aggregates[] = {
    {OVER_ROWS("BIT_AND", BITS_AND), .ignores_duplicates = true, .doc = "Aggregate: the bits that all values have.",
     .aliases = "BITAND_AGG"},
    {OVER_ROWS("BIT_OR", BITS_OR), .ignores_duplicates = true, .doc = "Aggregate: the bits that any value has.",
     .aliases = "BITOR_AGG"},
    {OVER_ROWS("BIT_XOR", BITS_XOR), .doc = "Aggregate: the bits that an odd number of values have."},
};

const Family bitwise_family = {"Bits", SCALARS(scalars), AGGREGATES(aggregates)};
