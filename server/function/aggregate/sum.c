/* SUM and AVG.
 *
 * An exact sum adds in the width of its argument and counts the times that wraps, so it never loses a digit and is
 * checked once, at the end. AVG has a count after its sum. */
#include "function/aggregate/real_sum.h"
#include "function/aggregate/total.h"

enum {
    MEAN_EXTRA_SCALE = 4,
    STRIPES = 8
};

typedef enum Variant {
    PLAIN,
    ZERO_IF_EMPTY,
    WIDE,     /* a DECIMAL of 38 digits whatever the argument */
    LOW_PART, /* the last SPLIT_DIGITS digits of the sum */
    HIGH_PART /* the others */
} Variant;

typedef struct Tally {
    uint64_t seen : 8;
    int64_t wraps : 56;
} Tally;

typedef struct NarrowSum {
    int64_t low;
    Tally tally;
} NarrowSum;

typedef struct WideSum {
    Int128 low;
    Tally tally;
} WideSum;

#define DEFINE_ADD(name, State, T)                                     \
    static inline void name(State *state, T value)                     \
    {                                                                  \
        T sum;                                                         \
        if (UNLIKELY(__builtin_add_overflow(state->low, value, &sum))) \
            state->tally.wraps += value < 0 ? -1 : 1;                  \
        state->low = sum;                                              \
        state->tally.seen = true;                                      \
    }
DEFINE_ADD(add_narrow, NarrowSum, int64_t)
DEFINE_ADD(add_wide, WideSum, Int128)

static bool refuse_sum(const AggregateRun *run)
{
    return reject(run->cx, SQLSTATE_OUT_OF_RANGE, "the sum is out of range for %s", TYPE_TEXT(run->aggregate->type));
}

/* With 2^63 added to each value, the sum of their upper halves and their sum modulo 2^64 settle the total. */
VECTORISED static Int128 total_of_narrow(const uint64_t *values, const uint8_t *nulls, size_t count)
{
    const uint64_t bias = UINT64_C(1) << 63;
    uint64_t wrapped = 0, uppers = 0;
    if (nulls) {
        for (size_t row = 0; row < count; row++) {
            uint64_t value = (values[row] & ((uint64_t)nulls[row] - 1)) ^ bias;
            wrapped += value;
            uppers += value >> 32;
        }
    } else {
        for (size_t row = 0; row < count; row++) {
            wrapped += values[row] ^ bias;
            uppers += (values[row] ^ bias) >> 32;
        }
    }
    return ((Int128)uppers << 32) + (wrapped - (uppers << 32)) - (Int128)count * bias;
}

/* Whether a batch of the values, of one or two words each, can be summed in 64 bits. */
VECTORISED static bool are_small(const uint64_t *words, size_t width, size_t count)
{
    const uint64_t limit = (UINT64_C(1) << 63) / VECTOR_CAPACITY;
    uint64_t spread = 0, high = 0;
    if (width == 1)
        for (size_t row = 0; row < count; row++)
            spread |= words[row] + limit;
    for (size_t row = 0; width == 2 && row < count; row++) {
        spread |= words[2 * row] + limit;
        high |= words[2 * row + 1] + (words[2 * row] >> 63);
    }
    return spread < 2 * limit && !high;
}

/* Neighbouring rows add to separate subtotals, so that none waits for another. */
static ALWAYS_INLINE bool update_few(States states, const uint32_t *groups, const Vector *input, size_t count,
                                     size_t width)
{
    uint32_t present = input->nulls ? 0 : few_groups(groups, count);
    if (!present || !are_small(input->values, width, count))
        return false;
    const int64_t *words = input->integers;
    int64_t subtotals[STRIPES][FEW_GROUPS] = {0};
    size_t row = 0;
    for (; row + STRIPES <= count; row += STRIPES)
        for (size_t stripe = 0; stripe < STRIPES; stripe++)
            subtotals[stripe][groups[row + stripe]] += words[(row + stripe) * width];
    for (; row < count; row++)
        subtotals[0][groups[row]] += words[row * width];
    for (; present; present &= present - 1) {
        int group = __builtin_ctz(present);
        int64_t total = 0;
        for (size_t stripe = 0; stripe < STRIPES; stripe++)
            total += subtotals[stripe][group];
        if (width == 1)
            add_narrow(state_at(states, (size_t)group), total);
        else
            add_wide(state_at(states, (size_t)group), total);
    }
    return true;
}

static void update_narrow(States states, const uint32_t *groups, const Vector *input, size_t count)
{
    const int64_t *values = input->integers;
    const uint8_t *nulls = input->nulls;
    if (groups) {
        if (!update_few(states, groups, input, count, 1))
            FOR_EACH_GROUPED(NarrowSum, states, groups, nulls, count, add_narrow(state, values[row]));
    } else if (count_present(nulls, count) > 0) {
        NarrowSum *state = state_at(states, 0);
        Int128 total = total_of_narrow(input->values, nulls, count);
        add_narrow(state, (int64_t)total);
        state->tally.wraps += (int64_t)((total - (int64_t)total) >> 64);
    }
}

