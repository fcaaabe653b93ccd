#include "storage/part_writer.h"

#include <stdlib.h>

#include "storage/column_encoder.h"
#include "storage/part_memory.h"
#include "vector/column_store.h"
#include "vector/sort.h"

enum {
    MAX_PENDING_BYTES = 384 << 20,
    TIGHT_PENDING_BYTES = 8 << 20 /* enough for a part once memory is short */
};

struct PartWriter {
    PartLayout layout;
    PartSink sink;
    void *argument;
    ColumnEncoder *encoders;
    size_t encoded_rows;
    ColumnStore *unsorted; /* rows wait here if the layout has a key */
    Arena scratch;
};

static void free_encoders(void *argument)
{
    PartWriter *writer = argument;
    for (size_t i = 0; i < writer->layout.column_count; i++)
        column_encoder_reset(&writer->encoders[i]);
    writer->encoded_rows = 0;
    arena_free(&writer->scratch);
}

static bool init_encoders(Context *cx, PartWriter *writer, const PartLayout *layout)
{
    *writer = (PartWriter){.layout = *layout, .scratch = {.budget = cx->arena.budget}};
    writer->encoders = scratch_array(cx, &cx->arena, ColumnEncoder, layout->column_count);
    if (!writer->encoders)
        return false;
    for (size_t i = 0; i < layout->column_count; i++)
        column_encoder_init(&writer->encoders[i], cx->arena.budget, layout->ids[i], layout->physicals[i]);
    for (size_t i = 0; i < layout->key_count; i++)
        writer->encoders[layout->key[i]].needs_order = true;
    return true;
}

/* Encodes the given rows of vectors of any shape; NULL for `rows` means the first `count`. */
static bool encode_rows(Context *cx, PartWriter *writer, const Vector *columns, const uint32_t *rows, size_t count)
{
    for (size_t i = 0; i < writer->layout.column_count; i++) {
        for (size_t first = 0; first < count; first += BLOCK_ROWS) {
            size_t step = MIN(count - first, (size_t)BLOCK_ROWS);
            Vector values = rows ? columns[i] : vector_slice(columns[i], first);
            arena_reset(&writer->scratch);
            if ((rows && !vector_take(cx, &writer->scratch, &values, rows + first, step, &values)) ||
                !column_encoder_append(cx, &writer->scratch, &writer->encoders[i], &values, step))
                return false;
        }
    }
    writer->encoded_rows += count;
    return true;
}

static size_t keep_last_of_each_key(SortOrder order, const Vector *columns, uint32_t *rows, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == count || compare_rows(order, columns, rows[i], columns, rows[i + 1]) != 0)
            rows[kept++] = rows[i];
    }
    return kept;
}

static bool encode_sorted(Context *cx, PartWriter *writer, const Vector *columns, size_t count)
{
    const PartLayout *layout = &writer->layout;
    if (layout->key_count == 0 || layout->is_sorted || count == 1)
        return encode_rows(cx, writer, columns, NULL, count);
    Arena arena = {.budget = cx->arena.budget};
    SortColumn *keys = scratch_array(cx, &arena, SortColumn, layout->key_count);
    Vector *key_values = scratch_array(cx, &arena, Vector, layout->key_count);
    uint32_t *rows = scratch_array(cx, &arena, uint32_t, count);
    for (size_t i = 0; !failed(cx) && i < layout->key_count; i++) {
        if (vector_flatten(cx, &arena, &columns[layout->key[i]], count, &key_values[i]))
            keys[i] = (SortColumn){.column = (uint32_t)i};
    }
    SortOrder order = {keys, layout->key_count};
    bool encoded = !failed(cx) && sort_rows(cx, key_values, order, count, rows);
    if (encoded && layout->last_of_key_wins)
        count = keep_last_of_each_key(order, key_values, rows, count);
    encoded = encoded && encode_rows(cx, writer, columns, rows, count);
    arena_free(&arena);
    return encoded;
}

static void write_directory(const PartWriter *writer, char *bytes)
{
    const PartLayout *layout = &writer->layout;
    PartHeader *header = (PartHeader *)bytes;
    *header = (PartHeader){.version = PART_VERSION,
                           .row_count = (uint32_t)writer->encoded_rows,
                           .column_count = (uint32_t)layout->column_count,
                           .key_count = (uint32_t)layout->key_count};
    memcpy(header->magic, PART_MAGIC, sizeof header->magic);
    char *next = (char *)(header + 1);
    for (size_t i = 0; i < layout->column_count; i++)
        next = mempcpy(next, &writer->encoders[i].header, sizeof(ColumnHeader));
    for (size_t i = 0; i < layout->column_count; i++)
        next = mempcpy(next, &writer->encoders[i].distinct, sizeof(DistinctSketch));
    memset(next, 0, round_to_word(layout->key_count * sizeof(StoredColumnId)));
    for (size_t i = 0; i < layout->key_count; i++)
        next = mempcpy(next, &layout->ids[layout->key[i]], sizeof(StoredColumnId));
    header->checksum = part_directory_checksum(header);
}

