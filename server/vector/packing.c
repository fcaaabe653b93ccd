#include "vector/packing.h"

#include <stdlib.h>

#include "vector/packing_scalar.h"

void pack_values(const uint64_t *values, size_t count, unsigned width, uint64_t *out)
{
    uint64_t word = 0;
    unsigned used = 0;
    for (size_t i = 0; i < count && width > 0; i++) {
        word |= values[i] << used;
        used += width;
        if (used >= 64) {
            *out++ = word;
            used -= 64;
            word = values[i] >> 1 >> (width - used - 1);
        }
    }
    if (used > 0)
        *out = word;
}

static void unpack_narrow(Packed packed, uint32_t base, uint32_t *out)
{
    for (uint32_t i = 0; i < packed.count; i++)
        out[i] = base + (uint32_t)packed_get(packed, i);
}

static void match_set(Packed packed, int32_t offset, BitSet set, uint64_t *mask)
{
    for (uint32_t first = 0; first < packed.count; first += 64) {
        uint64_t word = 0;
        for (uint32_t i = MIN(first + 64, packed.count); i-- > first;)
            word = 2 * word + bit_set_has(set, (uint32_t)packed_get(packed, i) + (uint32_t)offset);
        mask[first / 64] = word;
    }
}

static size_t select_set(Packed packed, const uint16_t *positions, size_t count, int32_t offset, BitSet set,
                         uint16_t *rows)
{
    return scalar_select_set(packed, positions, 0, count, offset, set, rows, 0);
}

static inline uint64_t deposit_bits(uint64_t bits, uint64_t places)
{
    uint64_t result = 0;
    for (; places; places &= places - 1, bits >>= 1)
        result |= places & -places & -(bits & 1);
    return result;
}

static void spread_runs(const uint64_t *runs, const uint64_t *starts, size_t words, uint64_t *mask)
{
    scalar_spread_runs(runs, starts, words, mask, deposit_bits);
}

static void repeat_runs(const int64_t *runs, const uint64_t *starts, size_t rows, int64_t *out)
{
    for (size_t row = 0, started = 0; row < rows; row++)
        out[row] = runs[(started += mask_get(starts, row)) - 1];
}

static void repeat_narrow_runs(const uint32_t *runs, const uint64_t *starts, size_t rows, uint32_t *out)
{
    for (size_t row = 0, started = 0; row < rows; row++)
        out[row] = runs[(started += mask_get(starts, row)) - 1];
}

static void list_bits(const uint64_t *mask, size_t words, size_t count, uint16_t *rows)
{
    if (count > 0)
        scalar_list_bits(mask, words, 4, rows);
}

static void translate(const uint8_t *table, const uint8_t *bytes, size_t count, uint8_t *restrict out)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        out[i] = table[bytes[i]];
}

const PackingKernels packing_baseline = {
    .unpack = scalar_unpack,
    .unpack_narrow = unpack_narrow,
    .gather = scalar_gather,
    .match_range = scalar_match_range,
    .match_set = match_set,
    .select_set = select_set,
    .spread_runs = spread_runs,
    .repeat_runs = repeat_runs,
    .repeat_narrow_runs = repeat_narrow_runs,
    .find_runs = scalar_find_runs,
    .intersect = scalar_intersect,
    .list_bits = list_bits,
    .translate = translate,
};

const PackingKernels *packing = &packing_baseline;

bool packing_use(SimdLevel level)
{
    if (level == SIMD_BASELINE) {
        packing = &packing_baseline;
        return true;
    }
#ifdef __x86_64__
    __builtin_cpu_init();
    if (level == SIMD_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        packing = &packing_avx2;
        return true;
    }
    if (level == SIMD_AVX512 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
        __builtin_cpu_supports("avx512vbmi2")) {
        packing = packing_avx512();
        return true;
    }
#endif
    return false;
}

__attribute__((constructor)) static void choose_kernels(void)
{
    static const char *const names[SIMD_LEVEL_COUNT] = {"baseline", "avx2", "avx512"};
    const char *highest = getenv("ASHLAR_SIMD");
    for (SimdLevel level = SIMD_BASELINE; level < SIMD_LEVEL_COUNT && packing_use(level); level++) {
        if (highest && strcmp(highest, names[level]) == 0)
            break;
    }
}
