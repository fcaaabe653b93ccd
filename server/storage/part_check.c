#include "storage/part_check.h"

#include "storage/block.h"
#include "storage/double_image.h"
#include "storage/symbols.h"

static bool form_is_sound(const ColumnHeader *column)
{
    switch (column->form) {
    case FORM_INTEGER:
        return column->physical == PHYSICAL_INT64 || column->physical == PHYSICAL_INT128;
    case FORM_DECIMAL:
    case FORM_FLOAT:
    case FORM_DOUBLE:
        return column->physical == PHYSICAL_DOUBLE && column->exponent <= DOUBLE_MAX_EXPONENT;
    case FORM_DICTIONARY:
        return column->physical == PHYSICAL_STRING &&
               (column->min > column->max || (column->min >= 0 && column->max < column->entry_count));
    case FORM_BYTES:
        return column->physical == PHYSICAL_STRING || column->physical == PHYSICAL_INT128;
    default:
        return false;
    }
}

static bool has_table(const ColumnHeader *column)
{
    return column->form == FORM_DICTIONARY || column->has_symbols;
}

/* Where the chunk's blocks end. */
static uint64_t blocks_end(const ColumnHeader *column)
{
    return has_table(column) ? column->table_offset : column->size;
}

static bool column_is_sound(const ColumnHeader *column, size_t rows, size_t size)
{
    bool is_inside = column->offset <= size && column->size <= size - column->offset &&
                     size - column->offset - column->size >= PACKED_READ_SLACK;
    bool is_aligned = (column->offset | blocks_end(column)) % sizeof(uint64_t) == 0;
    bool has_blocks =
        blocks_end(column) <= column->size && block_count_of(rows) * sizeof(BlockHeader) <= blocks_end(column);
    bool may_have_symbols = column->form == FORM_BYTES && column->physical == PHYSICAL_STRING;
    return is_inside && is_aligned && has_blocks && form_is_sound(column) &&
           (may_have_symbols || !column->has_symbols) && column->null_count <= rows &&
           (column->min > column->max) == (column->null_count == rows);
}

static bool can_be_key(const PartHeader *header, uint32_t id)
{
    for (size_t i = 0; i < header->column_count; i++) {
        const ColumnHeader *column = &part_column_headers(header)[i];
        if (column->id == id)
            return column->form != FORM_BYTES || column->physical == PHYSICAL_INT128;
    }
    return false;
}

bool part_directory_is_sound(const PartHeader *header, size_t size)
{
    for (size_t i = 0; i < header->column_count; i++)
        if (!column_is_sound(&part_column_headers(header)[i], header->row_count, size) ||
            !distinct_sketch_is_sound(&part_sketches(header)[i]))
            return false;
    for (size_t i = 0; i < header->key_count; i++)
        if (!can_be_key(header, part_key(header)[i]))
            return false;
    return header->row_count > 0 && header->key_count <= header->column_count;
}

/* Whether exactly so many of the first `bits` are set, and none after them. */
SIMD_CLONES static bool has_bits(const uint64_t *mask, size_t bits, size_t wanted)
{
    size_t found = 0;
    for (size_t word = 0; word < mask_words(bits); word++)
        found += (size_t)__builtin_popcountll(mask[word]);
    return found == wanted && (bits % 64 == 0 || mask[bits / 64] >> (bits % 64) == 0);
}

static bool values_are_within_bounds(const Block *block)
{
    uint64_t span = block_span(block->min, block->max, block->factor), within[BLOCK_WORDS + PACKED_WRITE_SLACK];
    size_t count = block->values.count;
    if (span == low_bits(block->values.width))
        return true;
    packing->match_range(block->values, 0, span, within);
    within[count / 64] &= low_bits(count % 64);
    return has_bits(within, count, count);
}

static bool bytes_fit(const Block *block, Physical physical, size_t room)
{
    if (block->min < 0 || block->max > UINT32_MAX)
        return false;
    if (physical == PHYSICAL_INT128 && block->null_count < block->rows &&
        (block->min != sizeof(Int128) || block->max != sizeof(Int128)))
        return false;
    int64_t lengths[BLOCK_ROWS + PACKED_WRITE_SLACK];
    uint8_t nulls[BLOCK_ROWS + PACKED_WRITE_SLACK];
    block_read(block, NULL, block->rows, lengths);
    block_read_nulls(block, NULL, block->rows, nulls);
    uint64_t total = 0;
    for (size_t row = 0; row < block->rows; row++)
        total += nulls[row] ? 0 : (uint64_t)lengths[row];
    return total <= room;
}

static bool block_is_sound(const ColumnHeader *column, const BlockHeader *header, size_t rows, String data)
{
    bool has_sound_bounds = header->null_count == rows ? header->min == 0 && header->max == 0
                                                       : column->min <= header->min && header->min <= header->max &&
                                                             header->max <= column->max;
    if (!has_sound_bounds || header->factor == 0 || header->run_count > rows ||
        ((uint64_t)header->max - (uint64_t)header->min) % header->factor != 0 ||
        header->offset > data.length / sizeof(uint64_t))
        return false;
    Block block = block_view(header, (const uint64_t *)data.data, rows);
    size_t end = (size_t)(block_bytes(&block) - data.data);
    return end <= data.length && (!block.nulls || has_bits(block.nulls, rows, header->null_count)) &&
           (!block.starts || (mask_get(block.starts, 0) && has_bits(block.starts, rows, header->run_count))) &&
           values_are_within_bounds(&block) &&
           (column->form != FORM_BYTES || bytes_fit(&block, column->physical, data.length - end));
}

static bool dictionary_is_sound(String table, size_t count)
{
    uint64_t size = count * sizeof(uint32_t);
    for (size_t i = 0; i < count && size <= table.length; i++)
        size += ((const uint32_t *)table.data)[i];
    return size <= table.length;
}

static bool symbols_are_sound(String table)
{
    if (table.length < sizeof(SymbolTable))
        return false;
    const SymbolTable *symbols = (const SymbolTable *)table.data;
    for (size_t code = 0; code < SYMBOL_ESCAPE; code++)
        if (symbols->lengths[code] > SYMBOL_MAX_LENGTH)
            return false;
    return symbols->lengths[SYMBOL_ESCAPE] == 0;
}

bool part_chunk_is_sound(const PartHeader *header, const ColumnHeader *column)
{
    const char *chunk = (const char *)header + column->offset;
    const BlockHeader *blocks = (const BlockHeader *)chunk;
    size_t block_count = block_count_of(header->row_count), null_count = 0;
    String data = {(const char *)(blocks + block_count), blocks_end(column) - block_count * sizeof *blocks};
    for (size_t i = 0; i < block_count; i++) {
        if (!block_is_sound(column, &blocks[i], MIN(header->row_count - i * BLOCK_ROWS, (size_t)BLOCK_ROWS), data))
            return false;
        null_count += blocks[i].null_count;
    }
    String table = {chunk + blocks_end(column), column->size - blocks_end(column)};
    return null_count == column->null_count && (!column->has_symbols || symbols_are_sound(table)) &&
           (column->form != FORM_DICTIONARY || dictionary_is_sound(table, column->entry_count));
}
