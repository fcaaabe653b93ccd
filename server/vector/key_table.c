/* Open addressing, at most half full. A slot is 0, or the high half of a key's hash above its number plus one.
 * Rows are probed in rounds: each finds a slot with its tag, the keys are compared a column at a time, and the rare
 * rows whose tag misled them go round again from the next slot. */
#include "vector/key_table.h"

#include "base/pool.h"

enum {
    FEWEST_SLOTS = 16,
    PREFETCH_DISTANCE = 24,
    ROWS_PER_TASK = 32 * VECTOR_CAPACITY,
    SLOTS_PER_TASK = 1 << 19
};

/* What a row does at an empty slot. */
typedef enum Purpose {
    FINDING,
    INSERTING, /* it takes the next number */
    INDEXING   /* it is stored already, and competes with other threads' rows for the slot */
} Purpose;

static const uint64_t TAG_MASK = ~(uint64_t)UINT32_MAX;

typedef struct Probe {
    uint32_t pending[VECTOR_CAPACITY], candidates[VECTOR_CAPACITY], added[VECTOR_CAPACITY];
    uint32_t places[VECTOR_CAPACITY]; /* by row: the slot after the one that it is being compared with */
    size_t pending_count, candidate_count, added_count;
    size_t first_row; /* when indexing: the place of the batch among the stored rows */
} Probe;

static void release(void *table)
{
    key_table_release(table);
}

KeyTable *key_table_new(Context *cx, const Physical *physicals, size_t key_count)
{
    KeyTable *table = arena_new(cx, KeyTable);
    ColumnStore *keys = column_store_new(cx, physicals, key_count);
    if (!table || !keys)
        return NULL;
    *table = (KeyTable){keys, buffer_for(cx), buffer_for(cx), 0};
    return context_defer(cx, release, table) ? table : NULL;
}

/* They are not cleared. */
static bool replace_slots(Context *cx, KeyTable *table, size_t keys)
{
    size_t slot_count = FEWEST_SLOTS;
    while (slot_count <= keys * 2)
        slot_count *= 2;
    if (slot_count > UINT32_MAX)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a hash table cannot hold %zu keys", keys);
    buffer_free(&table->slots);
    table->slot_mask = 0;
    if (!buffer_extend(cx, &table->slots, slot_count * sizeof(uint64_t)))
        return false;
    table->slot_mask = slot_count - 1;
    return true;
}

bool key_table_reserve(Context *cx, KeyTable *table, size_t keys)
{
    if (keys * 2 <= table->slot_mask)
        return true;
    if (!replace_slots(cx, table, keys))
        return false;
    uint64_t *slots = memset(table->slots.data, 0, table->slots.length);
    size_t mask = table->slot_mask, count = table->keys->count;
    const uint64_t *hashes = (const uint64_t *)table->hashes.data;
    for (size_t number = 0; number < count; number++) {
        if (number + PREFETCH_DISTANCE < count)
            __builtin_prefetch(&slots[hashes[number + PREFETCH_DISTANCE] & mask]);
        size_t place = hashes[number] & mask;
        while (slots[place])
            place = (place + 1) & mask;
        slots[place] = (hashes[number] & TAG_MASK) | (number + 1);
    }
    return true;
}

static ALWAYS_INLINE uint64_t read_slot(const uint64_t *slot, Purpose purpose)
{
    return purpose == INDEXING ? __atomic_load_n(slot, __ATOMIC_RELAXED) : *slot;
}

/* Settles most rows by their first two slots. No branch depends on what those hold, so many loads are under way at
 * once, and the rows that are left pending find their slots in the cache. */