static void update_wide(States states, const uint32_t *groups, const Vector *input, size_t count)
{
    const Int128 *values = input->wides;
    const uint8_t *nulls = input->nulls;
    if (groups) {
        if (!update_few(states, groups, input, count, 2))
            FOR_EACH_GROUPED(WideSum, states, groups, nulls, count, add_wide(state, values[row]));
        return;
    }
    WideSum total = *(WideSum *)states.base;
    for (size_t row = 0; row < count; row++)
        if (!nulls || !nulls[row])
            add_wide(&total, values[row]);
    *(WideSum *)states.base = total;
}

static Physical input_form(const AggregateRun *run)
{
    return physical_of(run->aggregate->argument_types[0]);
}

static bool update_sum(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                       size_t count)
{
    if (input_form(run) == PHYSICAL_DOUBLE)
        real_sums_update(states, groups, arguments, count);
    else
        (input_form(run) == PHYSICAL_INT64 ? update_narrow : update_wide)(states, groups, arguments, count);
    return true;
}

#define MERGE_EXACT(State, add)                               \
    for (size_t i = 0; i < count; i++) {                      \
        const State *more = state_at(from, i);                \
        State *state = state_at(states, group_of(groups, i)); \
        if (more->tally.seen) {                               \
            add(state, more->low);                            \
            state->tally.wraps += more->tally.wraps;          \
        }                                                     \
    }

static bool merge_sum(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    if (input_form(run) == PHYSICAL_INT64) {
        MERGE_EXACT(NarrowSum, add_narrow)
    } else if (input_form(run) == PHYSICAL_INT128) {
        MERGE_EXACT(WideSum, add_wide)
    } else {
        for (size_t i = 0; i < count; i++)
            real_sum_merge(state_at(states, group_of(groups, i)), state_at(from, i));
    }
    return true;
}

/* False for a sum of no rows. */
static inline bool read_exact_sum(Physical form, const void *state, Huge *total)
{
    if (form == PHYSICAL_INT64) {
        const NarrowSum *sum = state;
        *total = huge_of((Int128)sum->tally.wraps * ((Int128)1 << 64) + sum->low);
        return sum->tally.seen;
    }
    const WideSum *sum = state;
    *total = huge_add(huge_of(sum->low), (Huge){0, (UInt128)(Int128)sum->tally.wraps});
    return sum->tally.seen;
}

static bool part_of_sum(Huge total, Variant variant, Int128 *part)
{
    Int128 unit = power_of_ten(SPLIT_DIGITS);
    if (!huge_divide(total, unit, ROUND_TOWARD_ZERO, part))
        return false;
    return variant == HIGH_PART || huge_narrow(huge_add(total, huge_multiply(huge_of(*part), -unit)), part);
}

static bool finish_sum(const AggregateRun *run, States states, size_t count, Vector *out)
{
    Variant variant = run->aggregate->function->variant;
    Physical form = input_form(run);
    for (size_t i = 0; form == PHYSICAL_DOUBLE && i < count; i++) {
        const RealSum *state = state_at(states, i);
        if (!real_sum_divide(state, 1, &out->reals[i]))
            return refuse_sum(run);
        out->nulls[i] = !state->seen && variant != ZERO_IF_EMPTY;
    }
    for (size_t i = 0; form != PHYSICAL_DOUBLE && i < count; i++) {
        const NarrowSum *narrow = state_at(states, i);
        if (form == PHYSICAL_INT64 && variant < LOW_PART && narrow->tally.seen && narrow->tally.wraps == 0) {
            exact_store(out, i, narrow->low);
            continue;
        }
        Huge total;
        Int128 value;
        out->nulls[i] = !read_exact_sum(form, state_at(states, i), &total) && variant != ZERO_IF_EMPTY;
        bool fits = variant >= LOW_PART ? part_of_sum(total, variant, &value) : huge_narrow(total, &value);
        if (!fits || !exact_fits(run->aggregate->type, value))
            return refuse_sum(run);
        exact_store(out, i, value);
    }
    return true;
}

static size_t count_offset(const AggregateRun *run)
{
    return run->aggregate->state_size - sizeof(int64_t);
}

static bool update_mean(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                        size_t count)
{
    counts_add(states_at_offset(states, count_offset(run)), groups, arguments->nulls, count);
    return update_sum(run, states, groups, arguments, count);
}

static bool merge_mean(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    counts_merge(states_at_offset(states, count_offset(run)), groups, states_at_offset(from, count_offset(run)), count);
    return merge_sum(run, states, groups, from, count);
}

