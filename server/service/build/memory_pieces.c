#include "service/build/memory_pieces.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/clock.h"
#include "service/build/build.h"
#include "shared/calendar.h"
#include "storage/part.h"

enum {
    SLOT_COUNT = 256,
    MAX_BYTES = 64 << 20,
    MAX_ENTRY_BYTES = MAX_BYTES / 4,
    MAX_BUILD_BYTES = 256 << 20,
    /* The queries that read the table before one builds. It doubles after each build that served too few. */
    LEAST_PATIENCE = 2,
    MOST_PATIENCE = 1024,
    WORTHWHILE_QUERIES = 8
};

#define MAX_BUILD_TIME (2 * MICROS_PER_SECOND)

/* One state of an index's uncovered rows. */
typedef struct Entry {
    Context memory;
    atomic_size_t users;
    uint64_t version;
    RegionList regions;

    /* Under the store's lock. */
    SegmentList segments; /* empty until they are built */
    size_t bytes;
    uint64_t queries, last_query; /* the count starts again at the build */
    bool was_tried;
} Entry;

typedef struct IndexSlot {
    ObjectId model;
    uint32_t index, patience;
    uint64_t asked_at;
    Entry *entry; /* may be NULL */
} IndexSlot;

struct MemoryPieces {
    pthread_mutex_t lock;
    Budget *budget;
    uint64_t clock;
    size_t bytes;
    IndexSlot slots[SLOT_COUNT];
};

static void entry_release(void *argument)
{
    Entry *entry = argument;
    if (--entry->users > 0)
        return;
    context_free(&entry->memory);
    free(entry);
}

static Entry *entry_new(const UncoveredRows *rows)
{
    Entry *entry = calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    entry->users = 1;
    entry->version = rows->version;
    entry->regions.items = arena_copy(&entry->memory, rows->regions.items, rows->regions.count, sizeof(RowRegion));
    entry->regions.count = rows->regions.count;
    if (entry->regions.items)
        return entry;
    entry_release(entry);
    return NULL;
}

static bool stands_for(const Entry *entry, const UncoveredRows *rows)
{
    bool is_same = entry->version == rows->version && entry->regions.count == rows->regions.count;
    for (size_t i = 0; is_same && i < rows->regions.count; i++) {
        const RowRegion *a = &entry->regions.items[i], *b = &rows->regions.items[i];
        is_same =
            regions_have_same_range(a, b) && a->first_commit == b->first_commit && a->last_commit == b->last_commit;
    }
    return is_same;
}

static void empty_slot(MemoryPieces *store, IndexSlot *slot)
{
    Entry *entry = slot->entry;
    if (!entry)
        return;
    if (entry->was_tried)
        slot->patience = entry->segments.count && entry->queries >= WORTHWHILE_QUERIES
                             ? LEAST_PATIENCE
                             : MIN(slot->patience * 2, (uint32_t)MOST_PATIENCE);
    store->bytes -= entry->bytes;
    slot->entry = NULL;
    entry_release(entry);
}

static void empty_store(void *argument)
{
    MemoryPieces *store = argument;
    for (size_t i = 0; i < SLOT_COUNT; i++)
        empty_slot(store, &store->slots[i]);
}

MemoryPieces *memory_pieces_new(Context *cx, Budget *budget)
{
    MemoryPieces *store = arena_new(cx, MemoryPieces);
    if (!store)
        return NULL;
    pthread_mutex_init(&store->lock, NULL);
    store->budget = budget;
    return context_defer(cx, empty_store, store) ? store : NULL;
}

static IndexSlot *find_slot(MemoryPieces *store, const UncoveredRows *rows)
{
    for (size_t i = 0; i < SLOT_COUNT; i++)
        if (store->slots[i].model == rows->model->id && store->slots[i].index == rows->index->id)
            return &store->slots[i];
    return NULL;
}

static IndexSlot *oldest_slot(MemoryPieces *store, bool with_bytes)
{
    IndexSlot *oldest = NULL;
    for (IndexSlot *slot = store->slots; slot < store->slots + SLOT_COUNT; slot++)
        if ((!with_bytes || (slot->entry && slot->entry->bytes)) && (!oldest || slot->asked_at < oldest->asked_at))
            oldest = slot;
    return oldest;
}