static Part *assemble(Context *cx, PartWriter *writer)
{
    size_t count = writer->layout.column_count, size = part_directory_size(count, writer->layout.key_count);
    for (size_t i = 0; i < count; i++) {
        ColumnEncoder *encoder = &writer->encoders[i];
        if (!column_encoder_finish(cx, encoder))
            return NULL;
        encoder->header.offset = size;
        encoder->header.size = encoder->block_headers.length + encoder->blocks.length;
        size += encoder->header.size;
    }
    char *bytes = malloc(size + PACKED_READ_SLACK);
    if (!bytes) {
        context_record_out_of_memory(cx);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        ColumnEncoder *encoder = &writer->encoders[i];
        char *chunk = bytes + encoder->header.offset;
        memcpy(mempcpy(chunk, encoder->block_headers.data, encoder->block_headers.length), encoder->blocks.data,
               encoder->blocks.length);
        encoder->header.checksum = hash_bytes(chunk, encoder->header.size);
    }
    memset(bytes + size, 0, PACKED_READ_SLACK);
    write_directory(writer, bytes);
    return part_adopt(cx, bytes, size + PACKED_READ_SLACK);
}

Part *part_encode(Context *cx, const PartLayout *layout, const Vector *columns, size_t count)
{
    PartWriter writer;
    if (!init_encoders(cx, &writer, layout))
        return NULL;
    Part *part = encode_sorted(cx, &writer, columns, count) ? assemble(cx, &writer) : NULL;
    free_encoders(&writer);
    return part;
}

PartWriter *part_writer_new(Context *cx, const PartLayout *layout, PartSink sink, void *argument)
{
    PartWriter *writer = arena_new(cx, PartWriter);
    if (!writer || !init_encoders(cx, writer, layout) || !context_defer(cx, free_encoders, writer))
        return NULL;
    writer->sink = sink;
    writer->argument = argument;
    if (layout->part_rows == 0)
        writer->layout.part_rows = PART_TARGET_ROWS;
    if (layout->key_count > 0 && !layout->is_sorted)
        writer->unsorted = column_store_new(cx, layout->physicals, layout->column_count);
    return failed(cx) ? NULL : writer;
}

static size_t pending_rows(const PartWriter *writer)
{
    return writer->unsorted ? writer->unsorted->count : writer->encoded_rows;
}

static bool is_full(const Context *cx, const PartWriter *writer)
{
    size_t bytes = writer->unsorted ? column_store_bytes(writer->unsorted) : 0;
    for (size_t i = 0; i < writer->layout.column_count; i++)
        bytes += column_encoder_bytes(&writer->encoders[i]);
    return pending_rows(writer) >= writer->layout.part_rows || bytes > MAX_PENDING_BYTES ||
           (bytes > TIGHT_PENDING_BYTES && budget_is_tight(cx->arena.budget));
}

static bool end_part(Context *cx, PartWriter *writer, bool expects_more)
{
    if (writer->unsorted) {
        if (!encode_sorted(cx, writer, writer->unsorted->columns, writer->unsorted->count))
            return false;
        column_store_release(writer->unsorted);
    }
    Part *part = assemble(cx, writer);
    for (size_t i = 0; i < writer->layout.column_count; i++)
        (expects_more ? column_encoder_reuse : column_encoder_reset)(&writer->encoders[i]);
    writer->encoded_rows = 0;
    return part && writer->sink(cx, writer->argument, part);
}

bool part_writer_append(Context *cx, PartWriter *writer, const Batch *batch)
{
    bool appended = writer->unsorted ? column_store_append(cx, writer->unsorted, batch->columns, NULL, batch->count)
                                     : encode_rows(cx, writer, batch->columns, NULL, batch->count);
    return appended && (!is_full(cx, writer) || end_part(cx, writer, !budget_is_tight(cx->arena.budget)));
}

bool part_writer_flush(Context *cx, PartWriter *writer)
{
    bool is_ended = pending_rows(writer) == 0 || end_part(cx, writer, false);
    free_encoders(writer);
    return is_ended;
}
