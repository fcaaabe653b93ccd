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
    if (fits_short_lanes(packed.width))
        match_range_in_shorts(packed, low, high, (uint8_t *)mask);
    else if (packed.width <= PACKED_MAX_LANE_WIDTH)
        match_range_in_ints(packed, low, high, (uint8_t *)mask);
    else
        scalar_match_range(packed, low, high, mask);
}

/* The 32 bits at each of eight byte offsets. Broadcasts and blends beat the gather instruction, by far on processors
 * whose microcode slows it. */
AVX2 static ALWAYS_INLINE __m256i fetch_eight(const void *base, const uint32_t *offsets)
{
#define WORD(i) _mm256_broadcastd_epi32(_mm_loadu_si32((const char *)base + offsets[i]))
#define PAIR(i) _mm256_blend_epi32(WORD(i), WORD((i) + 1), 0xAA)
    return _mm256_blend_epi32(_mm256_blend_epi32(PAIR(0), PAIR(2), 0xCC), _mm256_blend_epi32(PAIR(4), PAIR(6), 0xCC),
                              0xF0);
#undef PAIR
#undef WORD
}

/* Offsets go through memory, where they are cheaper to get at than in a register. Writing many before reading any
 * keeps the loads from waiting on the stores. */
enum {
    STAGE_GROUPS = 16,
    STAGE_VALUES = 8 * STAGE_GROUPS,
    PREFETCH_BYTES = 2048
};

typedef struct Stage {
    __m256i shifts[STAGE_GROUPS];
    uint32_t offsets[STAGE_VALUES];
} Stage;

typedef struct SetLanes {
    __m256i offset, limit;
} SetLanes;

AVX2 static ALWAYS_INLINE SetLanes set_lanes_for(int32_t offset, BitSet set)
{
    return (SetLanes){_mm256_set1_epi32(offset), _mm256_set1_epi32((int)set.limit)};
}

AVX2 static ALWAYS_INLINE __m256i bits_in_set(SetLanes set, __m256i values)
{
    return _mm256_min_epu32(_mm256_add_epi32(values, set.offset), set.limit);
}

/* How far each bit is from the top of its 32-bit word. */
AVX2 static ALWAYS_INLINE __m256i shifts_to_sign(__m256i bits)
{
    return _mm256_andnot_si256(bits, _mm256_set1_epi32(31));
}

AVX2 static ALWAYS_INLINE void stage_probes(Stage *stage, size_t group, __m256i bits)
{
    _mm256_storeu_si256((__m256i *)stage->offsets + group, _mm256_slli_epi32(_mm256_srli_epi32(bits, 5), 2));
    stage->shifts[group] = shifts_to_sign(bits);
}

AVX2 static ALWAYS_INLINE uint8_t probe_eight(const Stage *stage, size_t group, BitSet set)
{
    return sign_bits(_mm256_sllv_epi32(fetch_eight(set.words, stage->offsets + 8 * group), stage->shifts[group]));
}

/* A set of under 256 bits stays in a register. */
AVX2 static void match_small_set(Packed packed, int32_t offset, BitSet set, uint8_t *mask)
{
    Lanes lanes = lanes_for(packed.width);
    SetLanes set_lanes = set_lanes_for(offset, set);
    __m256i held = _mm256_setzero_si256();
    memcpy(&held, set.words, mask_words(set.limit + 1) * sizeof(uint64_t));
    const uint8_t *bytes = packed.bytes;
    for (size_t i = 0; i < packed.count; i += 8, bytes += packed.width) {
        __m256i bits = bits_in_set(set_lanes, load_eight(&lanes, bytes));
        *mask++ = sign_bits(
            _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(held, _mm256_srli_epi32(bits, 5)), shifts_to_sign(bits)));
    }
}