/* Counts a query, once however many of its aggregates ask. Returns whether it is the one to build. */
static bool count_query(MemoryPieces *store, const UncoveredRows *rows, uint64_t query)
{
    IndexSlot *slot = find_slot(store, rows);
    if (!slot) {
        slot = oldest_slot(store, false);
        empty_slot(store, slot);
        *slot = (IndexSlot){rows->model->id, rows->index->id, LEAST_PATIENCE};
    }
    slot->asked_at = ++store->clock;
    if (slot->entry && slot->entry->version > rows->version)
        return false;
    if (!slot->entry || !stands_for(slot->entry, rows)) {
        empty_slot(store, slot);
        slot->entry = entry_new(rows);
    }
    Entry *entry = slot->entry;
    if (!entry || entry->last_query == query)
        return false;
    entry->last_query = query;
    if (++entry->queries <= slot->patience || entry->was_tried)
        return false;
    entry->was_tried = true;
    entry->queries = 0;
    return true;
}

static bool is_cancelled(void *control)
{
    return ((Control *)control)->cancelled;
}

/* Limits of its own, so that a build which is too much leaves the query the time and memory to do without it. */
static Control build_control(const MemoryPieces *store, Control *query)
{
    int64_t now = clock_monotonic();
    return (Control){.budget = {store->budget, MIN((size_t)MAX_BUILD_BYTES, budget_available(store->budget) / 2 + 1)},
                     .deadline =
                         now + (query->deadline ? MIN(MAX_BUILD_TIME, (query->deadline - now) / 4) : MAX_BUILD_TIME),
                     .is_abandoned = is_cancelled,
                     .abandoned_argument = query};
}

static bool keep_segment(Context *memory, const Segment *built, SegmentList *segments)
{
    const Piece *piece = &built->pieces.items[0];
    Segment kept = {.region = built->region, .unique = built->unique, .matched = built->matched};
    FieldList marked = {arena_copy(memory, piece->marked.items, piece->marked.count, sizeof(FieldId)),
                        piece->marked.count};
    for (size_t i = 0; i < built->parts.count; i++)
        if (!part_release_with(memory, part_retain(built->parts.items[i].part)))
            return false;
    return !failed(memory) && segment_add_piece(memory, &kept, piece->index, built->parts, marked) &&
           list_push(memory, segments, kept);
}

/* Only the one query that builds an entry touches its memory. */
static bool build_entry(Control *control, const UncoveredRows *rows, Entry *entry, SegmentList *segments)
{
    bool is_built = true;
    for (size_t i = 0; is_built && i < rows->regions.count; i++) {
        Context work;
        context_init(&work, control);
        Segment built;
        is_built = build_in_memory(&work, rows->snapshot, rows->model, rows->index, rows->regions.items[i], &built) &&
                   segments_bytes(*segments) + built.pieces.items[0].bytes <= MAX_ENTRY_BYTES &&
                   keep_segment(&entry->memory, &built, segments);
        context_free(&work);
    }
    return is_built;
}

/* A build that failed may have left parts in the entry, which count as any others. */
static void publish(MemoryPieces *store, const UncoveredRows *rows, Entry *entry, SegmentList segments, bool is_built)
{
    pthread_mutex_lock(&store->lock);
    const IndexSlot *slot = find_slot(store, rows);
    if (slot && slot->entry == entry) {
        entry->segments = is_built ? segments : (SegmentList){0};
        entry->bytes = segments_bytes(segments);
        store->bytes += entry->bytes;
        while (store->bytes > MAX_BYTES)
            empty_slot(store, oldest_slot(store, true));
    }
    pthread_mutex_unlock(&store->lock);
}

bool memory_pieces_find(Context *cx, MemoryPieces *store, const UncoveredRows *rows, bool may_build,
                        SegmentList *segments)
{
    pthread_mutex_lock(&store->lock);
    bool builds = may_build && count_query(store, rows, cx->control->query_id);
    const IndexSlot *slot = find_slot(store, rows);
    Entry *entry = slot && slot->entry && stands_for(slot->entry, rows) ? slot->entry : NULL;
    if (entry) {
        entry->users++;
        *segments = entry->segments;
    }
    pthread_mutex_unlock(&store->lock);
    if (!entry || !context_defer(cx, entry_release, entry))
        return !failed(cx);
    if (builds) {
        Control control = build_control(store, cx->control);
        SegmentList built = {0};
        bool is_built = build_entry(&control, rows, entry, &built);
        publish(store, rows, entry, built, is_built);
        *segments = is_built ? built : (SegmentList){0};
    }
    return true;
}
