/* frame_batch.h: the payload of a BATCH frame, and the pieces that all payloads are made of. For the codec's own use.
 */
#pragma once
#include "shared/frame.h"
#include <stdint.h>

enum {
    FRAME_CODEC_PLAIN,
    FRAME_CODEC_LZ4
};
enum {
    COLUMN_HAS_NULLS = 1,
    COLUMN_IS_CODED = 2
};
enum {
    END_HAS_SESSION = 1,
    END_IN_TRANSACTION = 2,
    END_FROM_CACHE = 4,
    END_PUSHED_DOWN = 8,
    END_HAS_AS_OF = 16
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "frames are copied as little-endian");

/* Appends the low `size` bytes. */
static inline void frame_put(Bytes *out, uint64_t value, size_t size)
{
    bytes_append(out, &value, size);
}

/* What is left of a payload. Taking more than there is sets `bad` and gives NULL or zero. */
typedef struct FrameInput {
    String rest;
    bool bad;
} FrameInput;

static inline const char *frame_take_bytes(FrameInput *input, uint64_t length)
{
    input->bad |= length > input->rest.length;
    if (input->bad)
        return NULL;
    const char *start = input->rest.data;
    input->rest = (String){start + length, input->rest.length - (size_t)length};
    return start;
}

static inline uint64_t frame_take(FrameInput *input, size_t size)
{
    uint64_t value = 0;
    const char *start = frame_take_bytes(input, size);
    if (start)
        memcpy(&value, start, size);
    return value;
}

typedef struct BatchSlice {
    const FrameField *fields;
    const FrameColumn *columns;
    size_t column_count, first_row, row_count;
} BatchSlice;

/* False, with part of the payload appended, if its strings would take it past `limit` bytes. Sets out->failed if
 * memory runs out. */
bool frame_pack_batch(const BatchSlice *slice, size_t limit, Bytes *scratch, Bytes *out);

/* Returns the columns, which live in `memory`. NULL if the input is bad or memory has run out. */
const FrameColumn *frame_unpack_batch(FrameInput *input, const FrameField *fields, size_t column_count,
                                      size_t *row_count, Bytes *memory);