AVX2 static void match_large_set(Packed packed, int32_t offset, BitSet set, uint8_t *mask)
{
    Lanes lanes = lanes_for(packed.width);
    SetLanes set_lanes = set_lanes_for(offset, set);
    const uint8_t *bytes = packed.bytes;
    Stage stage;
    for (size_t done = 0; done < packed.count; done += STAGE_VALUES) {
        size_t groups = (MIN(packed.count - done, (size_t)STAGE_VALUES) + 7) / 8;
#pragma GCC unroll 2
        for (size_t group = 0; group < groups; group++, bytes += packed.width) {
            __builtin_prefetch(bytes + PREFETCH_BYTES);
            stage_probes(&stage, group, bits_in_set(set_lanes, load_eight(&lanes, bytes)));
        }
#pragma GCC unroll 2
        for (size_t group = 0; group < groups; group++)
            *mask++ = probe_eight(&stage, group, set);
    }
}

AVX2 static void match_set(Packed packed, int32_t offset, BitSet set, uint64_t *mask)
{
    (set.limit < 256 ? match_small_set : match_large_set)(packed, offset, set, (uint8_t *)mask);
}

/* For each byte: the places of its set bits, and the shuffle that keeps those of eight 16-bit lanes. */
static uint16_t bits_of_byte[256][8] __attribute__((aligned(16))), lanes_of_byte[256][8] __attribute__((aligned(16)));
/* For eight rows' run starts, and for four rows' in 64-bit lanes: each row's run, counted from the first row's. */
static uint32_t runs_of_byte[256][8] __attribute__((aligned(32))), runs_of_nibble[16][8] __attribute__((aligned(32)));

__attribute__((constructor)) static void fill_byte_tables(void)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        for (unsigned lane = 0; lane < 8; lane++) {
            runs_of_byte[byte][lane] = (uint32_t)__builtin_popcountll(byte >> 1 & low_bits(lane));
            runs_of_nibble[byte % 16][lane] = 2 * runs_of_byte[byte][lane / 2] + lane % 2;
        }
        for (unsigned rest = byte, i = 0; rest; rest &= rest - 1, i++) {
            bits_of_byte[byte][i] = (uint16_t)__builtin_ctz(rest);
            lanes_of_byte[byte][i] = (uint16_t)(0x0100 + 0x0202 * __builtin_ctz(rest));
        }
    }
}

AVX2 static ALWAYS_INLINE void stage_positions(Stage *stage, const uint16_t *positions, size_t groups, unsigned width)
{
    for (size_t group = 0; group < groups; group++) {
        __m256i places = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)positions + group));
        __m256i bits = _mm256_mullo_epi32(places, _mm256_set1_epi32((int)width));
        _mm256_storeu_si256((__m256i *)stage->offsets + group, _mm256_srli_epi32(bits, 3));
        stage->shifts[group] = _mm256_and_si256(bits, _mm256_set1_epi32(7));
    }
}

AVX2 static size_t select_set(Packed packed, const uint16_t *positions, size_t count, int32_t offset, BitSet set,
                              uint16_t *rows)
{
    SetLanes set_lanes = set_lanes_for(offset, set);
    __m256i value_mask = _mm256_set1_epi32((int)low_bits(packed.width));
    Stage values, probes;
    size_t done = 0, kept = 0;
    while (done + 8 <= count) {
        size_t groups = MIN(count - done, (size_t)STAGE_VALUES) / 8;
        stage_positions(&values, positions + done, groups, packed.width);
        for (size_t group = 0; group < groups; group++) {
            __builtin_prefetch(packed.bytes + values.offsets[8 * group] + PREFETCH_BYTES);
            __builtin_prefetch(packed.bytes + values.offsets[8 * group + 4] + PREFETCH_BYTES);
            __m256i words =
                _mm256_srlv_epi32(fetch_eight(packed.bytes, values.offsets + 8 * group), values.shifts[group]);
            stage_probes(&probes, group, bits_in_set(set_lanes, _mm256_and_si256(words, value_mask)));
        }
        for (size_t group = 0; group < groups; group++, done += 8) {
            unsigned members = probe_eight(&probes, group, set);
            __m128i eight = _mm_loadu_si128((const __m128i *)(rows + done));
            _mm_storeu_si128((__m128i *)(rows + kept),
                             _mm_shuffle_epi8(eight, _mm_load_si128((const __m128i *)lanes_of_byte[members])));
            kept += (size_t)__builtin_popcount(members);
        }
    }
    return scalar_select_set(packed, positions, done, count, offset, set, rows, kept);
}

