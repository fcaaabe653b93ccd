#include "storage/scan/row_reader.h"

enum {
    /* Work is done per entry of a dictionary, so a large one is handed on only if the scan has many rows for each. */
    SMALL_DICTIONARY = 4096,
    ROWS_PER_ENTRY = 4
};

static size_t place_of(const RowReader *reader, size_t column)
{
    return reader->places ? reader->places[column] : column;
}

/* A SIMD store that straddles two cache lines takes twice as long. */
static void *allocate_aligned(Context *cx, size_t bytes)
{
    char *memory = scratch_array(cx, &cx->arena, char, bytes + CACHE_LINE);
    return memory ? memory + -(uintptr_t)memory % CACHE_LINE : NULL;
}

bool row_reader_init(Context *cx, RowReader *reader, const Scan *scan, const size_t *places, size_t count,
                     Arena *strings)
{
    *reader = (RowReader){.places = places,
                          .batch = {scratch_array(cx, &cx->arena, Vector, count), count},
                          .buffers = scratch_array(cx, &cx->arena, Vector, count),
                          .capacity = scan->largest_batch,
                          .strings = strings};
    size_t rows = reader->capacity + PACKED_WRITE_SLACK;
    for (size_t i = 0; i < count && !failed(cx); i++) {
        Physical physical = physical_of(scan->spec.columns[place_of(reader, i)].type);
        reader->buffers[i] = (Vector){physical,
                                      VECTOR_FLAT,
                                      {allocate_aligned(cx, rows * physical_width(physical))},
                                      scratch_array(cx, &cx->arena, uint8_t, rows)};
    }
    return !failed(cx);
}

static bool gives_codes(const PartColumn *column, size_t rows)
{
    size_t entries = column->dictionary.count;
    return column->header.form == FORM_DICTIONARY && (entries <= SMALL_DICTIONARY || entries * ROWS_PER_ENTRY <= rows);
}

void row_reader_start(RowReader *reader, const PartPlan *plan)
{
    arena_reset(reader->strings);
    reader->plan = plan;
    reader->batch.count = 0;
    for (size_t i = 0; i < reader->batch.column_count; i++) {
        const PartColumn *column = plan->columns[place_of(reader, i)];
        Vector *vector = &reader->batch.columns[i];
        *vector = reader->buffers[i];
        if (gives_codes(column, plan->rows))
            *vector = (Vector){PHYSICAL_STRING, VECTOR_DICTIONARY, {vector->values}, NULL, &column->dictionary};
        else if (column->header.null_count == 0)
            vector->nulls = NULL;
    }
}

static bool read_column(Context *cx, RowReader *reader, size_t index, const StripeRows *rows, size_t first, size_t end)
{
    const PartColumn *column = reader->plan->columns[place_of(reader, index)];
    bool as_blanks = column->symbols && reader->may_be_blank && reader->may_be_blank[index];
    Vector out = vector_slice(reader->batch.columns[index], reader->batch.count);
    for (size_t i = first; i < end; i++) {
        Selection *selection = &rows->selections[i];
        if (selection->count == 0)
            continue;
        if (!(as_blanks ? column_decode_blanks : column_decode)(cx, reader->strings, column,
                                                                rows->stripe.first_block + i, selection_rows(selection),
                                                                selection->count, out))
            return false;
        out = vector_slice(out, selection->count);
    }
    return true;
}

bool row_reader_add(Context *cx, RowReader *reader, const StripeRows *rows, size_t *next, uint64_t *bytes_read)
{
    size_t first = *next, end = first, added = 0;
    for (; end < rows->stripe.block_count; added += rows->selections[end++].count) {
        if (reader->batch.count + added + rows->selections[end].count > reader->capacity)
            break;
    }
    for (size_t i = 0; i < reader->batch.column_count && added > 0; i++) {
        const PartColumn *column = reader->plan->columns[place_of(reader, i)];
        *bytes_read += column->header.size * added / column->rows;
        if (!read_column(cx, reader, i, rows, first, end))
            return false;
    }
    reader->batch.count += added;
    *next = end;
    return true;
}

const Batch *row_reader_finish(RowReader *reader)
{
    for (size_t i = 0; i < reader->batch.column_count; i++) {
        Vector *vector = &reader->batch.columns[i];
        if (vector->nulls && !memchr(vector->nulls, 1, reader->batch.count))
            vector->nulls = NULL;
    }
    return &reader->batch;
}
