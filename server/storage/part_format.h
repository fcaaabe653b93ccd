/* part_format.h: the bytes of a part, as docs/formats.md describes them. Little-endian; everything starts on a word.
 *
 *   PartHeader | ColumnHeader... | DistinctSketch... | sort key ids | chunk... | PACKED_READ_SLACK zeros
 *   chunk:  BlockHeader... | block... | dictionary or symbol table
 *   block:  null bits | run starts | packed values | bytes        (each only if the block has it)
 *
 * Every column is a sequence of 64-bit images, and its form says what an image stands for. In every form but
 * FORM_BYTES a greater image is never a lesser value, so filters and seeks work on images alone. */
#pragma once
#include "base/hash.h"
#include "storage/distinct_sketch.h"
#include "vector/packing.h"
#include "vector/vector.h"

#define PART_MAGIC "ASHLPART"

enum {
    PART_VERSION = 1,
    BLOCK_ROWS = VECTOR_CAPACITY,
    BLOCK_WORDS = BLOCK_ROWS / 64
};

typedef enum ColumnForm {
    FORM_INTEGER,    /* the value itself */
    FORM_DECIMAL,    /* a double that is image / 10^exponent */
    FORM_FLOAT,      /* a double that a float holds exactly: its bits, reordered */
    FORM_DOUBLE,     /* a double's bits, reordered */
    FORM_DICTIONARY, /* a string's place in the sorted dictionary */
    FORM_BYTES,      /* the stored length of a string, or of a 128-bit value */
    FORM_CONSTANT    /* never stored: the one value of a column that the part lacks */
} ColumnForm;

typedef struct PartHeader {
    char magic[8];
    uint64_t checksum; /* of all from `version` to the first chunk */
    uint32_t version;
    uint32_t row_count, column_count, key_count;
} PartHeader;

typedef struct ColumnHeader {
    uint32_t id;
    uint8_t physical, form, exponent;
    uint8_t has_symbols; /* FORM_BYTES: the bytes are codes of a symbol table */
    uint32_t null_count;
    uint32_t entry_count; /* of the dictionary */
    int64_t min, max;     /* images; min > max if every row is NULL */
    uint64_t offset, size, checksum;
    uint64_t table_offset; /* in the chunk. A dictionary is 32-bit lengths, then the strings */
} ColumnHeader;

typedef struct BlockHeader {
    int64_t min, max; /* images; 0 if every row is NULL. A NULL row repeats a neighbour's image */
    uint64_t factor;  /* an image is min + factor * packed value */
    uint32_t offset;  /* in words, from the end of the block headers */
    uint16_t null_count;
    uint16_t run_count; /* 0 if each row has a packed value of its own */
} BlockHeader;

static inline const ColumnHeader *part_column_headers(const PartHeader *header)
{
    return (const ColumnHeader *)(header + 1);
}

static inline const DistinctSketch *part_sketches(const PartHeader *header)
{
    return (const DistinctSketch *)(part_column_headers(header) + header->column_count);
}

/* The ids of the sort key's columns. */
static inline const uint32_t *part_key(const PartHeader *header)
{
    return (const uint32_t *)(part_sketches(header) + header->column_count);
}

static inline size_t block_count_of(size_t rows)
{
    return (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
}

static inline size_t part_directory_size(size_t column_count, size_t key_count)
{
    return sizeof(PartHeader) + column_count * (sizeof(ColumnHeader) + sizeof(DistinctSketch)) +
           round_to_word(key_count * sizeof(uint32_t));
}

static inline uint64_t part_directory_checksum(const PartHeader *header)
{
    size_t skipped = offsetof(PartHeader, version);
    return hash_bytes((const char *)header + skipped,
                      part_directory_size(header->column_count, header->key_count) - skipped);
}

/* The largest packed value of the block. */
static inline uint64_t block_span(int64_t min, int64_t max, uint64_t factor)
{
    uint64_t span = (uint64_t)max - (uint64_t)min;
    return LIKELY(factor == 1) ? span : span / factor;
}
