/* column_encoder.h: builds one column's chunk. Integers are packed as they arrive; other values wait until the end,
 * when the form that suits them all is known. */
#pragma once
#include "storage/block.h"
#include "storage/string_pool.h"

typedef struct ColumnEncoder {
    ColumnHeader header;
    DistinctSketch distinct;
    bool needs_order; /* in the sort key: strings keep their dictionary however many there are */
    bool has_left_pool;
    size_t waiting;
    Buffer values; /* of the waiting rows; for strings, their codes in the pool until it is left */
    Buffer nulls;  /* a byte for each waiting row; empty until one is NULL */
    StringPool pool;
    uint64_t dictionary_id; /* of the latest input that had a dictionary */
    size_t dictionary_rows; /* that came with it */
    Buffer pool_codes;      /* for each of its entries, the pool's code plus one, or 0; empty until that pays */
    Arena strings;
    Buffer block_headers, blocks; /* the chunk is these two, end to end */
} ColumnEncoder;

void column_encoder_init(ColumnEncoder *encoder, Budget *budget, uint32_t id, Physical physical);

/* From at most BLOCK_ROWS rows of a vector of any shape. */
MUST_USE bool column_encoder_append(Context *cx, Arena *scratch, ColumnEncoder *encoder, const Vector *values,
                                    size_t count);

/* Completes the chunk, and the header but for the chunk's place and checksum. */
MUST_USE bool column_encoder_finish(Context *cx, ColumnEncoder *encoder);

size_t column_encoder_bytes(const ColumnEncoder *encoder);

/* Frees its memory and leaves it ready for the next part. */
void column_encoder_reset(ColumnEncoder *encoder);
/* The same, but keeps its largest buffers, which the next part would only grow again. */
void column_encoder_reuse(ColumnEncoder *encoder);
