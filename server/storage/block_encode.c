#include "storage/block.h"

/* Gives each NULL row the image of the row before it, so that it widens no range and breaks no run. */
static size_t cover_nulls(int64_t *images, const uint8_t *nulls, size_t rows, uint64_t *bits)
{
    if (!nulls || !memchr(nulls, 1, rows))
        return 0;
    const uint8_t *first_value = memchr(nulls, 0, rows);
    int64_t previous = first_value ? images[first_value - nulls] : 0;
    size_t count = 0;
    memset(bits, 0, mask_words(rows) * sizeof *bits);
    for (size_t row = 0; row < rows; row++) {
        images[row] = previous = nulls[row] ? previous : images[row];
        bits[row / 64] |= (uint64_t)nulls[row] << (row % 64);
        count += nulls[row];
    }
    return count;
}

/* Sets the header's bounds and returns the number of runs. */
SIMD_CLONES static size_t measure(const int64_t *images, size_t rows, BlockHeader *header)
{
    int64_t min = images[0], max = images[0];
    size_t runs = 1;
    for (size_t row = 1; row < rows; row++) {
        min = MIN(min, images[row]);
        max = MAX(max, images[row]);
        runs += images[row] != images[row - 1];
    }
    header->min = min;
    header->max = max;
    return runs;
}

/* Keeps the first image of each run. */
SIMD_CLONES static void collapse_runs(int64_t *images, size_t rows, uint64_t *starts)
{
    int64_t previous = ~images[0];
    size_t runs = 0;
    for (size_t first = 0; first < rows; first += 64) {
        uint64_t word = 0;
        for (size_t row = first; row < MIN(first + 64, rows); row++) {
            uint64_t is_new = images[row] != previous;
            images[runs] = previous = images[row];
            runs += is_new;
            word |= is_new << (row % 64);
        }
        starts[first / 64] = word;
    }
}

SIMD_CLONES static void subtract(uint64_t *values, size_t count, uint64_t base)
{
    for (size_t i = 0; i < count; i++)
        values[i] -= base;
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    while (b != 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Some value is not 0. */
static uint64_t common_factor(const uint64_t *values, size_t count)
{
    uint64_t factor = 0;
    for (size_t i = 0; i < count && factor != 1; i++)
        factor = greatest_common_divisor(values[i], factor);
    return factor;
}

/* Runs are slower to read, so they must save a quarter. */
static bool runs_pay(size_t rows, size_t runs, unsigned width)
{
    return 4 * (mask_words(rows) * 64 + runs * width) < 3 * rows * width;
}

bool block_encode(Context *cx, int64_t *images, const uint8_t *nulls, size_t rows, Buffer *data, BlockHeader *header)
{
    size_t words = mask_words(rows);
    if (data->length / sizeof(uint64_t) > UINT32_MAX)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "one column of a part would exceed 32 GB");
    if (!buffer_reserve(cx, data, (2 * words + rows) * sizeof(uint64_t)))
        return false;
    uint64_t *next = (uint64_t *)(data->data + data->length);
    *header = (BlockHeader){.offset = (uint32_t)(data->length / sizeof(uint64_t))};
    header->null_count = (uint16_t)cover_nulls(images, nulls, rows, next);
    next += header->null_count ? words : 0;

    size_t count = rows, runs = measure(images, rows, header);
    if (runs_pay(rows, runs, packed_width(block_span(header->min, header->max, 1)))) {
        collapse_runs(images, rows, next);
        next += words;
        count = header->run_count = (uint16_t)runs;
    }

    uint64_t *values = (uint64_t *)images;
    subtract(values, count, (uint64_t)header->min);
    header->factor = runs > 1 ? common_factor(values, count) : 1;
    for (size_t i = 0; i < count && header->factor > 1; i++)
        values[i] /= header->factor;
    unsigned width = packed_width(block_span(header->min, header->max, header->factor));
    pack_values(values, count, width, next);
    data->length = (size_t)((char *)next - data->data) + packed_size(count, width);
    return true;
}