static ALWAYS_INLINE void probe_start(const KeyTable *table, Probe *probe, const uint64_t *hashes, size_t count,
                                      uint32_t *restrict numbers, Purpose purpose)
{
    const uint64_t *slots = (const uint64_t *)table->slots.data;
    size_t mask = table->slot_mask, candidates = 0, pending = 0;
    uint8_t has_tag[VECTOR_CAPACITY];
    for (size_t row = 0; row < count; row++) {
        __builtin_prefetch(&slots[hashes[MIN(row + PREFETCH_DISTANCE, count - 1)] & mask]);
        uint64_t hash = hashes[row], slot = read_slot(&slots[hash & mask], purpose);
        size_t place = (hash + ((slot != 0) & ((slot ^ hash) >> 32 != 0))) & mask;
        slot = read_slot(&slots[place], purpose);
        bool is_tagged = (slot != 0) & ((slot ^ hash) >> 32 == 0);
        numbers[row] = (uint32_t)slot - 1;
        has_tag[row] = is_tagged;
        probe->places[row] = (uint32_t)place + is_tagged;
    }
    for (uint32_t row = 0; row < count; row++) {
        size_t is_tagged = has_tag[row], is_open = purpose != FINDING || numbers[row] != KEY_NOT_FOUND;
        probe->candidates[candidates] = probe->pending[pending] = row;
        candidates += is_tagged;
        pending += is_open & (is_tagged ^ 1);
    }
    probe->candidate_count = candidates;
    probe->pending_count = pending;
}

/* Takes each pending row to a slot with its tag, or to an empty one, which it claims unless it is only finding. */
static ALWAYS_INLINE void probe_slots(const KeyTable *table, Probe *probe, const uint64_t *hashes, uint32_t *numbers,
                                      Purpose purpose)
{
    uint64_t *slots = (uint64_t *)table->slots.data;
    size_t mask = table->slot_mask, first_new = table->keys->count, count = probe->pending_count;
    size_t candidates = probe->candidate_count, added = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = probe->pending[i];
        uint64_t tag = hashes[row] & TAG_MASK;
        size_t place = probe->places[row] & mask;
        uint64_t slot;
        for (;; place = (place + 1) & mask) {
            slot = read_slot(&slots[place], purpose);
            /* A row that loses the race is left with the winner in `slot`. */
            if (purpose == INDEXING && !slot)
                __atomic_compare_exchange_n(&slots[place], &slot, tag | (probe->first_row + row + 1), false,
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED);
            if (!slot || (slot & TAG_MASK) == tag)
                break;
        }
        if (slot) {
            numbers[row] = (uint32_t)slot - 1;
            probe->places[row] = (uint32_t)place + 1;
            probe->candidates[candidates++] = row;
        } else if (purpose == INDEXING) {
            numbers[row] = (uint32_t)probe->first_row + row;
        } else if (purpose == INSERTING) {
            numbers[row] = (uint32_t)(first_new + added);
            probe->added[added++] = row;
            slots[place] = tag | (first_new + added);
        } else {
            numbers[row] = KEY_NOT_FOUND;
        }
    }
    probe->candidate_count = candidates;
    probe->added_count = added;
}

static void probe_compare(const KeyTable *table, Probe *probe, const Vector *keys, const uint32_t *numbers)
{
    probe->pending_count = 0;
    for (size_t i = 0; i < table->keys->column_count; i++) {
        probe->candidate_count = vector_match(&keys[i], &table->keys->columns[i], numbers, probe->candidates,
                                              probe->candidate_count, probe->pending, &probe->pending_count);
    }
    probe->candidate_count = 0;
}

static bool store_added(Context *cx, KeyTable *table, const Probe *probe, const Vector *keys, const uint64_t *hashes)
{
    uint64_t *stored = buffer_extend(cx, &table->hashes, probe->added_count * sizeof *stored);
    if (!stored)
        return false;
    for (size_t i = 0; i < probe->added_count; i++)
        stored[i] = hashes[probe->added[i]];
    return column_store_append(cx, table->keys, keys, probe->added, probe->added_count);
}

