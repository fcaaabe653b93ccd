#include "catalog/entry.h"

static void release_entry(void *self)
{
    Entry *entry = self;
    for (size_t i = 0; i < entry->object.parts.count; i++) {
        part_release(entry->object.parts.items[i].part);
        counted_release(entry->holdings[i].marks);
    }
    for (size_t i = 0; i < entry->table.columns.count; i++)
        counted_release(atomic_load_explicit(&entry->statistics[i], memory_order_relaxed));
    counted_release(entry->history);
    counted_release(entry->definition);
}

Entry *entry_new(Context *cx, Definition *definition, const Entry *from, size_t capacity)
{
    bool is_table = definition->object.kind == OBJECT_TABLE;
    size_t columns = is_table ? definition->table.columns.count : 0;
    size_t size = sizeof(Entry) + capacity * (sizeof(PartRef) + sizeof(Holding)) + columns * sizeof(KeptStatistics *);
    Entry *entry = counted_new(cx, size, release_entry);
    if (!entry)
        return NULL;
    entry->definition = counted_retain(definition);
    entry->object = definition->object;
    entry->object.parts.items = (PartRef *)(entry + 1);
    entry->holdings = (Holding *)(entry->object.parts.items + capacity);
    entry->statistics = (void *)(entry->holdings + capacity);
    if (is_table)
        entry->table = definition->table;
    if (from) {
        entry->object.version = from->object.version;
        entry->table.version = from->table.version;
        entry->table.last_append = from->table.last_append;
        entry->table.last_delete = from->table.last_delete;
        entry->history = counted_retain(from->history);
    }
    return counted_defer(cx, entry);
}

Entry *entry_copy(Context *cx, Definition *definition, const Entry *from, size_t extra)
{
    size_t count = from ? from->object.parts.count : 0;
    Entry *entry = entry_new(cx, definition, from, count + extra);
    for (size_t i = 0; entry && i < count; i++)
        entry_append(entry, from->object.parts.items[i].part, from->holdings[i]);
    return entry;
}

Holding holding_new(uint64_t first_commit, uint64_t last_commit)
{
    static _Atomic uint64_t last_serial;
    return (Holding){atomic_fetch_add(&last_serial, 1) + 1, first_commit, last_commit};
}

static void move_tail(Entry *entry, size_t from, size_t to)
{
    PartList *parts = &entry->object.parts;
    size_t count = parts->count - from;
    if (count) {
        memmove(parts->items + to, parts->items + from, count * sizeof(PartRef));
        memmove(entry->holdings + to, entry->holdings + from, count * sizeof(Holding));
    }
    parts->count = to + count;
}

void entry_insert(Entry *entry, size_t position, Part *part, Holding holding)
{
    move_tail(entry, position, position + 1);
    uint64_t commit = holding.first_commit == holding.last_commit ? holding.first_commit : 0;
    entry->object.parts.items[position] = (PartRef){part_retain(part), commit};
    entry->holdings[position] = holding;
    entry->holdings[position].marks = NULL;
    if (holding.marks)
        entry_set_marks(entry, position, holding.marks);
}

void entry_remove(Entry *entry, size_t position)
{
    part_release(entry->object.parts.items[position].part);
    counted_release(entry->holdings[position].marks);
    move_tail(entry, position + 1, position);
}

ptrdiff_t entry_find(const Entry *entry, uint64_t serial)
{
    for (size_t i = 0; i < entry->object.parts.count; i++)
        if (entry->holdings[i].serial == serial)
            return (ptrdiff_t)i;
    return -1;
}

void entry_set_marks(Entry *entry, size_t position, Marks *marks)
{
    Marks *replaced = entry->holdings[position].marks;
    entry->holdings[position].marks = counted_retain(marks);
    entry->object.parts.items[position].deleted = marks->words;
    entry->object.parts.items[position].deleted_count = marks->count;
    counted_release(replaced);
}

bool entry_delete_row(Context *cx, Entry *entry, size_t position, uint32_t row)
{
    PartRef *ref = &entry->object.parts.items[position];
    Holding *holding = &entry->holdings[position];
    if (!holding->marks || !counted_is_unique(holding->marks)) {
        Marks *copy = marks_copy(cx, holding->marks, part_row_count(ref->part));
        if (!copy)
            return false;
        counted_release(holding->marks);
        holding->marks = copy;
        ref->deleted = copy->words;
    }
    holding->marks->words[row / 64] |= UINT64_C(1) << (row % 64);
    ref->deleted_count = ++holding->marks->count;
    return true;
}

void entry_settle(Entry *entry)
{
    if (entry->object.kind != OBJECT_TABLE || entry->table.parts.items)
        return;
    entry->table.row_count = 0;
    for (size_t i = entry->object.parts.count; i-- > 0;) {
        size_t live = entry_live_rows(entry, i);
        entry->table.row_count += live;
        if (live == 0)
            entry_remove(entry, i);
    }
    entry->table.parts = entry->object.parts;
}