AVX2 static inline uint64_t deposit_bits(uint64_t bits, uint64_t places)
{
    return _pdep_u64(bits, places);
}

AVX2 static void spread_runs(const uint64_t *runs, const uint64_t *starts, size_t words, uint64_t *mask)
{
    scalar_spread_runs(runs, starts, words, mask, deposit_bits);
}

AVX2 static ALWAYS_INLINE void store_permuted(const void *from, const uint32_t *lanes, void *to)
{
    _mm256_storeu_si256(
        to, _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from), _mm256_load_si256((const __m256i *)lanes)));
}

AVX2 static void repeat_runs(const int64_t *runs, const uint64_t *starts, size_t rows, int64_t *out)
{
    for (size_t row = 0, started = 0; row < rows; row += 8) {
        unsigned byte = ((const uint8_t *)starts)[row / 8];
        store_permuted(runs + (started + (byte & 1) - 1), runs_of_nibble[byte % 16], out + row);
        store_permuted(runs + (started + (size_t)__builtin_popcount(byte & 0x1F) - 1), runs_of_nibble[byte / 16],
                       out + row + 4);
        started += (size_t)__builtin_popcount(byte);
    }
}

AVX2 static void repeat_narrow_runs(const uint32_t *runs, const uint64_t *starts, size_t rows, uint32_t *out)
{
    for (size_t row = 0, started = 0; row < rows; row += 8) {
        unsigned byte = ((const uint8_t *)starts)[row / 8];
        store_permuted(runs + (started + (byte & 1) - 1), runs_of_byte[byte], out + row);
        started += (size_t)__builtin_popcount(byte);
    }
}

AVX2 static void find_runs(const uint64_t *starts, size_t words, const uint16_t *rows, size_t count, uint16_t *runs)
{
    scalar_find_runs(starts, words, rows, count, runs);
}

AVX2 static size_t intersect(uint64_t *mask, const uint64_t *other, size_t words)
{
    return scalar_intersect(mask, other, words);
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

/* A shuffle reads sixteen entries, and gives 0 for a negative place. So with a byte lowered by 16 each time, the rows
 * of its half of the table answer up to its own. Each is stored as its difference from the one before. */
AVX2 static void translate(const uint8_t *table, const uint8_t *bytes, size_t count, uint8_t *out)
{
    __m256i rows[16];
    for (size_t row = 0; row < 16; row++)
        rows[row] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table + row));
    for (size_t row = 16; row-- > 0;)
        rows[row] = row % 8 ? _mm256_xor_si256(rows[row], rows[row - 1]) : rows[row];
    for (size_t i = 0; i < count; i += sizeof(__m256i)) {
        __m256i codes = _mm256_loadu_si256((const __m256i *)(bytes + i));
        __m256i places = _mm256_and_si256(codes, _mm256_set1_epi8(0x7F));
        __m256i lower = _mm256_setzero_si256(), upper = lower;
        for (size_t row = 0; row < 8; row++) {
            lower = _mm256_xor_si256(lower, _mm256_shuffle_epi8(rows[row], places));
            upper = _mm256_xor_si256(upper, _mm256_shuffle_epi8(rows[8 + row], places));
            places = _mm256_sub_epi8(places, _mm256_set1_epi8(16));
        }
        _mm256_storeu_si256((__m256i *)(out + i), _mm256_blendv_epi8(lower, upper, codes));
    }
}

const PackingKernels packing_avx2 = {
    .unpack = unpack,
    .unpack_narrow = unpack_narrow,
    .gather = gather,
    .match_range = match_range,
    .match_set = match_set,
    .select_set = select_set,
    .spread_runs = spread_runs,
    .repeat_runs = repeat_runs,
    .repeat_narrow_runs = repeat_narrow_runs,
    .find_runs = find_runs,
    .intersect = intersect,
    .list_bits = list_bits,
    .translate = translate,
};
#endif