static bool divide_sum(const AggregateRun *run, const void *state, int64_t rows, Vector *out, size_t place)
{
    if (input_form(run) == PHYSICAL_DOUBLE)
        return real_sum_divide(state, rows, &out->reals[place]);
    Huge total;
    read_exact_sum(input_form(run), state, &total);
    return store_mean(total, run->aggregate->argument_types[0].scale, rows, run->aggregate->type, out, place);
}

static bool finish_mean(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++) {
        const char *state = state_at(states, i);
        int64_t rows = *(const int64_t *)(state + count_offset(run));
        if (rows == 0)
            vector_set(out, i, NULL_VALUE);
        else if (!divide_sum(run, state, rows, out, i))
            return refuse_sum(run);
    }
    return true;
}

static size_t sum_state_size(Type input)
{
    return type_is_floating(input)                ? sizeof(RealSum)
           : physical_of(input) == PHYSICAL_INT64 ? sizeof(NarrowSum)
                                                  : sizeof(WideSum);
}

/* Whether a part of the sum could overflow the sum's own type while the whole does not. */
static bool needs_wider_sum(Type input)
{
    return input.id == TYPE_BIGINT || type_is_interval(input) || input.precision > SPLIT_DIGITS;
}

/* Names the partials, and returns how many there are. */
static size_t choose_partial_sums(Type input, AggregateStore *store)
{
    bool is_split = input.precision > SPLIT_DIGITS;
    store->partials[0] = is_split ? "$SUM_LOW" : needs_wider_sum(input) ? "$SUM_WIDE" : "SUM";
    store->partials[1] = is_split ? "$SUM_HIGH" : NULL;
    return 1 + is_split;
}

static bool bind_sum(Binding *binding, Aggregate *aggregate)
{
    Type input = binding->types[0];
    Variant variant = aggregate->function->variant;
    aggregate->state_size = sum_state_size(input);
    if (input.id == TYPE_DECIMAL || variant >= WIDE)
        binding->result = type_decimal(DECIMAL_MAX_PRECISION, variant == HIGH_PART ? 0 : input.scale);
    if (variant == PLAIN && needs_wider_sum(input)) {
        aggregate->store = (AggregateStore){.finish = "$TOTAL", .shows_type = true};
        choose_partial_sums(input, &aggregate->store);
    }
    return true;
}

static bool bind_mean(Binding *binding, Aggregate *aggregate)
{
    Type input = binding->types[0];
    aggregate->state_size = sum_state_size(input) + sizeof(int64_t);
    aggregate->store = (AggregateStore){.finish = "$MEAN", .shows_type = true};
    aggregate->store.partials[choose_partial_sums(input, &aggregate->store)] = "COUNT";
    if (input.id == TYPE_DECIMAL) {
        unsigned whole_digits = input.precision - input.scale, room = DECIMAL_MAX_PRECISION - whole_digits;
        unsigned scale = MAX(input.scale + (unsigned)MEAN_EXTRA_SCALE, MIN(room, QUOTIENT_SCALE));
        scale = MIN(scale, DECIMAL_MAX_PRECISION);
        binding->result = type_decimal(MIN(whole_digits + scale, DECIMAL_MAX_PRECISION), scale);
    }
    return true;
}

#define SUMMING(kind) update_sum, merge_sum, finish_sum, .has_bounded_state = true, .bind = bind_sum, .variant = (kind)
#define AVERAGING update_mean, merge_mean, finish_mean, .has_bounded_state = true, .bind = bind_mean

static const AggregateFunction aggregates[] = {
    {"SUM", "exact -> bigint", SUMMING(PLAIN), .rollup = "SUM",
     .doc = "The sum: BIGINT for integers and DECIMAL(38, s) for decimals. Only the total can overflow."},
    {"SUM", "double -> double", SUMMING(PLAIN), .rollup = "SUM"},
    {"SUM", "interval -> first", SUMMING(PLAIN)},
    {"AVG", "exact -> double", AVERAGING,
     .doc = "The mean: DOUBLE for integers, and for decimals a DECIMAL with at least four more places."},
    {"AVG", "double -> double", AVERAGING},
    {"AVG", "interval -> first", AVERAGING},
    {"$SUM0", "exact -> bigint", SUMMING(ZERO_IF_EMPTY), .never_null = true, .rollup = "$SUM0"},
    {"$SUM0", "double -> double", SUMMING(ZERO_IF_EMPTY), .never_null = true, .rollup = "$SUM0"},
    {"$SUM_WIDE", "exact -> decimal", SUMMING(WIDE), .rollup = "SUM"},
    {"$SUM_WIDE", "interval -> decimal", SUMMING(WIDE), .rollup = "SUM"},
    {"$SUM_LOW", "exact -> decimal", SUMMING(LOW_PART), .rollup = "SUM"},
    {"$SUM_HIGH", "exact -> decimal", SUMMING(HIGH_PART), .rollup = "SUM"},
};

const Family sum_family = {"Aggregates", AGGREGATES(aggregates)};
