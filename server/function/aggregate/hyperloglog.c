/* APPROX_COUNT_DISTINCT. A small set is a list of 32-bit marks of hashes, and is counted almost exactly; a larger one
 * is a HyperLogLog, estimated by Ertl's formula. Neither depends on the order of the rows, so an index gives the same
 * answer as the table. The stored form is the sorted list or the registers, told apart by their length. */
#include <math.h>

#include "function/aggregate/accumulate.h"

enum {
    INDEX_BITS = 14,
    REGISTERS = 1 << INDEX_BITS,
    RANK_BITS = 6,
    MARK_BITS = 32 - RANK_BITS, /* of the hash; the rank of its other bits follows */
    MAX_RANK = 64 - INDEX_BITS + 1,
    MAX_MARKS = SHORT_LIST_LIMIT / 2
};

typedef struct Sketch {
    Pile pile;
    bool has_registers;
} Sketch;

static inline uint32_t mark_of(uint64_t hash)
{
    uint32_t rank = (uint32_t)__builtin_clzll(hash << MARK_BITS | UINT64_C(1) << (MARK_BITS - 1)) + 1;
    return (uint32_t)(hash >> (64 - MARK_BITS)) << RANK_BITS | rank;
}

static inline void set_register(uint8_t *registers, uint32_t mark)
{
    uint32_t between = mark >> RANK_BITS << (RANK_BITS + INDEX_BITS), index = mark >> (32 - INDEX_BITS);
    uint32_t rank =
        between ? (uint32_t)__builtin_clz(between) + 1 : MARK_BITS - INDEX_BITS + (mark & ((1U << RANK_BITS) - 1));
    registers[index] = (uint8_t)MAX(registers[index], rank);
}

static bool switch_to_registers(const AggregateRun *run, Sketch *sketch)
{
    uint8_t *registers = allocate_zeroed_in(run->cx, run->arena, REGISTERS, 1);
    if (!registers)
        return false;
    for (size_t i = 0; i < sketch->pile.length / sizeof(uint32_t); i++)
        set_register(registers, ((const uint32_t *)sketch->pile.data)[i]);
    *sketch = (Sketch){{(char *)registers, REGISTERS, REGISTERS}, true};
    return true;
}

static bool compact(const AggregateRun *run, Sketch *sketch)
{
    if (sketch->has_registers)
        return true;
    size_t count = sort_distinct((uint32_t *)sketch->pile.data, sketch->pile.length / sizeof(uint32_t));
    sketch->pile.length = count * sizeof(uint32_t);
    return count <= MAX_MARKS || switch_to_registers(run, sketch);
}

static inline bool add_mark(const AggregateRun *run, Sketch *sketch, uint32_t mark)
{
    if (sketch->has_registers) {
        set_register((uint8_t *)sketch->pile.data, mark);
        return true;
    }
    return pile_append(run, &sketch->pile, &mark, sizeof mark) &&
           (sketch->pile.length < SHORT_LIST_LIMIT * sizeof mark || compact(run, sketch));
}

static bool update_sketch(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                          size_t count)
{
    uint64_t hashes[VECTOR_CAPACITY];
    uint8_t room[VECTOR_CAPACITY];
    const uint8_t *nulls = nulls_of_any(arguments, run->aggregate->argument_count, count, room);
    vector_hash(arguments, run->aggregate->argument_count, count, hashes);
    for (size_t row = 0; row < count; row++)
        if (!(nulls && nulls[row]) && !add_mark(run, state_at(states, group_of(groups, row)), mark_of(hashes[row])))
            return false;
    return true;
}

VECTORISED static void merge_registers(uint8_t *restrict registers, const uint8_t *restrict more)
{
    for (size_t i = 0; i < REGISTERS; i++)
        registers[i] = MAX(registers[i], more[i]);
}

static bool add_sketch(const AggregateRun *run, void *state, String bytes)
{
    Sketch *sketch = state;
    if (bytes.length == REGISTERS) {
        if (!sketch->has_registers && !switch_to_registers(run, sketch))
            return false;
        merge_registers((uint8_t *)sketch->pile.data, (const uint8_t *)bytes.data);
        return true;
    }
    for (size_t at = 0; at + sizeof(uint32_t) <= bytes.length; at += sizeof(uint32_t)) {
        uint32_t mark;
        memcpy(&mark, bytes.data + at, sizeof mark);
        if (!add_mark(run, sketch, mark))
            return false;
    }
    return true;
}

DEFINE_STORED_UPDATE(update_stored, add_sketch)

static bool merge_sketch(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!add_sketch(run, state_at(states, group_of(groups, i)), pile_bytes(state_at(from, i))))
            return false;
    return true;
}

/* The correction for the share of registers that are empty. */
static double sigma(double share)
{
    double sum = share, before;
    double weight = 1;
    do {
        before = sum;
        share *= share;
        sum += share * weight;
        weight *= 2;
    } while (sum != before);
    return sum;
}

static int64_t estimate(String bytes)
{
    if (bytes.length != REGISTERS)
        return (int64_t)(bytes.length / sizeof(uint32_t));
    uint32_t counts[MAX_RANK + 1] = {0};
    for (size_t i = 0; i < REGISTERS; i++)
        counts[MIN((uint8_t)bytes.data[i], MAX_RANK)]++;
    double sum = 0;
    for (size_t rank = MAX_RANK; rank >= 1; rank--)
        sum = (sum + counts[rank]) / 2;
    sum += REGISTERS * sigma((double)counts[0] / REGISTERS);
    return (int64_t)fmin(round((double)REGISTERS * REGISTERS / (2 * M_LN2) / sum), 0x1p62);
}

static bool finish_sketch(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++)
        if (!compact(run, state_at(states, i)))
            return false;
    if (out->physical == PHYSICAL_STRING)
        return pile_finish(run, states, count, out);
    for (size_t i = 0; i < count; i++)
        out->integers[i] = estimate(pile_bytes(state_at(states, i)));
    return true;
}

static bool stored_estimate(Call *call, size_t row)
{
    return give_integer(call, row, is_null_at(call, 0, row) ? 0 : estimate(text_at(call, 0, row)));
}

#define SKETCHING merge_sketch, finish_sketch, true, .state_size = sizeof(Sketch)

static const AggregateFunction aggregates[] = {
    {"APPROX_COUNT_DISTINCT", "any... -> bigint", update_sketch, SKETCHING, .never_null = true,
     .store = {{"$SKETCH"}, "$SKETCH_COUNT"},
     .doc = "COUNT(DISTINCT ...) with a standard error of 0.8%, in 16 KB a group."},
    {"$SKETCH", "any... -> binary", update_sketch, SKETCHING, .rollup = "$SKETCH_UNION"},
    {"$SKETCH_UNION", "binary -> binary", update_stored, SKETCHING, .rollup = "$SKETCH_UNION"},
};

static const Function scalars[] = {
    {"$SKETCH_COUNT", "binary -> bigint", stored_estimate, FUNCTION_SEES_NULLS},
};

const Family hyperloglog_family = {"Aggregates", SCALARS(scalars), AGGREGATES(aggregates)};
