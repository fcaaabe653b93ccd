#include "storage/column.h"

#include "storage/double_image.h"

PartColumn *column_of_constant(Context *cx, Arena *arena, Physical physical, Value value, size_t rows)
{
    PartColumn *column = scratch_array(cx, arena, PartColumn, 1);
    if (!column)
        return NULL;
    bool is_integer = physical == PHYSICAL_INT64;
    int64_t image = is_integer && !value.is_null ? value.integer : 0;
    ColumnHeader header = {.physical = (uint8_t)physical,
                           .form = is_integer ? FORM_INTEGER : FORM_CONSTANT,
                           .null_count = value.is_null ? (uint32_t)rows : 0,
                           .min = image,
                           .max = image};
    *column = (PartColumn){header, (uint32_t)rows, .constant = value.is_null ? NULL_VALUE : value, .is_loaded = true};
    return column;
}

PartColumn *column_of_addresses(Context *cx, Arena *arena, int64_t first, size_t rows)
{
    PartColumn *column = column_of_constant(cx, arena, PHYSICAL_INT64, (Value){.integer = first}, rows);
    if (column) {
        column->header.max = first + (int64_t)rows - 1;
        column->is_address = true;
    }
    return column;
}

/* The numbers from 0, packed at 16 bits. */
static uint16_t counting[BLOCK_ROWS + PACKED_READ_SLACK];

__attribute__((constructor)) static void fill_counting(void)
{
    for (size_t row = 0; row < BLOCK_ROWS; row++)
        counting[row] = (uint16_t)row;
}

Block column_unstored_block(const PartColumn *column, size_t block)
{
    __extension__ static const uint64_t every_row[BLOCK_WORDS] = {[0 ... BLOCK_WORDS - 1] = UINT64_MAX};
    uint32_t rows = (uint32_t)column_block_rows(column, block);
    Block view = {column->header.min, column->header.min, 1, rows, .values = {(const uint8_t *)counting, rows, 0}};
    if (column->is_address) {
        view.min += (int64_t)(block * BLOCK_ROWS);
        view.max = view.min + rows - 1;
        view.values.width = 16;
    } else if (column->header.null_count) {
        view.null_count = rows;
        view.nulls = every_row;
    }
    return view;
}

Value column_value_of(const PartColumn *column, int64_t image)
{
    if (column->header.form == FORM_CONSTANT)
        return column->constant;
    if (column->header.form == FORM_DICTIONARY)
        return (Value){.string = column->dictionary.entries.strings[image]};
    if (column->header.physical == PHYSICAL_INT128)
        return (Value){.wide = image};
    Value value = {.integer = image};
    if (column->header.physical == PHYSICAL_DOUBLE)
        doubles_from_images(&column->header, &value.integer, 1);
    return value;
}

