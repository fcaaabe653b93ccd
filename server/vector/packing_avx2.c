/* Eight values take `width` bytes, so one byte shuffle brings each into a lane of its own, whatever the width. */
#include "vector/packing_scalar.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

typedef struct Lanes {
    __m256i shuffle, shifts, value_mask;
    size_t upper_half; /* the byte at which the last four values start */
} Lanes;

AVX2 static ALWAYS_INLINE Lanes lanes_for(unsigned width)
{
    int skipped = (int)(width / 2 * 8);
    __m256i bits = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32((int)width));
    bits = _mm256_sub_epi32(bits, _mm256_setr_epi32(0, 0, 0, 0, skipped, skipped, skipped, skipped));
    __m256i first_bytes = _mm256_mullo_epi32(_mm256_srli_epi32(bits, 3), _mm256_set1_epi32(0x01010101));
    return (Lanes){_mm256_add_epi32(first_bytes, _mm256_set1_epi32(0x03020100)),
                   _mm256_and_si256(bits, _mm256_set1_epi32(7)), _mm256_set1_epi32((int)low_bits(width)), width / 2};
}

AVX2 static ALWAYS_INLINE __m256i load_halves(const uint8_t *lower, const uint8_t *upper, __m256i shuffle)
{
    return _mm256_shuffle_epi8(_mm256_loadu2_m128i((const __m128i *)upper, (const __m128i *)lower), shuffle);
}

AVX2 static ALWAYS_INLINE __m256i load_eight(const Lanes *lanes, const uint8_t *bytes)
{
    __m256i shifted = _mm256_srlv_epi32(load_halves(bytes, bytes + lanes->upper_half, lanes->shuffle), lanes->shifts);
    return _mm256_and_si256(shifted, lanes->value_mask);
}

AVX2 static ALWAYS_INLINE uint8_t sign_bits(__m256i lanes)
{
    return (uint8_t)_mm256_movemask_ps(_mm256_castsi256_ps(lanes));
}

AVX2 static void unpack(Packed packed, int64_t base, int64_t *out)
{
    if (packed.width > PACKED_MAX_LANE_WIDTH) {
        scalar_unpack(packed, base, out);
        return;
    }
    Lanes lanes = lanes_for(packed.width);
    __m256i bases = _mm256_set1_epi64x(base);
    const uint8_t *bytes = packed.bytes;
    for (size_t i = 0; i < packed.count; i += 8, bytes += packed.width) {
        __m256i values = load_eight(&lanes, bytes);
        __m256i lower = _mm256_cvtepu32_epi64(_mm256_castsi256_si128(values));
        __m256i upper = _mm256_cvtepu32_epi64(_mm256_extracti128_si256(values, 1));
        _mm256_storeu_si256((__m256i *)(out + i), _mm256_add_epi64(lower, bases));
        _mm256_storeu_si256((__m256i *)(out + i + 4), _mm256_add_epi64(upper, bases));
    }
}

AVX2 static void unpack_narrow(Packed packed, uint32_t base, uint32_t *out)
{
    Lanes lanes = lanes_for(packed.width);
    __m256i bases = _mm256_set1_epi32((int)base);
    const uint8_t *bytes = packed.bytes;
    for (size_t i = 0; i < packed.count; i += 8, bytes += packed.width)
        _mm256_storeu_si256((__m256i *)(out + i), _mm256_add_epi32(load_eight(&lanes, bytes), bases));
}

AVX2 static void gather(Packed packed, const uint16_t *positions, size_t count, int64_t base, int64_t *out)
{
    scalar_gather(packed, positions, count, base, out);
}

/* Both range kernels move each value to the top of its lane, where the bits below it cannot change a comparison.
 * Adding the sign bit turns the unsigned value - low <= high - low into one signed comparison. */
AVX2 static void match_range_in_shorts(Packed packed, uint64_t low, uint64_t high, uint8_t *mask)
{
    size_t width = packed.width, spare = 16 - width;
    __m128i bits = _mm_mullo_epi16(_mm_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7), _mm_set1_epi16((short)width));
    __m128i bytes_of = _mm_mullo_epi16(_mm_srli_epi16(bits, 3), _mm_set1_epi16(0x0101));
    __m256i shuffle = _mm256_broadcastsi128_si256(_mm_add_epi16(bytes_of, _mm_set1_epi16(0x0100)));
    __m256i shifts = _mm256_cvtepu16_epi32(_mm_and_si128(bits, _mm_set1_epi16(7)));
    __m256i powers = _mm256_srlv_epi32(_mm256_set1_epi32(1 << spare), shifts);
    __m256i factors = _mm256_permute4x64_epi64(_mm256_packus_epi32(powers, powers), 0x88);
    __m256i start = _mm256_set1_epi16((short)(low << spare ^ 0x8000));
    __m256i span = _mm256_set1_epi16((short)(((high - low) << spare | low_bits(spare)) ^ 0x8000));
    const uint8_t *bytes = packed.bytes;
    for (size_t i = 0; i < packed.count; i += 32, bytes += 4 * width, mask += 4) {
        __m256i even = _mm256_mullo_epi16(load_halves(bytes, bytes + 2 * width, shuffle), factors);
        __m256i odd = _mm256_mullo_epi16(load_halves(bytes + width, bytes + 3 * width, shuffle), factors);
        __m256i outside = _mm256_packs_epi16(_mm256_cmpgt_epi16(_mm256_sub_epi16(even, start), span),
                                             _mm256_cmpgt_epi16(_mm256_sub_epi16(odd, start), span));
        uint32_t inside = ~(uint32_t)_mm256_movemask_epi8(outside);
        memcpy(mask, &inside, sizeof inside);
    }
}

