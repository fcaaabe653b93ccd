#include "storage/distinct_sketch.h"

#include <math.h>

enum {
    STEP = 512,
    RANK_BITS = 32 - DISTINCT_SKETCH_BITS
};

/* In 32 bits, which vector units multiply. That tells a billion values apart well enough. */
static ALWAYS_INLINE uint32_t hash_number(uint64_t word)
{
    uint32_t hash = ((uint32_t)word + 1) * 0x9E3779B1U;
    hash = (hash ^ (hash >> 16) ^ (uint32_t)(word >> 32)) * 0x7FEB352DU;
    hash = (hash ^ (hash >> 15)) * 0x846CA68BU;
    return hash ^ (hash >> 16);
}

/* A hash raises its register only if it has none of these bits. */
static uint32_t bits_below(unsigned rank)
{
    return rank > RANK_BITS ? UINT32_MAX : (1U << rank) - 1;
}

SIMD_CLONES void distinct_sketch_add_numbers(DistinctSketch *sketch, const uint64_t *words, size_t stride,
                                             const uint8_t *nulls, size_t count)
{
    uint32_t known[DISTINCT_SKETCH_REGISTERS], hashes[STEP];
    for (size_t i = 0; i < DISTINCT_SKETCH_REGISTERS; i++)
        known[i] = bits_below(sketch->registers[i]);
    for (size_t first = 0; first < count; first += STEP) {
        size_t step = MIN(count - first, (size_t)STEP);
        for (size_t i = 0; i < step; i++)
            hashes[i] = hash_number(stride == 1 ? words[first + i] : words[(first + i) * stride]);
#pragma GCC unroll 4
        for (size_t i = 0; i < step; i++) {
            uint32_t hash = hashes[i], slot = hash >> RANK_BITS;
            if (LIKELY(hash & known[slot]) || (nulls && nulls[first + i]))
                continue;
            sketch->registers[slot] = (uint8_t)(__builtin_ctz(hash | 1U << RANK_BITS) + 1);
            known[slot] = bits_below(sketch->registers[slot]);
        }
    }
}

bool distinct_sketch_is_sound(const DistinctSketch *sketch)
{
    uint8_t highest = 0;
    for (size_t i = 0; i < DISTINCT_SKETCH_REGISTERS; i++)
        highest = MAX(highest, sketch->registers[i]);
    return highest <= 64 - DISTINCT_SKETCH_BITS + 1;
}

void distinct_sketch_merge(DistinctSketch *into, const DistinctSketch *from)
{
    for (size_t i = 0; i < DISTINCT_SKETCH_REGISTERS; i++)
        into->registers[i] = MAX(into->registers[i], from->registers[i]);
}

double distinct_sketch_estimate(const DistinctSketch *sketch)
{
    const double count = DISTINCT_SKETCH_REGISTERS;
    double sum = 0, empty = 0;
    for (size_t i = 0; i < DISTINCT_SKETCH_REGISTERS; i++) {
        sum += 1.0 / (double)(UINT64_C(1) << sketch->registers[i]);
        empty += sketch->registers[i] == 0;
    }
    double estimate = 0.7213 / (1 + 1.079 / count) * count * count / sum;
    /* While many registers are empty, their number says more. */
    return estimate <= 2.5 * count && empty > 0 ? count * log(count / empty) : estimate;
}