Int128 column_first_image(const PartColumn *column, Value value, bool above)
{
    if (column->header.physical == PHYSICAL_INT64)
        return (Int128)value.integer + above;
    if (column->header.form == FORM_BYTES)
        return above;
    Int128 low = column->header.min, high = (Int128)column->header.max + 1;
    while (low < high) {
        Int128 middle = (low + high) >> 1;
        int order = value_compare(column->header.physical, column_value_of(column, (int64_t)middle), value);
        if (order < 0 || (order == 0 && above))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void decode_codes(const PartColumn *column, const Block *block, const uint16_t *rows, size_t count,
                         uint32_t *codes)
{
    block_read_narrow(block, rows, count, codes);
    if (!block->nulls)
        return;
    uint8_t nulls[BLOCK_ROWS + PACKED_WRITE_SLACK];
    uint32_t null_code = column->header.entry_count;
    block_read_nulls(block, rows, count, nulls);
    for (size_t i = 0; i < count; i++)
        codes[i] = nulls[i] ? null_code : codes[i];
}

static void decode_through_images(const PartColumn *column, const Block *block, const uint16_t *rows, size_t count,
                                  Vector out)
{
    int64_t images[BLOCK_ROWS + PACKED_WRITE_SLACK];
    block_read(block, rows, count, images);
    if (column->header.form == FORM_DICTIONARY) {
        for (size_t i = 0; i < count; i++)
            out.strings[i] = column->dictionary.entries.strings[images[i]];
    } else {
        for (size_t i = 0; i < count; i++)
            out.wides[i] = images[i];
    }
}

static bool expand_strings(Context *cx, Arena *arena, const SymbolTable *symbols, String *strings, size_t count)
{
    size_t codes = 0;
    for (size_t i = 0; i < count; i++)
        codes += strings[i].length;
    char *next = scratch_array(cx, arena, char, codes *SYMBOL_MAX_LENGTH);
    if (!next)
        return false;
    for (size_t i = 0; i < count; i++) {
        char *end = symbols_expand(symbols, (const uint8_t *)strings[i].data, strings[i].length, next);
        strings[i] = (String){next, (size_t)(end - next)};
        next = end;
    }
    return true;
}

/* Once many rows are wanted, it is faster to go through all the block's codes. */
static bool takes_all_codes(const PartColumn *column, const Block *block, size_t count)
{
    return column->symbols && count > (block->rows - block->null_count) / 4;
}

/* Where each row's bytes start, and the last one's end. */
static void find_offsets(const Block *block, int64_t *offsets)
{
    offsets[0] = 0;
    block_read(block, NULL, block->rows, offsets + 1);
    for (size_t row = 0; block->nulls && row < block->rows; row++)
        offsets[row + 1] &= (int64_t)mask_get(block->nulls, row) - 1;
    int64_t total = 0;
    for (size_t row = 1; row <= block->rows; row++)
        offsets[row] = total += offsets[row];
}

static void point_at_bytes(const char *bytes, const int64_t *offsets, const uint16_t *rows, size_t count, Vector out)
{
    for (size_t i = 0; i < count; i++) {
        size_t row = rows ? rows[i] : i;
        if (out.physical == PHYSICAL_STRING)
            out.strings[i] = (String){bytes + offsets[row], (size_t)(offsets[row + 1] - offsets[row])};
        else
            memcpy(&out.wides[i], bytes + offsets[row], sizeof(Int128));
    }
}

static bool decode_bytes(Context *cx, Arena *arena, const PartColumn *column, const Block *block, const uint16_t *rows,
                         size_t count, Vector out)
{
    int64_t offsets[1 + BLOCK_ROWS + PACKED_WRITE_SLACK];
    find_offsets(block, offsets);
    if (!takes_all_codes(column, block, count)) {
        point_at_bytes(block_bytes(block), offsets, rows, count, out);
        return !column->symbols || expand_strings(cx, arena, column->symbols, out.strings, count);
    }
    char *text = scratch_array(cx, arena, char, ((size_t)offsets[block->rows] + 1) * SYMBOL_MAX_LENGTH);
    if (!text)
        return false;
    symbols_expand_all(column->symbols, (const uint8_t *)block_bytes(block), offsets, block->rows, text);
    point_at_bytes(text, offsets, rows, count, out);
    return true;
}

bool column_decode_blanks(Context *cx, Arena *arena, const PartColumn *column, size_t block, const uint16_t *rows,
                          size_t count, Vector out)
{
    Block view = column_block(column, block);
    if (!takes_all_codes(column, &view, count))
        return column_decode(cx, arena, column, block, rows, count, out);
    if (out.nulls)
        block_read_nulls(&view, rows, count, out.nulls);
    int64_t offsets[1 + BLOCK_ROWS + PACKED_WRITE_SLACK];
    find_offsets(&view, offsets);
    symbols_count_characters(column->symbols, (const uint8_t *)block_bytes(&view), offsets, view.rows);
    char *blanks = scratch_array(cx, arena, char, (size_t)offsets[view.rows]);
    if (blanks)
        point_at_bytes(memset(blanks, ' ', (size_t)offsets[view.rows]), offsets, rows, count, out);
    return blanks != NULL;
}

bool column_decode(Context *cx, Arena *arena, const PartColumn *column, size_t block, const uint16_t *rows,
                   size_t count, Vector out)
{
    Block view = column_block(column, block);
    if (out.shape == VECTOR_DICTIONARY) {
        decode_codes(column, &view, rows, count, out.codes);
        return true;
    }
    if (out.nulls)
        block_read_nulls(&view, rows, count, out.nulls);
    if (column->header.form == FORM_BYTES)
        return decode_bytes(cx, arena, column, &view, rows, count, out);
    if (column->header.form == FORM_CONSTANT) {
        for (size_t i = 0; i < count; i++)
            vector_set(&out, i, column->constant);
    } else if (physical_width(out.physical) == sizeof(int64_t)) {
        block_read(&view, rows, count, out.integers);
        if (out.physical == PHYSICAL_DOUBLE)
            doubles_from_images(&column->header, out.values, count);
    } else {
        decode_through_images(column, &view, rows, count, out);
    }
    return true;
}
