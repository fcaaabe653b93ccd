#include "vector/column_store.h"

enum {
    /* Up to this size, each entry of a dictionary is copied once and shared by its rows. */
    LARGEST_SHARED_DICTIONARY = 1 << 16,
    ENTRIES_PER_ROW = 8
};

struct StoredColumn {
    Buffer values;
    Buffer nulls;           /* empty until a vector with nulls arrives */
    uint64_t dictionary_id; /* whose entries `copies` holds */
    Buffer copies;          /* a String for each entry; no data until it is copied */
    size_t rows_unshared;   /* appended from dictionaries since `copies` was last set up */
};

static void release(void *store)
{
    column_store_release(store);
}

ColumnStore *column_store_new(Context *cx, const Physical *physicals, size_t column_count)
{
    ColumnStore *store = arena_new(cx, ColumnStore);
    Vector *columns = arena_array(cx, Vector, column_count);
    StoredColumn *stored = arena_array(cx, StoredColumn, column_count);
    if (!store || !columns || !stored)
        return NULL;
    *store = (ColumnStore){columns, column_count, 0, stored, {.budget = cx->arena.budget}};
    for (size_t i = 0; i < column_count; i++) {
        columns[i].physical = physicals[i];
        stored[i].values = stored[i].nulls = stored[i].copies = buffer_for(cx);
    }
    return context_defer(cx, release, store) ? store : NULL;
}

/* Makes room for more rows in one column, and points `room` at it. */
static bool extend_column(Context *cx, ColumnStore *store, size_t index, size_t count, bool nullable, Vector *room)
{
    StoredColumn *stored = &store->stored[index];
    Vector *column = &store->columns[index];
    size_t width = physical_width(column->physical);
    stored->values.length = store->count * width;
    if (!buffer_extend(cx, &stored->values, count * width))
        return false;
    column->values = stored->values.data;
    if (nullable || column->nulls) {
        stored->nulls.length = column->nulls ? store->count : 0;
        if (!buffer_extend(cx, &stored->nulls, store->count + count - stored->nulls.length))
            return false;
        if (!column->nulls)
            memset(stored->nulls.data, 0, store->count);
        column->nulls = (uint8_t *)stored->nulls.data;
    }
    *room = vector_slice(*column, store->count);
    return true;
}

/* Starts sharing only once enough rows have come to pay for clearing the table of copies. */
static bool can_share_entries(Context *cx, StoredColumn *stored, const Vector *in, size_t count)
{
    if (in->shape != VECTOR_DICTIONARY || in->dictionary->count > LARGEST_SHARED_DICTIONARY)
        return false;
    if (stored->dictionary_id == in->dictionary->id)
        return true;
    stored->rows_unshared += count;
    if (stored->rows_unshared * ENTRIES_PER_ROW < in->dictionary->count)
        return false;
    stored->copies.length = 0;
    if (!buffer_extend(cx, &stored->copies, in->dictionary->count * sizeof(String)))
        return false;
    memset(stored->copies.data, 0, stored->copies.length);
    stored->dictionary_id = in->dictionary->id;
    stored->rows_unshared = 0;
    return true;
}

static bool keep_strings(Context *cx, ColumnStore *store, StoredColumn *stored, const Vector *in, const uint32_t *rows,
                         size_t count, Vector *room)
{
    if (!can_share_entries(cx, stored, in, count))
        return !failed(cx) && vector_keep_strings(cx, &store->strings, room, count);
    String *copies = (String *)stored->copies.data;
    for (size_t i = 0; i < count; i++) {
        String *copy = &copies[in->codes[rows ? rows[i] : i]];
        if (UNLIKELY(!copy->data)) {
            Value value = vector_get(room, i);
            if (!value_keep(cx, &store->strings, PHYSICAL_STRING, &value))
                return false;
            *copy = value.string;
        }
        room->strings[i] = *copy;
    }
    return true;
}

static bool has_room_for(Context *cx, const ColumnStore *store, size_t count)
{
    if (store->count + count < UINT32_MAX)
        return true;
    return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "an operator cannot hold more than %u rows in memory", UINT32_MAX - 1);
}

bool column_store_append(Context *cx, ColumnStore *store, const Vector *columns, const uint32_t *rows, size_t count)
{
    if (!has_room_for(cx, store, count))
        return false;
    for (size_t i = 0; i < store->column_count && count > 0; i++) {
        Vector room;
        if (!extend_column(cx, store, i, count, vector_may_have_nulls(&columns[i]), &room))
            return false;
        vector_copy(&columns[i], rows, count, &room);
        if (room.physical == PHYSICAL_STRING &&
            !keep_strings(cx, store, &store->stored[i], &columns[i], rows, count, &room))
            return false;
    }
    store->count += count;
    return true;
}

static void swap_column(ColumnStore *a, ColumnStore *b, size_t index)
{
    Vector column = a->columns[index];
    StoredColumn stored = a->stored[index];
    a->columns[index] = b->columns[index];
    a->stored[index] = b->stored[index];
    b->columns[index] = column;
    b->stored[index] = stored;
}

bool column_store_absorb(Context *cx, ColumnStore *into, ColumnStore *from)
{
    if (!has_room_for(cx, into, from->count))
        return false;
    for (size_t i = 0; i < into->column_count && from->count > 0; i++) {
        if (into->count == 0) {
            swap_column(into, from, i);
            continue;
        }
        Vector room;
        if (!extend_column(cx, into, i, from->count, from->columns[i].nulls != NULL, &room))
            return false;
        vector_copy(&from->columns[i], NULL, from->count, &room);
        buffer_free(&from->stored[i].values);
    }
    into->count += from->count;
    arena_adopt(&into->strings, &from->strings);
    column_store_release(from);
    return true;
}

void column_store_view(const ColumnStore *store, size_t first, Batch *batch)
{
    batch->column_count = store->column_count;
    batch->count = first < store->count ? MIN(store->count - first, (size_t)VECTOR_CAPACITY) : 0;
    for (size_t i = 0; i < store->column_count && batch->count > 0; i++)
        batch->columns[i] = vector_slice(store->columns[i], first);
}

size_t column_store_bytes(const ColumnStore *store)
{
    size_t bytes = store->strings.size;
    for (size_t i = 0; i < store->column_count; i++)
        bytes += store->stored[i].values.capacity + store->stored[i].nulls.capacity;
    return bytes;
}

void column_store_clear(ColumnStore *store)
{
    store->count = 0;
    arena_reset(&store->strings);
    for (size_t i = 0; i < store->column_count; i++) {
        store->columns[i].nulls = NULL;
        store->stored[i].dictionary_id = 0;
    }
}

void column_store_release(ColumnStore *store)
{
    column_store_clear(store);
    arena_free(&store->strings);
    for (size_t i = 0; i < store->column_count; i++) {
        store->columns[i].values = NULL;
        buffer_free(&store->stored[i].values);
        buffer_free(&store->stored[i].nulls);
        buffer_free(&store->stored[i].copies);
    }
}
