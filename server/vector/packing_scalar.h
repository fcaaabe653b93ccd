/* packing_scalar.h: the packing kernels that are plain C, for each instruction set to compile in its own way. */
#pragma once
#include "vector/packing.h"

extern const PackingKernels packing_baseline, packing_avx2;
const PackingKernels *packing_avx512(void);

enum {
    MAX_MASK_WORDS = 1024 /* positions are 16 bits */
};

/* Whether each value lies within two bytes. */
static inline bool fits_short_lanes(unsigned width)
{
    return width <= 10 || width == 12 || width == 16;
}

static ALWAYS_INLINE void scalar_unpack(Packed packed, int64_t base, int64_t *restrict out)
{
    for (uint32_t i = 0; i < packed.count; i++)
        out[i] = (int64_t)((uint64_t)base + packed_get(packed, i));
}

static ALWAYS_INLINE void scalar_gather(Packed packed, const uint16_t *positions, size_t count, int64_t base,
                                        int64_t *restrict out)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        out[i] = (int64_t)((uint64_t)base + packed_get(packed, positions[i]));
}

static ALWAYS_INLINE void scalar_match_range(Packed packed, uint64_t low, uint64_t high, uint64_t *mask)
{
    for (uint32_t first = 0; first < packed.count; first += 64) {
        uint64_t word = 0;
        for (uint32_t i = MIN(first + 64, packed.count); i-- > first;)
            word = 2 * word + (packed_get(packed, i) - low <= high - low);
        mask[first / 64] = word;
    }
}

static ALWAYS_INLINE bool bit_set_has(BitSet set, uint32_t index)
{
    return mask_get(set.words, MIN(index, set.limit));
}

/* Goes on from `first`, with so many rows kept already. */
static ALWAYS_INLINE size_t scalar_select_set(Packed packed, const uint16_t *positions, size_t first, size_t count,
                                              int32_t offset, BitSet set, uint16_t *rows, size_t kept)
{
    for (size_t i = first; i < count; i++) {
        bool member = bit_set_has(set, (uint32_t)packed_get(packed, positions[i]) + (uint32_t)offset);
        rows[kept] = rows[i];
        kept += member;
    }
    return kept;
}

/* A run of ones from bit a up to bit b is 2^b - 2^a, so a word of rows is its runs' ends less their starts. */
static ALWAYS_INLINE void scalar_spread_runs(const uint64_t *runs, const uint64_t *starts, size_t words, uint64_t *mask,
                                             uint64_t (*deposit)(uint64_t bits, uint64_t places))
{
    uint64_t open = 0;
    size_t run = 0;
    for (size_t i = 0; i < words; i++) {
        uint64_t bits = runs[run / 64] >> (run % 64) | runs[run / 64 + 1] << 1 << (63 - run % 64);
        mask[i] = deposit(bits << 1 | open, starts[i]) - deposit(bits, starts[i]) - open;
        open = mask[i] >> 63;
        run += (size_t)__builtin_popcountll(starts[i]);
    }
}

static ALWAYS_INLINE void scalar_find_runs(const uint64_t *starts, size_t words, const uint16_t *rows, size_t count,
                                           uint16_t *restrict runs)
{
    int before[MAX_MASK_WORDS];
    int last_run = -1;
    for (size_t i = 0; i < words; i++) {
        before[i] = last_run;
        last_run += __builtin_popcountll(starts[i]);
    }
    for (size_t i = 0; i < count; i++)
        runs[i] = (uint16_t)(before[rows[i] / 64] + __builtin_popcountll(starts[rows[i] / 64] << (~rows[i] & 63)));
}

static ALWAYS_INLINE size_t scalar_intersect(uint64_t *restrict mask, const uint64_t *other, size_t words)
{
    size_t count = 0;
    for (size_t i = 0; i < words; i++) {
        mask[i] &= other[i];
        count += (size_t)__builtin_popcountll(mask[i]);
    }
    return count;
}

/* Writes `step` rows at a time whether they exist or not, so that the loop's branch is predictable. */
static ALWAYS_INLINE void scalar_list_bits(const uint64_t *mask, size_t words, int step, uint16_t *rows)
{
    for (size_t i = 0; i < words; i++) {
        uint64_t word = mask[i];
        uint16_t *next = rows;
        rows += __builtin_popcountll(word);
        do {
#pragma GCC unroll 8
            for (int k = 0; k < step; k++) {
                *next++ = (uint16_t)(i * 64 + (size_t)__builtin_ctzll(word | UINT64_C(1) << 63));
                word &= word - 1;
            }
        } while (word);
    }
}
