#include "service/cache.h"

#include <stdlib.h>

#include "base/hash.h"
#include "service/wait.h"

enum {
    BUCKET_COUNT = 16384,
    ENTRY_SHARE = 32, /* an entry may take this fraction of the cache */
    /* Once rows flow, the maker goes at its client's pace, so others wait only this much longer. */
    STREAMING_PATIENCE = 100 * MICROS_PER_MILLI
};

struct CacheEntry {
    Context memory;
    String key;
    uint64_t hash, definitions_version;
    TableVersionList tables;
    Result result;
    LIST(Batch) batches;

    /* Under the cache's lock. */
    CacheEntry *next_in_bucket, *older, *newer;
    size_t users;
    bool is_listed, is_complete;
    int64_t give_up_at;
};

struct Cache {
    pthread_mutex_t lock;
    pthread_cond_t settled;
    size_t bytes, max_bytes; /* of the complete entries */
    CacheEntry ring;         /* links the complete ones; `newer` is the least recently used */
    CacheEntry *buckets[BUCKET_COUNT];
};

static size_t entry_bytes(const CacheEntry *entry)
{
    return sizeof *entry + entry->memory.arena.size;
}

static void entry_free(CacheEntry *entry)
{
    context_free(&entry->memory);
    free(entry);
}

static CacheEntry **link_to(Cache *cache, String key, uint64_t hash)
{
    CacheEntry **link = &cache->buckets[hash % BUCKET_COUNT];
    while (*link && ((*link)->hash != hash || !string_equal((*link)->key, key)))
        link = &(*link)->next_in_bucket;
    return link;
}

static void leave_ring(CacheEntry *entry)
{
    entry->older->newer = entry->newer;
    entry->newer->older = entry->older;
}

static void join_ring(Cache *cache, CacheEntry *entry)
{
    entry->older = cache->ring.older;
    entry->newer = &cache->ring;
    entry->older->newer = cache->ring.older = entry;
}

static void unlist(Cache *cache, CacheEntry *entry)
{
    *link_to(cache, entry->key, entry->hash) = entry->next_in_bucket;
    entry->is_listed = false;
    if (entry->is_complete) {
        leave_ring(entry);
        cache->bytes -= entry_bytes(entry);
    } else {
        pthread_cond_broadcast(&cache->settled);
    }
    if (entry->users == 0)
        entry_free(entry);
}

static void shrink(Cache *cache, size_t bytes)
{
    for (CacheEntry *entry = cache->ring.newer, *next; cache->bytes > bytes; entry = next) {
        next = entry->newer;
        unlist(cache, entry);
    }
}

void cache_clear(Cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    shrink(cache, 0);
    pthread_mutex_unlock(&cache->lock);
}

static void empty(void *cache)
{
    cache_clear(cache);
}

Cache *cache_new(Context *cx, size_t max_bytes)
{
    Cache *cache = arena_new(cx, Cache);
    if (!cache)
        return NULL;
    pthread_mutex_init(&cache->lock, NULL);
    pthread_cond_init(&cache->settled, NULL);
    cache->max_bytes = max_bytes;
    cache->ring.older = cache->ring.newer = &cache->ring;
    return context_defer(cx, empty, cache) ? cache : NULL;
}

size_t cache_bytes(Cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    size_t bytes = cache->bytes;
    pthread_mutex_unlock(&cache->lock);
    return bytes;
}

static bool holds_for(const CacheEntry *entry, const Snapshot *snapshot)
{
    if (entry->definitions_version != snapshot_definitions_version(snapshot))
        return false;
    for (size_t i = 0; i < entry->tables.count; i++) {
        const Table *table = snapshot_table(snapshot, entry->tables.items[i].table);
        if (!table || table->version != entry->tables.items[i].version)
            return false;
    }
    return true;
}

static CacheEntry *find_locked(Context *cx, Cache *cache, String key, uint64_t hash, const Snapshot *snapshot)
{
    for (CacheEntry *entry; (entry = *link_to(cache, key, hash)) && holds_for(entry, snapshot);) {
        if (entry->is_complete) {
            leave_ring(entry);
            join_ring(cache, entry);
            entry->users++;
            return entry;
        }
        if ((entry->give_up_at && clock_monotonic() > entry->give_up_at) ||
            !wait_briefly(cx, &cache->settled, &cache->lock))
            break;
    }
    return NULL;
}

