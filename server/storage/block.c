#include "storage/block.h"

const uint16_t *block_positions(const Block *block, const uint16_t *rows, size_t count, uint16_t *scratch)
{
    if (!block->starts)
        return rows;
    packing->find_runs(block->starts, mask_words(block->rows), rows, count, scratch);
    return scratch;
}

static int64_t base_of(const Block *block)
{
    return block->factor == 1 ? block->min : 0;
}

SIMD_CLONES static void apply_factor(int64_t *values, size_t count, uint64_t min, uint64_t factor)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (int64_t)(min + (uint64_t)values[i] * factor);
}

void block_unpack(const Block *block, int64_t *out)
{
    packing->unpack(block->values, base_of(block), out);
    if (block->factor != 1)
        apply_factor(out, block->values.count, (uint64_t)block->min, block->factor);
}

/* Once many rows are wanted, it is faster to unpack them all. */
static bool is_dense(const Block *block, size_t count)
{
    return count > block->rows / (block->starts ? 6 : 4);
}

/* A look-up's rows come in any order, so the two ends do not tell. */
static inline bool are_eight_neighbours(const uint16_t *rows)
{
    const uint64_t ones = 0x0001000100010001, steps = 0x0003000200010000;
    uint64_t halves[2];
    memcpy(halves, rows, sizeof halves);
    return (halves[0] == rows[0] * ones + steps) & (halves[1] == halves[0] + 4 * ones);
}

/* Where nearly all rows are wanted, eight at a time are usually neighbours. */
#define DEFINE_PICK(name, T)                                                                        \
    SIMD_CLONES static void name(const T *all, const uint16_t *rows, size_t count, T *restrict out) \
    {                                                                                               \
        bool has_few_gaps = rows[count - 1] < count + count / 16;                                   \
        size_t i = 0;                                                                               \
        for (; i + 8 <= count; i += 8) {                                                            \
            if (has_few_gaps && are_eight_neighbours(rows + i)) {                                   \
                memcpy(out + i, all + rows[i], 8 * sizeof(T));                                      \
                continue;                                                                           \
            }                                                                                       \
            for (size_t j = i; j < i + 8; j++)                                                      \
                out[j] = all[rows[j]];                                                              \
        }                                                                                           \
        for (; i < count; i++)                                                                      \
            out[i] = all[rows[i]];                                                                  \
    }
DEFINE_PICK(pick_images, int64_t)
DEFINE_PICK(pick_narrow_images, uint32_t)

void block_read(const Block *block, const uint16_t *rows, size_t count, int64_t *out)
{
    if (rows && is_dense(block, count)) {
        int64_t all[BLOCK_ROWS + PACKED_WRITE_SLACK];
        block_read(block, NULL, block->rows, all);
        pick_images(all, rows, count, out);
    } else if (rows) {
        uint16_t scratch[BLOCK_ROWS];
        packing->gather(block->values, block_positions(block, rows, count, scratch), count, base_of(block), out);
        if (block->factor != 1)
            apply_factor(out, count, (uint64_t)block->min, block->factor);
    } else if (block->starts) {
        int64_t runs[BLOCK_ROWS + PACKED_WRITE_SLACK];
        block_unpack(block, runs);
        packing->repeat_runs(runs, block->starts, block->rows, out);
    } else {
        block_unpack(block, out);
    }
}

SIMD_CLONES static void narrow_images(const int64_t *images, size_t count, uint32_t *restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = (uint32_t)images[i];
}

void block_read_narrow(const Block *block, const uint16_t *rows, size_t count, uint32_t *out)
{
    if (rows && is_dense(block, count)) {
        uint32_t all[BLOCK_ROWS + PACKED_WRITE_SLACK];
        block_read_narrow(block, NULL, block->rows, all);
        pick_narrow_images(all, rows, count, out);
    } else if (rows || block->factor != 1) {
        int64_t images[BLOCK_ROWS + PACKED_WRITE_SLACK];
        block_read(block, rows, count, images);
        narrow_images(images, count, out);
    } else if (block->starts) {
        uint32_t runs[BLOCK_ROWS + PACKED_WRITE_SLACK];
        packing->unpack_narrow(block->values, (uint32_t)block->min, runs);
        packing->repeat_narrow_runs(runs, block->starts, block->rows, out);
    } else {
        packing->unpack_narrow(block->values, (uint32_t)block->min, out);
    }
}

