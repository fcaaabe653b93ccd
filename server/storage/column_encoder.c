#include "storage/column_encoder.h"

#include "storage/double_image.h"
#include "storage/symbols.h"
#include "vector/sort.h"

enum {
    SMALL_DICTIONARY = 1024,    /* so few strings always get a dictionary */
    ROWS_PER_ENTRY = 4,         /* more must repeat this often */
    TRIAL_ROWS = 1 << 15,       /* after these, strings that are nearly all distinct leave the pool early */
    LARGE_DICTIONARY = 1 << 18, /* and so do these */
    SYMBOLS_FROM_BYTES = 1 << 18
};

void column_encoder_init(ColumnEncoder *encoder, Budget *budget, uint32_t id, Physical physical)
{
    Buffer empty = {.budget = budget};
    *encoder = (ColumnEncoder){
        .header = {.id = id, .physical = (uint8_t)physical, .min = INT64_MAX, .max = INT64_MIN},
        .values = empty,
        .nulls = empty,
        .pool_codes = empty,
        .pool = {empty, empty},
        .strings = {.budget = budget},
        .block_headers = empty,
        .blocks = empty,
    };
}

void column_encoder_reset(ColumnEncoder *encoder)
{
    buffer_free(&encoder->values);
    buffer_free(&encoder->nulls);
    buffer_free(&encoder->pool_codes);
    string_pool_free(&encoder->pool);
    arena_free(&encoder->strings);
    buffer_free(&encoder->block_headers);
    buffer_free(&encoder->blocks);
    bool needs_order = encoder->needs_order;
    column_encoder_init(encoder, encoder->blocks.budget, encoder->header.id, encoder->header.physical);
    encoder->needs_order = needs_order;
}

void column_encoder_reuse(ColumnEncoder *encoder)
{
    Buffer values = encoder->values, blocks = encoder->blocks;
    encoder->values = encoder->blocks = (Buffer){.budget = blocks.budget};
    column_encoder_reset(encoder);
    values.length = blocks.length = 0;
    encoder->values = values;
    encoder->blocks = blocks;
}

size_t column_encoder_bytes(const ColumnEncoder *encoder)
{
    return encoder->values.length + encoder->strings.size + encoder->pool.slots.length + encoder->blocks.length;
}

static const uint8_t *nulls_from(const ColumnEncoder *encoder, size_t first)
{
    return encoder->nulls.length ? (const uint8_t *)encoder->nulls.data + first : NULL;
}

static bool is_null(const ColumnEncoder *encoder, size_t row)
{
    return encoder->nulls.length && encoder->nulls.data[row];
}

/* Encodes the waiting rows from `first` as one block. */
static bool add_block(Context *cx, ColumnEncoder *encoder, int64_t *images, size_t first, size_t rows)
{
    BlockHeader *block = buffer_extend(cx, &encoder->block_headers, sizeof *block);
    if (!block || !block_encode(cx, images, nulls_from(encoder, first), rows, &encoder->blocks, block))
        return false;
    ColumnHeader *header = &encoder->header;
    header->null_count += block->null_count;
    if (block->null_count < rows) {
        header->min = MIN(header->min, block->min);
        header->max = MAX(header->max, block->max);
    }
    return true;
}

static void sketch_waiting_numbers(ColumnEncoder *encoder)
{
    distinct_sketch_add_numbers(&encoder->distinct, (const uint64_t *)encoder->values.data,
                                physical_width(encoder->header.physical) / sizeof(uint64_t), nulls_from(encoder, 0),
                                encoder->waiting);
}

static bool pack_waiting_integers(Context *cx, ColumnEncoder *encoder)
{
    if (encoder->waiting == 0)
        return true;
    sketch_waiting_numbers(encoder);
    bool added = add_block(cx, encoder, (int64_t *)encoder->values.data, 0, encoder->waiting);
    encoder->waiting = encoder->values.length = encoder->nulls.length = 0;
    return added;
}

static bool append_nulls(Context *cx, ColumnEncoder *encoder, const uint8_t *nulls, size_t count)
{
    if (encoder->nulls.length == 0 && !(nulls && memchr(nulls, 1, count)))
        return true;
    size_t missing = encoder->waiting + count - encoder->nulls.length;
    char *added = buffer_extend(cx, &encoder->nulls, missing);
    if (!added)
        return false;
    memset(added, 0, missing);
    if (nulls)
        memcpy(added + missing - count, nulls, count);
    return true;
}