bool key_table_insert(Context *cx, KeyTable *table, const Vector *keys, const uint64_t *hashes, size_t count,
                      uint32_t *numbers)
{
    if (!key_table_reserve(cx, table, table->keys->count + count))
        return false;
    Probe probe;
    probe_start(table, &probe, hashes, count, numbers, INSERTING);
    while (probe.pending_count + probe.candidate_count > 0) {
        probe_slots(table, &probe, hashes, numbers, INSERTING);
        if (probe.added_count > 0 && !store_added(cx, table, &probe, keys, hashes))
            return false;
        probe_compare(table, &probe, keys, numbers);
    }
    return true;
}

typedef struct Indexing {
    KeyTable *table;
    uint32_t *numbers;
} Indexing;

static bool clear_slots(Context *cx, void *argument, size_t task, size_t lane)
{
    (void)cx, (void)lane;
    const KeyTable *table = argument;
    size_t first = task * SLOTS_PER_TASK, count = MIN(table->slot_mask + 1 - first, (size_t)SLOTS_PER_TASK);
    memset((uint64_t *)table->slots.data + first, 0, count * sizeof(uint64_t));
    return true;
}

static bool index_rows(Context *cx, void *argument, size_t task, size_t lane)
{
    (void)lane;
    const Indexing *indexing = argument;
    const KeyTable *table = indexing->table;
    Batch rows = {arena_array(cx, Vector, table->keys->column_count)};
    size_t end = MIN((task + 1) * ROWS_PER_TASK, table->keys->count);
    Probe probe;
    for (probe.first_row = task * ROWS_PER_TASK; probe.first_row < end && rows.columns; probe.first_row += rows.count) {
        uint64_t hashes[VECTOR_CAPACITY];
        uint32_t *numbers = indexing->numbers + probe.first_row;
        column_store_view(table->keys, probe.first_row, &rows);
        vector_hash(rows.columns, rows.column_count, rows.count, hashes);
        probe_start(table, &probe, hashes, rows.count, numbers, INDEXING);
        while (probe.pending_count + probe.candidate_count > 0) {
            probe_slots(table, &probe, hashes, numbers, INDEXING);
            probe_compare(table, &probe, rows.columns, numbers);
        }
    }
    return rows.columns != NULL;
}

static void release_slots(void *table)
{
    buffer_free(&((KeyTable *)table)->slots);
}

const KeyTable *key_table_of_rows(Context *cx, const ColumnStore *rows, size_t key_count, uint32_t *numbers)
{
    KeyTable *table = arena_new(cx, KeyTable);
    ColumnStore *keys = arena_new(cx, ColumnStore);
    if (!table || !keys)
        return NULL;
    *keys = (ColumnStore){rows->columns, key_count, rows->count};
    *table = (KeyTable){keys, .slots = buffer_for(cx)};
    bool is_built =
        context_defer(cx, release_slots, table) && replace_slots(cx, table, rows->count) &&
        parallel_for(cx, table->slot_mask / SLOTS_PER_TASK + 1, clear_slots, table) &&
        parallel_for(cx, (rows->count + ROWS_PER_TASK - 1) / ROWS_PER_TASK, index_rows, &(Indexing){table, numbers});
    return is_built ? table : NULL;
}

void key_table_find(const KeyTable *table, const Vector *keys, const uint64_t *hashes, size_t count, uint32_t *numbers)
{
    if (table->keys->count == 0) {
        memset(numbers, 0xFF, count * sizeof *numbers);
        return;
    }
    Probe probe;
    probe_start(table, &probe, hashes, count, numbers, FINDING);
    while (probe.pending_count + probe.candidate_count > 0) {
        probe_slots(table, &probe, hashes, numbers, FINDING);
        probe_compare(table, &probe, keys, numbers);
    }
}

size_t key_table_bytes(const KeyTable *table)
{
    return column_store_bytes(table->keys) + table->hashes.capacity + table->slots.capacity;
}

void key_table_clear(KeyTable *table)
{
    column_store_clear(table->keys);
    table->hashes.length = 0;
    if (table->slots.data)
        memset(table->slots.data, 0, table->slots.length);
}

void key_table_release(KeyTable *table)
{
    column_store_release(table->keys);
    buffer_free(&table->hashes);
    buffer_free(&table->slots);
    table->slot_mask = 0;
}
