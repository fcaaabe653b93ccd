/* entry.h: one version of an object: its definition and its parts. Counted. It is changed only between entry_copy
 * and entry_settle, by the one thread that has it; after that it is immutable. */
#pragma once
#include "catalog/definition.h"
#include "catalog/history.h"
#include "catalog/marks.h"
#include "storage/part.h"

/* What is kept beside each PartRef. */
typedef struct Holding {
    uint64_t serial; /* names the part while the process runs, even after it is freed */
    uint64_t first_commit, last_commit;
    Marks *marks;
} Holding;

typedef struct KeptStatistics {
    Counted counted;
    ColumnStatistics statistics;
} KeptStatistics;

typedef struct Entry {
    Counted counted;
    Definition *definition;
    Object object;
    Table table;       /* only of a table */
    Holding *holdings; /* one for each of object.parts */
    History *history;
    uint64_t logged_at;                    /* the last commit that changed it in any way, compaction included */
    _Atomic(KeptStatistics *) *statistics; /* one for each column */
} Entry;

static inline Entry *entry_of(const Object *object)
{
    return (Entry *)((char *)object - offsetof(Entry, object));
}

static inline Entry *entry_of_table(const Table *table)
{
    return (Entry *)((char *)table - offsetof(Entry, table));
}

/* With the versions and history of `from`, which may be NULL, and room for `capacity` parts. Released with cx. */
MUST_USE Entry *entry_new(Context *cx, Definition *definition, const Entry *from, size_t capacity);
/* The same with the parts of `from` too, and room for `extra` more. */
MUST_USE Entry *entry_copy(Context *cx, Definition *definition, const Entry *from, size_t extra);

/* For a part that no entry has held yet. */
Holding holding_new(uint64_t first_commit, uint64_t last_commit);

/* Retains the part and the marks. */
void entry_insert(Entry *entry, size_t position, Part *part, Holding holding);
void entry_remove(Entry *entry, size_t position);

static inline void entry_append(Entry *entry, Part *part, Holding holding)
{
    entry_insert(entry, entry->object.parts.count, part, holding);
}

/* The place of the part with that serial, or -1. */
ptrdiff_t entry_find(const Entry *entry, uint64_t serial);

void entry_set_marks(Entry *entry, size_t position, Marks *marks);

static inline bool entry_is_deleted(const Entry *entry, size_t position, uint32_t row)
{
    return row_is_marked(entry->object.parts.items[position].deleted, row);
}

/* The row must not be deleted yet. The first call for a part copies its marks. */
MUST_USE bool entry_delete_row(Context *cx, Entry *entry, size_t position, uint32_t row);

static inline size_t entry_live_rows(const Entry *entry, size_t position)
{
    const PartRef *ref = &entry->object.parts.items[position];
    return part_row_count(ref->part) - ref->deleted_count;
}

/* Drops a table's parts that have no rows left, and brings its counts up to date. Only the first call acts. */
void entry_settle(Entry *entry);
