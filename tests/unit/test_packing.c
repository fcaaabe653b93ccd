/* Each packing kernel, at every width and at every level that the processor runs, against plain arrays. */
#include "base/hash.h"
#include "vector/packing.h"

#include "tests/unit/unit.h"

enum {
    MOST = 2048,
    SET_WORDS = 64
};

typedef struct Sample {
    Packed packed;
    uint64_t values[MOST], words[MOST + PACKED_READ_SLACK / sizeof(uint64_t)];
    uint64_t mask[MOST / 64];
    uint16_t rows[MOST + PACKED_WRITE_SLACK];
    size_t row_count;
    uint64_t seed;
} Sample;

static uint64_t draw(Sample *sample)
{
    return hash_word(++sample->seed);
}

static void fill(Sample *sample, unsigned width)
{
    uint32_t count = draw(sample) % 3 ? (uint32_t)(1 + draw(sample) % MOST) : MOST;
    uint64_t rarity = UINT64_C(1) << draw(sample) % 9;
    memset(sample->mask, 0, sizeof sample->mask);
    sample->row_count = 0;
    for (size_t i = 0; i < count; i++) {
        sample->values[i] = (draw(sample) & low_bits(width)) >> (width ? draw(sample) % width : 0);
        if (draw(sample) % rarity == 0) {
            mask_set(sample->mask, i);
            sample->rows[sample->row_count++] = (uint16_t)i;
        }
    }
    pack_values(sample->values, count, width, sample->words);
    sample->packed = (Packed){(const uint8_t *)sample->words, count, width};
}

static void check_reading(Sample *sample)
{
    int64_t wide[MOST + PACKED_WRITE_SLACK];
    uint16_t rows[MOST + PACKED_WRITE_SLACK];
    packing->unpack(sample->packed, -5, wide);
    for (size_t i = 0; i < sample->packed.count; i++)
        assert_int_equal(wide[i], sample->values[i] - 5);
    packing->gather(sample->packed, sample->rows, sample->row_count, 7, wide);
    packing->list_bits(sample->mask, mask_words(sample->packed.count), sample->row_count, rows);
    for (size_t i = 0; i < sample->row_count; i++) {
        assert_int_equal(wide[i], sample->values[sample->rows[i]] + 7);
        assert_int_equal(rows[i], sample->rows[i]);
    }
}

static void check_range(Sample *sample)
{
    uint64_t mask[MOST / 64],
        a = sample->values[0],
        b = draw(sample) % 4 ? sample->values[sample->packed.count / 2] : low_bits(sample->packed.width);
    packing->match_range(sample->packed, MIN(a, b), MAX(a, b), mask);
    for (size_t i = 0; i < sample->packed.count; i++)
        assert_int_equal(mask_get(mask, i), sample->values[i] >= MIN(a, b) && sample->values[i] <= MAX(a, b));
}

static void check_set(Sample *sample)
{
    uint64_t words[SET_WORDS] = {0}, mask[MOST / 64];
    BitSet set = {words, (uint32_t)(draw(sample) % (64 * SET_WORDS) >> draw(sample) % 6)};
    int32_t offset = (int32_t)(draw(sample) % 100) - 50;
    for (size_t bit = 0; bit < set.limit; bit++)
        words[bit / 64] |= draw(sample) % 2 << bit % 64;
    packing->match_set(sample->packed, offset, set, mask);
    size_t kept = packing->select_set(sample->packed, sample->rows, sample->row_count, offset, set, sample->rows),
           next = 0;
    for (size_t i = 0; i < sample->packed.count; i++) {
        uint64_t bit = sample->values[i] + (uint64_t)offset;
        bool is_member = bit < set.limit && mask_get(words, bit);
        assert_int_equal(mask_get(mask, i), is_member);
        if (is_member && mask_get(sample->mask, i))
            assert_int_equal(sample->rows[next++], i);
    }
    assert_int_equal(kept, next);
}

static void check_translation(Sample *sample)
{
    uint8_t table[256], bytes[MOST + 32] = {0}, out[MOST + 32];
    for (size_t i = 0; i < sizeof table; i++)
        table[i] = (uint8_t)draw(sample);
    for (size_t i = 0; i < sample->packed.count; i++)
        bytes[i] = (uint8_t)draw(sample);
    packing->translate(table, bytes, sample->packed.count, out);
    for (size_t i = 0; i < sample->packed.count; i++)
        assert_int_equal(out[i], table[bytes[i]]);
}

static void check_level(SimdLevel level)
{
    static Sample sample;
    if (!packing_use(level))
        skip();
    for (unsigned round = 0; round < 20 * 65; round++) {
        unsigned width = packed_width(low_bits(round % 65));
        fill(&sample, width);
        check_reading(&sample);
        check_translation(&sample);
        if (width > 0)
            check_range(&sample);
        if (width > 0 && width <= 28)
            check_set(&sample);
    }
}

static void baseline_kernels_are_right(void **state)
{
    (void)state;
    check_level(SIMD_BASELINE);
}

static void avx2_kernels_are_right(void **state)
{
    (void)state;
    check_level(SIMD_AVX2);
}

static void avx512_kernels_are_right(void **state)
{
    (void)state;
    check_level(SIMD_AVX512);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(baseline_kernels_are_right),
        cmocka_unit_test(avx2_kernels_are_right),
        cmocka_unit_test(avx512_kernels_are_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