AVX2 static void match_range_in_ints(Packed packed, uint64_t low, uint64_t high, uint8_t *mask)
{
    size_t width = packed.width, spare = 32 - width;
    Lanes lanes = lanes_for(packed.width);
    __m256i shifts = _mm256_sub_epi32(_mm256_set1_epi32((int)spare), lanes.shifts);
    __m256i start = _mm256_set1_epi32((int)(low << spare ^ 0x80000000));
    __m256i span = _mm256_set1_epi32((int)(((high - low) << spare | low_bits(spare)) ^ 0x80000000));
    const uint8_t *bytes = packed.bytes;
    for (size_t i = 0; i < packed.count; i += 32) {
#pragma GCC unroll 4
        for (int step = 0; step < 4; step++, bytes += width) {
            __m256i values = _mm256_sllv_epi32(load_halves(bytes, bytes + lanes.upper_half, lanes.shuffle), shifts);
            *mask++ = (uint8_t)~sign_bits(_mm256_cmpgt_epi32(_mm256_sub_epi32(values, start), span));
        }
    }
}

AVX2 static void match_range(Packed packed, uint64_t low, uint64_t high, uint64_t *mask)
{
    if (packed.width <= 10 || packed.width == 12 || packed.width == 16)
        match_range_in_shorts(packed, low, high, (uint8_t *)mask);
    else if (packed.width <= PACKED_MAX_LANE_WIDTH)
        match_range_in_ints(packed, low, high, (uint8_t *)mask);
    else
        scalar_match_range(packed, low, high, mask);
}

/* A set of under 256 bits stays in a register. */
AVX2 static ALWAYS_INLINE void match_set_as(Packed packed, int32_t offset, BitSet set, bool in_register, uint8_t *mask)
{
    Lanes lanes = lanes_for(packed.width);
    __m256i offsets = _mm256_set1_epi32(offset), limit = _mm256_set1_epi32((int)set.limit);
    __m256i held = _mm256_setzero_si256();
    if (in_register)
        memcpy(&held, set.words, mask_words(set.limit + 1) * sizeof(uint64_t));
    const uint8_t *bytes = packed.bytes;
    for (size_t i = 0; i < packed.count; i += 8, bytes += packed.width) {
        __m256i bits = _mm256_min_epu32(_mm256_add_epi32(load_eight(&lanes, bytes), offsets), limit);
        __m256i places = _mm256_srli_epi32(bits, 5);
        __m256i words = in_register ? _mm256_permutevar8x32_epi32(held, places)
                                    : _mm256_i32gather_epi32((const int *)set.words, places, 4);
        *mask++ = sign_bits(_mm256_sllv_epi32(words, _mm256_andnot_si256(bits, _mm256_set1_epi32(31))));
    }
}

AVX2 static void match_set(Packed packed, int32_t offset, BitSet set, uint64_t *mask)
{
    if (set.limit < 256)
        match_set_as(packed, offset, set, true, (uint8_t *)mask);
    else
        match_set_as(packed, offset, set, false, (uint8_t *)mask);
}

AVX2 static size_t select_set(Packed packed, const uint16_t *positions, size_t count, int32_t offset, BitSet set,
                              uint16_t *rows)
{
    return scalar_select_set(packed, positions, count, offset, set, rows);
}

AVX2 static inline uint64_t deposit_bits(uint64_t bits, uint64_t places)
{
    return _pdep_u64(bits, places);
}

AVX2 static void spread_runs(const uint64_t *runs, const uint64_t *starts, size_t words, uint64_t *mask)
{
    scalar_spread_runs(runs, starts, words, mask, deposit_bits);
}

AVX2 static void find_runs(const uint64_t *starts, size_t words, const uint16_t *rows, size_t count, uint16_t *runs)
{
    scalar_find_runs(starts, words, rows, count, runs);
}

AVX2 static size_t intersect(uint64_t *mask, const uint64_t *other, size_t words)
{
    return scalar_intersect(mask, other, words);
}

/* For each byte, the places of its set bits. */
static uint16_t bits_of_byte[256][8] __attribute__((aligned(16)));

__attribute__((constructor)) static void fill_bits_of_byte(void)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        uint16_t *next = bits_of_byte[byte];
        for (unsigned rest = byte; rest; rest &= rest - 1)
            *next++ = (uint16_t)__builtin_ctz(rest);
    }
}

AVX2 static void list_many_bits(const uint8_t *mask, size_t bytes, uint16_t *rows)
{
    __m128i first = _mm_setzero_si128();
#pragma GCC unroll 8
    for (size_t i = 0; i < bytes; i++) {
        unsigned byte = mask[i];
        _mm_storeu_si128((__m128i *)rows, _mm_add_epi16(_mm_load_si128((const __m128i *)bits_of_byte[byte]), first));
        rows += __builtin_popcount(byte);
        first = _mm_add_epi16(first, _mm_set1_epi16(8));
    }
}

AVX2 static void list_bits(const uint64_t *mask, size_t words, size_t count, uint16_t *rows)
{
    if (count <= words / 2)
        scalar_list_bits(mask, words, 2, rows);
    else if (count <= 2 * words)
        scalar_list_bits(mask, words, 5, rows);
    else
        list_many_bits((const uint8_t *)mask, words * sizeof *mask, rows);
}

const PackingKernels packing_avx2 = {
    .unpack = unpack,
    .unpack_narrow = unpack_narrow,
    .gather = gather,
    .match_range = match_range,
    .match_set = match_set,
    .select_set = select_set,
    .spread_runs = spread_runs,
    .find_runs = find_runs,
    .intersect = intersect,
    .list_bits = list_bits,
};
#endif