static bool leave_pool(Context *cx, ColumnEncoder *encoder)
{
    Buffer values = buffer_for(cx);
    String *strings = buffer_extend(cx, &values, encoder->waiting * sizeof(String));
    if (!strings)
        return false;
    const uint32_t *codes = (const uint32_t *)encoder->values.data;
    const String *entries = (const String *)encoder->pool.entries.data;
    for (size_t row = 0; row < encoder->waiting; row++)
        strings[row] = is_null(encoder, row) ? STRING("") : entries[codes[row]];
    buffer_free(&encoder->values);
    string_pool_free(&encoder->pool);
    encoder->values = values;
    encoder->has_left_pool = true;
    return true;
}

static bool append_plain_strings(Context *cx, ColumnEncoder *encoder, const Vector *in, size_t count)
{
    const uint8_t *nulls = vector_nulls(in);
    size_t bytes = 0;
    for (size_t row = 0; row < count; row++)
        bytes += nulls[row] ? 0 : in->strings[row].length;
    String *strings = buffer_extend(cx, &encoder->values, count * sizeof(String));
    char *next = scratch_array(cx, &encoder->strings, char, bytes);
    if (!strings || !next)
        return false;
    for (size_t row = 0; row < count; row++) {
        strings[row] = (String){next, nulls[row] ? 0 : in->strings[row].length};
        if (strings[row].length > 0)
            next = mempcpy(next, in->strings[row].data, strings[row].length);
    }
    return true;
}

static bool append_strings(Context *cx, ColumnEncoder *encoder, const Vector *in, size_t count)
{
    if (encoder->has_left_pool)
        return append_plain_strings(cx, encoder, in, count);
    uint32_t *codes = buffer_extend(cx, &encoder->values, count * sizeof(uint32_t));
    return codes && string_pool_add(cx, &encoder->strings, &encoder->pool, in->strings, in->nulls, count, codes);
}

/* Whether enough rows have come with the vector's dictionary to pay for a table of its entries' codes. */
static bool can_map_entries(Context *cx, ColumnEncoder *encoder, const Vector *in, size_t count)
{
    if (in->shape != VECTOR_DICTIONARY || in->physical != PHYSICAL_STRING || encoder->has_left_pool)
        return false;
    if (encoder->dictionary_id != in->dictionary->id)
        encoder->dictionary_rows = encoder->pool_codes.length = 0;
    encoder->dictionary_id = in->dictionary->id;
    encoder->dictionary_rows += count;
    size_t size = in->dictionary->count * sizeof(uint32_t);
    if (encoder->pool_codes.length == 0 && encoder->dictionary_rows * ROWS_PER_ENTRY >= in->dictionary->count &&
        buffer_extend(cx, &encoder->pool_codes, size))
        memset(encoder->pool_codes.data, 0, size);
    return encoder->pool_codes.length > 0;
}

static bool append_entries(Context *cx, ColumnEncoder *encoder, const Vector *in, size_t count)
{
    const Vector *entries = &in->dictionary->entries;
    uint32_t *known = (uint32_t *)encoder->pool_codes.data;
    uint32_t *codes = buffer_extend(cx, &encoder->values, count * sizeof(uint32_t));
    uint8_t nulls[BLOCK_ROWS];
    for (size_t row = 0; codes && row < count; row++) {
        uint32_t entry = in->codes[row];
        nulls[row] = entries->nulls && entries->nulls[entry];
        if (UNLIKELY(!known[entry])) {
            if (!string_pool_add(cx, &encoder->strings, &encoder->pool, &entries->strings[entry], &nulls[row], 1,
                                 &known[entry]))
                return false;
            known[entry]++;
        }
        codes[row] = known[entry] - 1;
    }
    if (!codes || !append_nulls(cx, encoder, nulls, count))
        return false;
    encoder->waiting += count;
    return true;
}

