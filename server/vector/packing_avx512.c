/* The kernels that gain from AVX-512 with VBMI2. The rest, which wait on loads, are AVX2's. */
#include "vector/packing_scalar.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi2,popcnt")))

static const uint16_t lane_numbers[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                          16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

typedef struct Lanes {
    __m512i shuffle, shifts, value_mask;
} Lanes;

AVX512 static ALWAYS_INLINE Lanes int_lanes_for(unsigned width)
{
    __m512i numbers = _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)lane_numbers));
    __m512i bits = _mm512_mullo_epi32(numbers, _mm512_set1_epi32((int)width));
    __m512i first_bytes = _mm512_mullo_epi32(_mm512_srli_epi32(bits, 3), _mm512_set1_epi32(0x01010101));
    return (Lanes){_mm512_add_epi32(first_bytes, _mm512_set1_epi32(0x03020100)),
                   _mm512_and_si512(bits, _mm512_set1_epi32(7)), _mm512_set1_epi32((int)low_bits(width))};
}

AVX512 static ALWAYS_INLINE Lanes short_lanes_for(unsigned width)
{
    __m512i bits = _mm512_mullo_epi16(_mm512_loadu_si512(lane_numbers), _mm512_set1_epi16((short)width));
    __m512i first_bytes = _mm512_mullo_epi16(_mm512_srli_epi16(bits, 3), _mm512_set1_epi16(0x0101));
    return (Lanes){_mm512_add_epi16(first_bytes, _mm512_set1_epi16(0x0100)),
                   _mm512_and_si512(bits, _mm512_set1_epi16(7)), _mm512_set1_epi16((short)low_bits(width))};
}

AVX512 static ALWAYS_INLINE __m512i load_ints(const Lanes *lanes, const uint8_t *bytes)
{
    __m512i spread = _mm512_permutexvar_epi8(lanes->shuffle, _mm512_loadu_si512(bytes));
    return _mm512_and_si512(_mm512_srlv_epi32(spread, lanes->shifts), lanes->value_mask);
}

AVX512 static ALWAYS_INLINE __m512i load_shorts(const Lanes *lanes, const uint8_t *bytes)
{
    __m512i spread = _mm512_permutexvar_epi8(lanes->shuffle, _mm512_loadu_si512(bytes));
    return _mm512_and_si512(_mm512_srlv_epi16(spread, lanes->shifts), lanes->value_mask);
}

AVX512 static void unpack(Packed packed, int64_t base, int64_t *out)
{
    if (packed.width > PACKED_MAX_LANE_WIDTH) {
        packing_avx2.unpack(packed, base, out);
        return;
    }
    Lanes lanes = int_lanes_for(packed.width);
    __m512i bases = _mm512_set1_epi64(base);
    for (size_t i = 0; i < packed.count; i += 16) {
        __m512i values = load_ints(&lanes, packed.bytes + i / 8 * packed.width);
        __m512i lower = _mm512_cvtepu32_epi64(_mm512_castsi512_si256(values));
        __m512i upper = _mm512_cvtepu32_epi64(_mm512_extracti64x4_epi64(values, 1));
        _mm512_storeu_si512(out + i, _mm512_add_epi64(lower, bases));
        _mm512_storeu_si512(out + i + 8, _mm512_add_epi64(upper, bases));
    }
}

AVX512 static void match_range_in_shorts(Packed packed, uint64_t low, uint64_t high, uint8_t *mask)
{
    Lanes lanes = short_lanes_for(packed.width);
    __m512i start = _mm512_set1_epi16((short)low), span = _mm512_set1_epi16((short)(high - low));
    for (size_t byte = 0; 8 * byte < packed.count; byte += 4) {
        __m512i values = load_shorts(&lanes, packed.bytes + byte * packed.width);
        uint32_t inside = _mm512_cmple_epu16_mask(_mm512_sub_epi16(values, start), span);
        memcpy(mask + byte, &inside, sizeof inside);
    }
}

AVX512 static void match_range_in_ints(Packed packed, uint64_t low, uint64_t high, uint8_t *mask)
{
    Lanes lanes = int_lanes_for(packed.width);
    __m512i start = _mm512_set1_epi32((int)low), span = _mm512_set1_epi32((int)(high - low));
    for (size_t byte = 0; 8 * byte < packed.count; byte += 2) {
        __m512i values = load_ints(&lanes, packed.bytes + byte * packed.width);
        uint16_t inside = _mm512_cmple_epu32_mask(_mm512_sub_epi32(values, start), span);
        memcpy(mask + byte, &inside, sizeof inside);
    }
}

AVX512 static void match_range(Packed packed, uint64_t low, uint64_t high, uint64_t *mask)
{
    if (fits_short_lanes(packed.width))
        match_range_in_shorts(packed, low, high, (uint8_t *)mask);
    else if (packed.width <= PACKED_MAX_LANE_WIDTH)
        match_range_in_ints(packed, low, high, (uint8_t *)mask);
    else
        packing_avx2.match_range(packed, low, high, mask);
}

/* A set of under 1,024 bits stays in two registers. */
AVX512 static void match_set(Packed packed, int32_t offset, BitSet set, uint64_t *mask)
{
    uint64_t held[16] = {0};
    if (set.limit >= 8 * sizeof held) {
        packing_avx2.match_set(packed, offset, set, mask);
        return;
    }
    memcpy(held, set.words, mask_words(set.limit + 1) * sizeof *held);
    Lanes lanes = int_lanes_for(packed.width);
    __m512i lower = _mm512_loadu_si512(held), upper = _mm512_loadu_si512(held + 8);
    __m512i offsets = _mm512_set1_epi32(offset), limit = _mm512_set1_epi32((int)set.limit);
    for (size_t byte = 0; 8 * byte < packed.count; byte += 2) {
        __m512i values = load_ints(&lanes, packed.bytes + byte * packed.width);
        __m512i bits = _mm512_min_epu32(_mm512_add_epi32(values, offsets), limit);
        __m512i words = _mm512_permutex2var_epi32(lower, _mm512_srli_epi32(bits, 5), upper);
        uint16_t members = _mm512_test_epi32_mask(_mm512_rorv_epi32(words, bits), _mm512_set1_epi32(1));
        memcpy((uint8_t *)mask + byte, &members, sizeof members);
    }
}

AVX512 static void list_bits(const uint64_t *mask, size_t words, size_t count, uint16_t *rows)
{
    (void)count;
    __m512i numbers = _mm512_loadu_si512(lane_numbers);
    for (size_t half = 0; half < 2 * words; half++) {
        uint32_t bits = (uint32_t)(mask[half / 2] >> (half % 2 * 32));
        size_t found = (size_t)__builtin_popcount(bits);
        _mm512_mask_storeu_epi16(rows, (uint32_t)low_bits(found), _mm512_maskz_compress_epi16(bits, numbers));
        rows += found;
        numbers = _mm512_add_epi16(numbers, _mm512_set1_epi16(32));
    }
}

const PackingKernels *packing_avx512(void)
{
    static PackingKernels kernels;
    kernels = packing_avx2;
    kernels.unpack = unpack;
    kernels.match_range = match_range;
    kernels.match_set = match_set;
    kernels.list_bits = list_bits;
    return &kernels;
}
#endif
