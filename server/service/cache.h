/* cache.h: the results of recent queries. Thread-safe, and bounded in bytes: the least recently used go first.
 *
 * An entry is never stale, because nothing invalidates it: it names the version of the definitions and of every table
 * that it was made from, and serves only a snapshot that has exactly those. */
#pragma once
#include "catalog/snapshot.h"
#include "service/result.h"
#include "vector/vector.h"

typedef struct TableVersion {
    ObjectId table;
    uint64_t version;
} TableVersion;

typedef LIST(TableVersion) TableVersionList;

typedef struct Cache Cache;
typedef struct CacheEntry CacheEntry;

/* It lives in cx. */
MUST_USE Cache *cache_new(Context *cx, size_t max_bytes);
size_t cache_bytes(Cache *cache);
void cache_clear(Cache *cache);

/* The result under this key that holds for the snapshot, for the caller to release; NULL if there is none. If another
 * query is making it, waits for that one, though not for that one's client. */
CacheEntry *cache_find(Context *cx, Cache *cache, String key, const Snapshot *snapshot);

const Result *cache_entry_result(const CacheEntry *entry);
/* False past the last. */
bool cache_entry_batch(const CacheEntry *entry, size_t index, Batch *batch);

/* Begins an entry for the caller to fill and release. Copies its arguments. NULL if the cache has no room for it, or
 * if a query that began meanwhile is making the same. */
CacheEntry *cache_begin(Cache *cache, String key, const Snapshot *snapshot, TableVersionList tables,
                        const Result *result);
/* Copies the rows; an empty batch completes the entry. False once it has grown too large to keep. */
bool cache_fill(Cache *cache, CacheEntry *entry, const Batch *batch);

/* An entry that was left incomplete is dropped. */
void cache_release(Cache *cache, CacheEntry *entry);
