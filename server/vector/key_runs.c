#include "vector/key_runs.h"

enum {
    SAMPLE_ROWS = 64
};

/* Text is taken to differ unless it is at one address. */
SIMD_CLONES static void mark_changes(Vector key, size_t count, uint8_t *restrict is_first)
{
    const uint8_t *nulls = vector_nulls(&key);
    const int64_t *words = key.integers;
    if (key.shape == VECTOR_DICTIONARY) {
        for (size_t row = 1; row < count; row++)
            is_first[row] |= key.codes[row] != key.codes[row - 1];
    } else if (key.shape == VECTOR_FLAT && physical_width(key.physical) == sizeof *words) {
        for (size_t row = 1; row < count; row++)
            is_first[row] |= (nulls[row] ^ nulls[row - 1]) | ((words[row] != words[row - 1]) & ~nulls[row]);
    } else if (key.shape == VECTOR_FLAT) {
        for (size_t row = 1; row < count; row++) {
            uint8_t differs = (words[2 * row] != words[2 * row - 2]) | (words[2 * row + 1] != words[2 * row - 1]);
            is_first[row] |= (nulls[row] ^ nulls[row - 1]) | (differs & ~nulls[row]);
        }
    }
}

static size_t number_runs(const Vector *keys, size_t key_count, size_t count, uint8_t *is_first, uint32_t *of_row)
{
    memset(is_first, 0, count);
    for (size_t i = 0; i < key_count; i++)
        mark_changes(keys[i], count, is_first);
    uint32_t run = 0;
#pragma GCC unroll 8
    for (size_t row = 0; row < count; row++)
        of_row[row] = run += is_first[row];
    return (size_t)run + 1;
}

bool key_runs_find(const Vector *keys, size_t key_count, size_t count, KeyRuns *runs)
{
    uint8_t is_first[VECTOR_CAPACITY];
    if (count < SAMPLE_ROWS || number_runs(keys, key_count, SAMPLE_ROWS, is_first, runs->of_row) > SAMPLE_ROWS * 2 / 3)
        return false;
    runs->count = number_runs(keys, key_count, count, is_first, runs->of_row);
#pragma GCC unroll 8
    for (size_t row = count; row-- > 0;)
        runs->firsts[runs->of_row[row]] = (uint32_t)row;
    return true;
}