static bool append_flat(Context *cx, ColumnEncoder *encoder, const Vector *values, size_t count)
{
    Physical physical = encoder->header.physical;
    for (size_t done = 0, step; done < count; done += step) {
        step = MIN(count - done, BLOCK_ROWS - encoder->waiting % BLOCK_ROWS);
        Vector slice = vector_slice(*values, done);
        bool appended = physical == PHYSICAL_STRING
                            ? append_strings(cx, encoder, &slice, step)
                            : buffer_append(cx, &encoder->values, slice.values, step * physical_width(physical));
        if (!appended || !append_nulls(cx, encoder, slice.nulls, step))
            return false;
        encoder->waiting += step;
        if (physical == PHYSICAL_INT64 && encoder->waiting == BLOCK_ROWS && !pack_waiting_integers(cx, encoder))
            return false;
    }
    return true;
}

bool column_encoder_append(Context *cx, Arena *scratch, ColumnEncoder *encoder, const Vector *values, size_t count)
{
    size_t distinct = string_pool_count(&encoder->pool);
    bool hopeless =
        distinct > LARGE_DICTIONARY || (encoder->waiting >= TRIAL_ROWS && 20 * distinct > 19 * encoder->waiting);
    if (hopeless && !encoder->needs_order && !leave_pool(cx, encoder))
        return false;
    if (can_map_entries(cx, encoder, values, count))
        return append_entries(cx, encoder, values, count);
    Vector flat;
    return !failed(cx) && vector_flatten(cx, scratch, values, count, &flat) && append_flat(cx, encoder, &flat, count);
}

/* `ranks` turns the pool's codes into the dictionary's. */
static void make_images(const ColumnEncoder *encoder, const uint32_t *ranks, size_t first, size_t rows, int64_t *images)
{
    const void *values = encoder->values.data;
    if (encoder->header.form == FORM_DICTIONARY) {
        for (size_t i = 0; i < rows; i++)
            images[i] = ranks[((const uint32_t *)values)[first + i]];
    } else if (encoder->header.form == FORM_INTEGER) {
        for (size_t i = 0; i < rows; i++)
            images[i] = (int64_t)((const Int128 *)values)[first + i];
    } else {
        doubles_to_images(&encoder->header, (const double *)values + first, rows, images);
    }
}

static bool add_image_blocks(Context *cx, ColumnEncoder *encoder, const uint32_t *ranks)
{
    int64_t images[BLOCK_ROWS];
    for (size_t first = 0; first < encoder->waiting; first += BLOCK_ROWS) {
        size_t rows = MIN(encoder->waiting - first, (size_t)BLOCK_ROWS);
        make_images(encoder, ranks, first, rows, images);
        if (!add_block(cx, encoder, images, first, rows))
            return false;
    }
    return true;
}

static bool pad_to_word(Context *cx, Buffer *buffer)
{
    static const char zeros[sizeof(uint64_t)];
    return buffer_append(cx, buffer, zeros, round_to_word(buffer->length) - buffer->length);
}

static String bytes_of_row(const ColumnEncoder *encoder, size_t row)
{
    if (encoder->header.physical == PHYSICAL_STRING)
        return ((const String *)encoder->values.data)[row];
    return (String){encoder->values.data + row * sizeof(Int128), is_null(encoder, row) ? 0 : sizeof(Int128)};
}

/* `symbols` may be NULL. */
static bool add_byte_blocks(Context *cx, ColumnEncoder *encoder, const SymbolEncoder *symbols)
{
    int64_t lengths[BLOCK_ROWS];
    Buffer bytes = buffer_for(cx);
    encoder->header.form = FORM_BYTES;
    for (size_t first = 0; first < encoder->waiting && !failed(cx); first += BLOCK_ROWS) {
        size_t rows = MIN(encoder->waiting - first, (size_t)BLOCK_ROWS);
        bytes.length = 0;
        for (size_t i = 0; i < rows; i++) {
            String text = bytes_of_row(encoder, first + i);
            if (!buffer_reserve(cx, &bytes, 2 * text.length))
                break;
            if (symbols)
                text.length = symbols_compress(symbols, text, (uint8_t *)bytes.data + bytes.length);
            else
                memcpy(bytes.data + bytes.length, text.data, text.length);
            bytes.length += text.length;
            lengths[i] = (int64_t)text.length;
        }
        if (!failed(cx) && add_block(cx, encoder, lengths, first, rows) && pad_to_word(cx, &bytes))
            buffer_append(cx, &encoder->blocks, bytes.data, bytes.length);
    }
    buffer_free(&bytes);
    return !failed(cx);
}

