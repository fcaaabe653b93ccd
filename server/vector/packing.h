/* packing.h: unsigned integers of one width, packed end to end from the low bit of the first byte, and kernels that
 * test them without unpacking them to memory. A mask has a bit for each value, in 64-bit words. */
#pragma once
#include <string.h>

#include "base/compiler.h"

enum {
    /* Kernels work on whole groups of values: they read this far past the packed bytes, */
    PACKED_READ_SLACK = 320,
    /* and they write this many items past their output. Bits past the end of a mask are arbitrary. */
    PACKED_WRITE_SLACK = 16,
    PACKED_MAX_LANE_WIDTH = 32 /* wider values get no SIMD */
};

typedef struct Packed {
    const uint8_t *bytes;
    uint32_t count;
    uint32_t width; /* from packed_width */
} Packed;

/* Bits 0 to limit - 1 are the members. Bit `limit` exists and is clear. */
typedef struct BitSet {
    const uint64_t *words;
    uint32_t limit;
} BitSet;

/* The width for values up to `largest`. It skips those that would straddle a 32-bit or 64-bit load. */
static inline unsigned packed_width(uint64_t largest)
{
    unsigned width = largest ? 64 - (unsigned)__builtin_clzll(largest) : 0;
    if (width == 27)
        return 28;
    if (width > 28 && width < 32)
        return 32;
    return width > 56 ? 64 : width;
}

static inline size_t mask_words(size_t bits)
{
    return (bits + 63) / 64;
}

static inline bool mask_get(const uint64_t *mask, size_t bit)
{
    return mask[bit / 64] >> (bit % 64) & 1;
}

static inline void mask_set(uint64_t *mask, size_t bit)
{
    mask[bit / 64] |= UINT64_C(1) << (bit % 64);
}

/* For 0 to 64 bits. */
static inline uint64_t low_bits(size_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* In bytes: a whole number of words. */
static inline size_t packed_size(size_t count, unsigned width)
{
    return mask_words(count * width) * sizeof(uint64_t);
}

static ALWAYS_INLINE uint64_t packed_get(Packed packed, uint32_t index)
{
    uint32_t bit = index * packed.width;
    uint64_t word;
    memcpy(&word, packed.bytes + bit / 8, sizeof word);
    return word >> (bit % 8) & low_bits(packed.width);
}

/* Writes packed_size bytes. */
void pack_values(const uint64_t *values, size_t count, unsigned width, uint64_t *out);

typedef struct PackingKernels {
    /* out[i] = base + value i */
    void (*unpack)(Packed packed, int64_t base, int64_t *out);
    void (*unpack_narrow)(Packed packed, uint32_t base, uint32_t *out);
    /* out[i] = base + the value at positions[i] */
    void (*gather)(Packed packed, const uint16_t *positions, size_t count, int64_t base, int64_t *out);
    /* Marks the values from low to high, which both fit the width. The width is not 0. */
    void (*match_range)(Packed packed, uint64_t low, uint64_t high, uint64_t *mask);
    /* Marks the values for which value + offset is in the set. The width is from 1 to 28. */
    void (*match_set)(Packed packed, int32_t offset, BitSet set, uint64_t *mask);
    /* Keeps rows[i] if the value at positions[i], plus offset, is in the set. The two lists may be one. */
    size_t (*select_set)(Packed packed, const uint16_t *positions, size_t count, int32_t offset, BitSet set,
                         uint16_t *rows);
    /* Spreads a bit for each run, which may be read a word past its end, over the rows. `starts` marks first rows. */
    void (*spread_runs)(const uint64_t *runs, const uint64_t *starts, size_t words, uint64_t *mask);
    /* Gives each row its run's value. The runs may be read PACKED_WRITE_SLACK past their end. */
    void (*repeat_runs)(const int64_t *runs, const uint64_t *starts, size_t rows, int64_t *out);
    void (*repeat_narrow_runs)(const uint32_t *runs, const uint64_t *starts, size_t rows, uint32_t *out);
    /* The run that each of the rows is in. */
    void (*find_runs)(const uint64_t *starts, size_t words, const uint16_t *rows, size_t count, uint16_t *runs);
    /* mask &= other. Returns the bits left. */
    size_t (*intersect)(uint64_t *mask, const uint64_t *other, size_t words);
    /* Lists the `count` bits that are set. */
    void (*list_bits)(const uint64_t *mask, size_t words, size_t count, uint16_t *rows);
    /* out[i] = table[bytes[i]], for a table of 256. It may read and write 31 bytes more. */
    void (*translate)(const uint8_t *table, const uint8_t *bytes, size_t count, uint8_t *out);
} PackingKernels;

typedef enum SimdLevel {
    SIMD_BASELINE,
    SIMD_AVX2,
    SIMD_AVX512,
    SIMD_LEVEL_COUNT
} SimdLevel;

/* The best that the processor runs, up to ASHLAR_SIMD if that is `baseline` or `avx2`. */
extern const PackingKernels *packing;

/* For tests, while no other thread runs. False if the processor lacks the level. */
bool packing_use(SimdLevel level);
