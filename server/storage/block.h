/* block.h: up to BLOCK_ROWS images of one column, as frame of reference, common factor, runs and bit packing. */
#pragma once
#include "base/buffer.h"
#include "storage/part_format.h"

enum {
    CACHE_LINE = 64
};

typedef struct Block {
    int64_t min, max;
    uint64_t factor;
    uint32_t rows, null_count;
    const uint64_t *nulls;  /* NULL if no row is NULL */
    const uint64_t *starts; /* the first row of each run; NULL if each row has a value of its own */
    Packed values;
} Block;

/* Appends the block's bytes to `data` and fills its header. Overwrites the images. `nulls` may be NULL. */
MUST_USE bool block_encode(Context *cx, int64_t *images, const uint8_t *nulls, size_t rows, Buffer *data,
                           BlockHeader *header);

/* `data` is what block_encode appended to. */
static inline Block block_view(const BlockHeader *header, const uint64_t *data, size_t rows)
{
    Block block = {header->min, header->max, header->factor, (uint32_t)rows, header->null_count};
    const uint64_t *next = data + header->offset;
    if (header->null_count) {
        block.nulls = next;
        next += mask_words(rows);
    }
    if (header->run_count) {
        block.starts = next;
        next += mask_words(rows);
    }
    block.values = (Packed){(const uint8_t *)next, header->run_count ? header->run_count : (uint32_t)rows,
                            packed_width(block_span(header->min, header->max, header->factor))};
    return block;
}

/* What follows the images: the strings of FORM_BYTES. */
static inline const char *block_bytes(const Block *block)
{
    return (const char *)block->values.bytes + packed_size(block->values.count, block->values.width);
}

/* Below, NULL for `rows` means all of them, and `out` needs PACKED_WRITE_SLACK more items. */

/* The places of the rows among the packed values: `rows` itself, or else `scratch`, filled. */
const uint16_t *block_positions(const Block *block, const uint16_t *rows, size_t count, uint16_t *scratch);

/* The image of each packed value, which is of each run if the block has runs. */
void block_unpack(const Block *block, int64_t *out);
void block_read(const Block *block, const uint16_t *rows, size_t count, int64_t *out);
/* The low 32 bits of images, such as dictionary codes, that are packed at no more than that width. */
void block_read_narrow(const Block *block, const uint16_t *rows, size_t count, uint32_t *out);
void block_read_nulls(const Block *block, const uint16_t *rows, size_t count, uint8_t *out);

int64_t block_image(const Block *block, size_t row);

/* The first row, from `first` up to `end`, whose image is at least this one. Those rows are sorted, with NULL last, and
 * NULL is above every image. */
size_t block_search(const Block *block, size_t first, size_t end, Int128 image);

/* Starts to fetch what reading the rows will touch. */
void block_prefetch(const Block *block, const uint16_t *rows, size_t count);