CacheEntry *cache_find(Context *cx, Cache *cache, String key, const Snapshot *snapshot)
{
    uint64_t hash = hash_bytes(key.data, key.length);
    pthread_mutex_lock(&cache->lock);
    CacheEntry *entry = find_locked(cx, cache, key, hash, snapshot);
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

const Result *cache_entry_result(const CacheEntry *entry)
{
    return &entry->result;
}

bool cache_entry_batch(const CacheEntry *entry, size_t index, Batch *batch)
{
    if (index < entry->batches.count)
        *batch = entry->batches.items[index];
    return index < entry->batches.count;
}

static void keep_text(Context *memory, String *text)
{
    if (text->length)
        text->data = arena_copy(memory, text->data, text->length, 1);
}

static bool keep_result(CacheEntry *entry, const Result *result)
{
    Context *memory = &entry->memory;
    FrameField *columns = arena_copy(memory, result->columns, result->column_count, sizeof *columns);
    for (size_t i = 0; columns && i < result->column_count; i++) {
        keep_text(memory, &columns[i].name);
        keep_text(memory, &columns[i].schema);
        keep_text(memory, &columns[i].table);
        keep_text(memory, &columns[i].column);
    }
    entry->result = (Result){.columns = columns, .column_count = result->column_count, .affected_rows = -1};
    return !failed(memory);
}

static bool fits(const Cache *cache, const CacheEntry *entry)
{
    return !failed(&entry->memory) && entry_bytes(entry) <= cache->max_bytes / ENTRY_SHARE;
}

static bool add_to_table(Cache *cache, CacheEntry *entry, const Snapshot *snapshot)
{
    pthread_mutex_lock(&cache->lock);
    CacheEntry *rival = *link_to(cache, entry->key, entry->hash);
    entry->is_listed = !rival || !holds_for(rival, snapshot);
    bool is_listed = entry->is_listed;
    if (is_listed) {
        if (rival)
            unlist(cache, rival);
        *link_to(cache, entry->key, entry->hash) = entry;
    }
    pthread_mutex_unlock(&cache->lock);
    return is_listed;
}

CacheEntry *cache_begin(Cache *cache, String key, const Snapshot *snapshot, TableVersionList tables,
                        const Result *result)
{
    CacheEntry *entry = calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    entry->key = key;
    entry->hash = hash_bytes(key.data, key.length);
    entry->definitions_version = snapshot_definitions_version(snapshot);
    entry->tables.items = arena_copy(&entry->memory, tables.items, tables.count, sizeof *tables.items);
    entry->tables.count = tables.count;
    entry->users = 1;
    keep_text(&entry->memory, &entry->key);
    if (keep_result(entry, result) && fits(cache, entry) && add_to_table(cache, entry, snapshot))
        return entry;
    entry_free(entry);
    return NULL;
}

/* Dictionaries belong to the execution, so their vectors are flattened. */
static bool keep_batch(CacheEntry *entry, const Batch *batch)
{
    Context *memory = &entry->memory;
    Arena scratch = {0};
    Batch flat = *batch, kept;
    flat.columns = scratch_array(memory, &scratch, Vector, batch->column_count);
    bool is_kept = flat.columns != NULL;
    for (size_t i = 0; is_kept && i < batch->column_count; i++)
        is_kept = vector_flatten(memory, &scratch, &batch->columns[i], batch->count, &flat.columns[i]);
    is_kept = is_kept && batch_copy(memory, &memory->arena, &flat, &kept) && list_push(memory, &entry->batches, kept);
    arena_free(&scratch);
    return is_kept;
}

bool cache_fill(Cache *cache, CacheEntry *entry, const Batch *batch)
{
    if (batch->count > 0 && !(keep_batch(entry, batch) && fits(cache, entry)))
        return false;
    pthread_mutex_lock(&cache->lock);
    if (!entry->give_up_at)
        entry->give_up_at = clock_monotonic() + STREAMING_PATIENCE;
    if (batch->count == 0 && entry->is_listed) {
        entry->is_complete = true;
        join_ring(cache, entry);
        cache->bytes += entry_bytes(entry);
        shrink(cache, cache->max_bytes);
        pthread_cond_broadcast(&cache->settled);
    }
    pthread_mutex_unlock(&cache->lock);
    return true;
}

void cache_release(Cache *cache, CacheEntry *entry)
{
    pthread_mutex_lock(&cache->lock);
    if (entry->is_listed && !entry->is_complete)
        unlist(cache, entry);
    bool is_over = --entry->users == 0 && !entry->is_listed;
    pthread_mutex_unlock(&cache->lock);
    if (is_over)
        entry_free(entry);
}