static void start_table(ColumnEncoder *encoder)
{
    encoder->header.table_offset = encoder->block_headers.length + encoder->blocks.length;
}

static bool finish_plain_strings(Context *cx, ColumnEncoder *encoder)
{
    const String *strings = (const String *)encoder->values.data;
    size_t bytes = 0;
    for (size_t row = 0; row < encoder->waiting; row++) {
        bytes += strings[row].length;
        if (!is_null(encoder, row))
            distinct_sketch_add(&encoder->distinct, hash_bytes(strings[row].data, strings[row].length));
    }
    if (bytes < SYMBOLS_FROM_BYTES)
        return add_byte_blocks(cx, encoder, NULL);
    const SymbolEncoder *symbols = symbols_learn(cx, &encoder->strings, strings, encoder->waiting);
    if (!symbols || !symbols_pay(symbols))
        return symbols && add_byte_blocks(cx, encoder, NULL);
    if (!add_byte_blocks(cx, encoder, symbols))
        return false;
    encoder->header.has_symbols = true;
    start_table(encoder);
    return buffer_append(cx, &encoder->blocks, symbols_table(symbols), sizeof(SymbolTable));
}

static bool finish_dictionary(Context *cx, ColumnEncoder *encoder)
{
    static const SortColumn ascending = {0};
    size_t count = string_pool_count(&encoder->pool);
    Vector entries = {PHYSICAL_STRING, VECTOR_FLAT, {encoder->pool.entries.data}};
    uint32_t *order = scratch_array(cx, &encoder->strings, uint32_t, count + 1);
    uint32_t *ranks = scratch_array(cx, &encoder->strings, uint32_t, count + 1);
    if (!order || !ranks)
        return false;
    order[0] = ranks[0] = 0;
    if (count > 1 && !sort_rows(cx, &entries, (SortOrder){&ascending, 1}, count, order))
        return false;
    for (size_t rank = 0; rank < count; rank++)
        ranks[order[rank]] = (uint32_t)rank;
    encoder->header.form = FORM_DICTIONARY;
    encoder->header.entry_count = (uint32_t)count;
    if (!add_image_blocks(cx, encoder, ranks))
        return false;
    start_table(encoder);
    for (size_t rank = 0; rank < count; rank++)
        buffer_append(cx, &encoder->blocks, &(uint32_t){(uint32_t)entries.strings[order[rank]].length},
                      sizeof(uint32_t));
    for (size_t rank = 0; rank < count; rank++) {
        String entry = entries.strings[order[rank]];
        distinct_sketch_add(&encoder->distinct, hash_bytes(entry.data, entry.length));
        buffer_append(cx, &encoder->blocks, entry.data, entry.length);
    }
    return pad_to_word(cx, &encoder->blocks) && !failed(cx);
}

static bool finish_strings(Context *cx, ColumnEncoder *encoder)
{
    size_t distinct = string_pool_count(&encoder->pool);
    bool too_varied = distinct > SMALL_DICTIONARY && distinct * ROWS_PER_ENTRY > encoder->waiting;
    if (too_varied && !encoder->needs_order && !leave_pool(cx, encoder))
        return false;
    return encoder->has_left_pool ? finish_plain_strings(cx, encoder) : finish_dictionary(cx, encoder);
}

static bool wides_fit_images(const ColumnEncoder *encoder)
{
    const Int128 *wides = (const Int128 *)encoder->values.data;
    for (size_t row = 0; row < encoder->waiting; row++) {
        if (wides[row] != (int64_t)wides[row] && !is_null(encoder, row))
            return false;
    }
    return true;
}

bool column_encoder_finish(Context *cx, ColumnEncoder *encoder)
{
    if (encoder->header.physical == PHYSICAL_INT64)
        return pack_waiting_integers(cx, encoder);
    if (encoder->header.physical == PHYSICAL_STRING)
        return finish_strings(cx, encoder);
    sketch_waiting_numbers(encoder);
    if (encoder->header.physical == PHYSICAL_DOUBLE)
        double_form_choose((const double *)encoder->values.data, nulls_from(encoder, 0), encoder->waiting,
                           &encoder->header);
    else if (!wides_fit_images(encoder))
        return add_byte_blocks(cx, encoder, NULL);
    return add_image_blocks(cx, encoder, NULL);
}
