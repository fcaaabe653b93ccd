#include "catalog/key_search.h"

#include "catalog/marks.h"

enum {
    /* From this many keys on, it pays to compare their bounds with each part's. */
    KEYS_WORTH_BOUNDING = 64
};

/* The least and the greatest of one column of the keys. Both are NULL if any key is NULL there. */
static KeyBounds bound_column(const Vector *keys, size_t count)
{
    if (keys->shape == VECTOR_FLAT && keys->physical == PHYSICAL_INT64 && !keys->nulls) {
        int64_t low = INT64_MAX, high = INT64_MIN;
        for (size_t i = 0; i < count; i++) {
            low = MIN(low, keys->integers[i]);
            high = MAX(high, keys->integers[i]);
        }
        return (KeyBounds){{.integer = low}, {.integer = high}};
    }
    KeyBounds bounds = {vector_get(keys, 0), vector_get(keys, 0)};
    for (size_t i = 0; i < count; i++) {
        Value key = vector_get(keys, i);
        if (key.is_null)
            return (KeyBounds){key, key};
        if (value_compare(keys->physical, key, bounds.high) > 0)
            bounds.high = key;
        else if (value_compare(keys->physical, key, bounds.low) < 0)
            bounds.low = key;
    }
    return bounds;
}

/* NULL if they would not pay. */
static const KeyBounds *bound_keys(Context *cx, Arena *arena, const Batch *keys)
{
    KeyBounds *bounds =
        keys->count >= KEYS_WORTH_BOUNDING ? scratch_array(cx, arena, KeyBounds, keys->column_count) : NULL;
    for (size_t i = 0; bounds && i < keys->column_count; i++)
        bounds[i] = bound_column(&keys->columns[i], keys->count);
    return bounds;
}

/* A part written before the key was extended holds NULL in the columns that it lacks. */
static bool search_part(Context *cx, const Table *table, Part *part, const Vector *keys, size_t count, uint32_t *rows)
{
    const StoredColumnId *stored_key;
    size_t stored_count;
    if (!part_sort_key(cx, part, &stored_key, &stored_count) || !part_find_keys(cx, part, keys, count, rows))
        return false;
    for (size_t column = stored_count; column < table->key.count; column++)
        for (size_t i = 0; i < count; i++)
            rows[i] = vector_get(&keys[column], i).is_null ? rows[i] : PART_NO_ROW;
    return true;
}

/* The keys that have not been found yet. */
typedef struct Sought {
    Batch keys;
    uint32_t places[VECTOR_CAPACITY]; /* of each among all the keys */
    Arena scratch;
} Sought;

static bool search_live_rows(Context *cx, const Table *table, PartList parts, size_t part, Sought *sought,
                             int64_t *addresses)
{
    uint32_t rows[VECTOR_CAPACITY], left[VECTOR_CAPACITY];
    size_t count = sought->keys.count, left_count = 0;
    if (!search_part(cx, table, parts.items[part].part, sought->keys.columns, count, rows))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (rows[i] != PART_NO_ROW && !row_is_marked(parts.items[part].deleted, rows[i])) {
            addresses[sought->places[i]] = address_of(part, rows[i]);
        } else {
            sought->places[left_count] = sought->places[i];
            left[left_count++] = i;
        }
    }
    Batch all = sought->keys;
    sought->keys.count = left_count;
    return left_count == 0 || left_count == count ||
           batch_take(cx, &sought->scratch, &all, left, left_count, &sought->keys);
}

/* Oldest first: those parts hold most of the keys, and are the likeliest to be ruled out by their bounds. */
bool find_keys(Context *cx, const Table *table, PartList parts, const Vector *keys, size_t count, int64_t *addresses)
{
    Sought sought;
    sought.keys = (Batch){(Vector *)keys, table->key.count, count};
    sought.scratch = (Arena){.budget = cx->arena.budget};
    for (uint32_t i = 0; i < count; i++) {
        addresses[i] = NO_ADDRESS;
        sought.places[i] = i;
    }
    const KeyBounds *bounds = bound_keys(cx, &sought.scratch, &sought.keys);
    for (size_t part = 0; part < parts.count && sought.keys.count > 0 && !failed(cx); part++)
        if (!bounds || part_may_hold_keys(cx, parts.items[part].part, bounds))
            search_live_rows(cx, table, parts, part, &sought, addresses);
    arena_free(&sought.scratch);
    return !failed(cx);
}

bool read_column(Context *cx, Arena *arena, const TableColumn *column, Part *part, const uint32_t *rows, size_t count,
                 Vector *out)
{
    return part_read(cx, arena, part, column->id, physical_of(column->type), column->missing, rows, count, out);
}

const Vector *read_keys(Context *cx, Arena *arena, const Table *table, Part *part, const uint32_t *rows, size_t count)
{
    Vector *keys = scratch_array(cx, arena, Vector, table->key.count);
    for (size_t i = 0; keys && i < table->key.count; i++)
        if (!read_column(cx, arena, &table->columns.items[table->key.items[i]], part, rows, count, &keys[i]))
            return NULL;
    return keys;
}

bool read_addressed(Context *cx, Arena *arena, const Table *table, size_t position, const int64_t *addresses,
                    size_t count, Vector *out)
{
    uint32_t waiting[VECTOR_CAPACITY], places[VECTOR_CAPACITY], rows[VECTOR_CAPACITY];
    size_t waiting_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (addresses[i] != NO_ADDRESS)
            waiting[waiting_count++] = i;
    while (waiting_count > 0) {
        size_t part = address_part(addresses[waiting[0]]), taken = 0, left = 0;
        for (size_t i = 0; i < waiting_count; i++) {
            uint32_t place = waiting[i];
            if (address_part(addresses[place]) == part) {
                rows[taken] = address_row(addresses[place]);
                places[taken++] = place;
            } else {
                waiting[left++] = place;
            }
        }
        waiting_count = left;
        Vector values;
        if (!read_column(cx, arena, &table->columns.items[position], table->parts.items[part].part, rows, taken,
                         &values))
            return false;
        vector_scatter(&values, places, taken, out);
    }
    return true;
}

static bool has_any_key(Context *cx, Arena *scratch, const Table *table, PartRef source, size_t first, PartRef searched)
{
    uint32_t rows[VECTOR_CAPACITY];
    int64_t addresses[VECTOR_CAPACITY];
    size_t end = MIN(first + VECTOR_CAPACITY, part_row_count(source.part)), count = 0;
    for (uint32_t row = (uint32_t)first; row < end; row++)
        if (!row_is_marked(source.deleted, row))
            rows[count++] = row;
    const Vector *keys = count ? read_keys(cx, scratch, table, source.part, rows, count) : NULL;
    if (!keys || !find_keys(cx, table, (PartList){&searched, 1}, keys, count, addresses))
        return false;
    for (size_t i = 0; i < count; i++)
        if (addresses[i] != NO_ADDRESS)
            return true;
    return false;
}

bool parts_share_key(Context *cx, const Table *table, PartRef a, PartRef b, bool *shared)
{
    if (part_row_count(a.part) > part_row_count(b.part))
        return parts_share_key(cx, table, b, a, shared);
    Arena scratch = {.budget = cx->arena.budget};
    *shared = false;
    for (size_t first = 0; first < part_row_count(a.part) && !*shared && !failed(cx); first += VECTOR_CAPACITY) {
        arena_reset(&scratch);
        *shared = has_any_key(cx, &scratch, table, a, first, b);
    }
    arena_free(&scratch);
    return !failed(cx);
}