void block_read_nulls(const Block *block, const uint16_t *rows, size_t count, uint8_t *out)
{
    if (!block->nulls) {
        memset(out, 0, count);
    } else if (rows) {
        for (size_t i = 0; i < count; i++)
            out[i] = mask_get(block->nulls, rows[i]);
    } else {
        /* Copies a byte eight times, keeps one bit of each copy, and carries that bit to the copy's top. */
        for (size_t first = 0; first < count; first += 8) {
            uint64_t bits = ((const uint8_t *)block->nulls)[first / 8] * 0x0101010101010101ULL & 0x8040201008040201ULL;
            uint64_t flags = (bits + 0x7F7F7F7F7F7F7F7FULL) >> 7 & 0x0101010101010101ULL;
            memcpy(out + first, &flags, sizeof flags);
        }
    }
}

static size_t position_of(const Block *block, size_t row)
{
    uint16_t run = (uint16_t)row;
    if (block->starts)
        packing->find_runs(block->starts, row / 64 + 1, &(uint16_t){(uint16_t)row}, 1, &run);
    return run;
}

int64_t block_image(const Block *block, size_t row)
{
    return (int64_t)((uint64_t)block->min +
                     packed_get(block->values, (uint32_t)position_of(block, row)) * block->factor);
}

SIMD_CLONES static size_t first_row_of_run(const uint64_t *starts, size_t run)
{
    size_t word = 0;
    for (; (size_t)__builtin_popcountll(starts[word]) <= run; word++)
        run -= (size_t)__builtin_popcountll(starts[word]);
    uint64_t bits = starts[word];
    for (; run > 0; run--)
        bits &= bits - 1;
    return 64 * word + (size_t)__builtin_ctzll(bits);
}

static size_t first_null(const Block *block, size_t first, size_t end)
{
    for (size_t row = first; block->nulls && row < end; row += 64 - row % 64) {
        uint64_t bits = block->nulls[row / 64] >> (row % 64);
        if (bits)
            return MIN(row + (size_t)__builtin_ctzll(bits), end);
    }
    return end;
}

/* Keys are often evenly spread, so it first looks around where that would put the value. */
SIMD_CLONES static uint32_t search_packed(Packed values, uint32_t first, uint32_t end, uint64_t wanted, uint64_t span)
{
    enum {
        NEARBY = 8
    };
    uint32_t guess = (uint32_t)((double)wanted / (double)span * (values.count - 1));
    if (guess >= first + NEARBY && guess - NEARBY < end && packed_get(values, guess - NEARBY) < wanted)
        first = guess - NEARBY;
    if (guess + NEARBY < end && guess + NEARBY >= first && packed_get(values, guess + NEARBY) >= wanted)
        end = guess + NEARBY + 1;
    for (uint32_t left = end - first; left > 1; left -= left / 2)
        first += left / 2 & -(uint32_t)(packed_get(values, first + left / 2 - 1) < wanted);
    return first + (packed_get(values, first) < wanted);
}

size_t block_search(const Block *block, size_t first, size_t end, Int128 image)
{
    end = first_null(block, first, end);
    if (first == end || image <= block->min || image > block->max)
        return image > block->max ? end : first;
    uint64_t wanted = block_span(block->min, (int64_t)image - 1, block->factor) + 1;
    size_t last = position_of(block, end - 1);
    size_t found = search_packed(block->values, (uint32_t)position_of(block, first), (uint32_t)last + 1, wanted,
                                 block_span(block->min, block->max, block->factor));
    if (found > last || !block->starts)
        return found > last ? end : found;
    size_t row = first_row_of_run(block->starts, found);
    return MAX(first, row);
}

void block_prefetch(const Block *block, const uint16_t *rows, size_t count)
{
    size_t values = block->values.count, width = block->values.width;
    if (count * CACHE_LINE * 8 > 2 * values * width)
        return;
    if (!block->starts) {
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(block->values.bytes + rows[i] * width / 8);
        return;
    }
    for (size_t word = 0; word <= mask_words(block->rows); word += CACHE_LINE / sizeof(uint64_t))
        __builtin_prefetch(block->starts + word);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(block->values.bytes + rows[i] * values * width / (8 * BLOCK_ROWS));
}
