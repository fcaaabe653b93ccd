/* distinct_sketch.h: a small HyperLogLog, for the planner's estimates. Its standard error is about 6%.
 * A zeroed sketch is empty. */
#pragma once
#include "base/compiler.h"

enum {
    DISTINCT_SKETCH_BITS = 8,
    DISTINCT_SKETCH_REGISTERS = 1 << DISTINCT_SKETCH_BITS
};

typedef struct DistinctSketch {
    uint8_t registers[DISTINCT_SKETCH_REGISTERS];
} DistinctSketch;

static inline void distinct_sketch_add(DistinctSketch *sketch, uint64_t hash)
{
    uint8_t *slot = &sketch->registers[hash >> (64 - DISTINCT_SKETCH_BITS)];
    uint8_t rank = (uint8_t)(__builtin_ctzll(hash | UINT64_C(1) << (64 - DISTINCT_SKETCH_BITS)) + 1);
    if (UNLIKELY(rank > *slot))
        *slot = rank;
}

/* Tells numbers apart by their first word, of `stride`, with a hash of its own. `nulls` may be NULL. */
void distinct_sketch_add_numbers(DistinctSketch *sketch, const uint64_t *words, size_t stride, const uint8_t *nulls,
                                 size_t count);

/* For one that was stored. */
bool distinct_sketch_is_sound(const DistinctSketch *sketch);
void distinct_sketch_merge(DistinctSketch *into, const DistinctSketch *from);
double distinct_sketch_estimate(const DistinctSketch *sketch);
