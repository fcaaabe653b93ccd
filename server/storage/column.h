/* column.h: one column of one part, as the scanner and the look-ups read it. Immutable once loaded. */
#pragma once
#include "storage/block.h"
#include "storage/part.h"
#include "storage/symbols.h"

typedef struct PartColumn {
    ColumnHeader header;
    uint32_t rows;
    bool is_address;
    Value constant; /* FORM_CONSTANT */

    /* The rest needs part_load_column. */
    atomic_bool is_loaded;
    const BlockHeader *blocks; /* NULL in a column that is not stored */
    const uint64_t *data;
    const SymbolTable *symbols;
    Dictionary dictionary;
} PartColumn;

/* The part's column, or else one in the arena that has `missing` in every row. Reads only the part's directory. */
MUST_USE PartColumn *part_column(Context *cx, Arena *arena, Part *part, StoredColumnId id, Physical physical,
                                 Value missing);
/* The column at a place in the sort key, after part_sort_key. */
PartColumn *part_key_column(Part *part, size_t place);
/* Verifies the column's chunk, the first time. What it loads, strings included, may be used only while cx lasts. */
MUST_USE bool part_load_column(Context *cx, Part *part, PartColumn *column);

/* These two are not stored, and need no loading. The second counts up from `first`. */
MUST_USE PartColumn *column_of_constant(Context *cx, Arena *arena, Physical physical, Value value, size_t rows);
MUST_USE PartColumn *column_of_addresses(Context *cx, Arena *arena, int64_t first, size_t rows);

static inline size_t column_block_rows(const PartColumn *column, size_t block)
{
    return MIN(column->rows - block * BLOCK_ROWS, (size_t)BLOCK_ROWS);
}

Block column_unstored_block(const PartColumn *column, size_t block);

static inline Block column_block(const PartColumn *column, size_t block)
{
    if (UNLIKELY(!column->blocks))
        return column_unstored_block(column, block);
    return block_view(&column->blocks[block], column->data, column_block_rows(column, block));
}

/* These two are for any form but FORM_BYTES, in which the second takes only the empty text. A dictionary must be
 * loaded. */
Value column_value_of(const PartColumn *column, int64_t image);
/* The least image that stands for a value at least this one, or with `above` a greater one. It may lie past the
 * column's images, and past 64 bits. */
Int128 column_first_image(const PartColumn *column, Value value, bool above);

/* Decodes some rows of a block, or with NULL for `rows` all of them, into `out`. That is flat, with nulls if the
 * column has any, or else takes the column's dictionary codes. It needs PACKED_WRITE_SLACK more rows. Strings point
 * into the part or the arena. */
MUST_USE bool column_decode(Context *cx, Arena *arena, const PartColumn *column, size_t block, const uint16_t *rows,
                            size_t count, Vector out);

/* The same for a column that has symbols, but a text may come as a blank for each of its characters. */
MUST_USE bool column_decode_blanks(Context *cx, Arena *arena, const PartColumn *column, size_t block,
                                   const uint16_t *rows, size_t count, Vector out);
