/* part_cache.h: parts that live in object storage, and are read through copies on the local disk. Thread-safe.
 *
 * A copy is a sparse file. A part's directory is fetched when the part is first used, and a column when that is. What
 * a copy has is known only by its checksums, so copies are never synced, outlast a restart, and heal if damaged.
 * Past the limit, the parts that were used longest ago lose their columns. A part is spared while a context that
 * loaded one of its columns lasts. */
#pragma once
#include "io/s3.h"
#include "storage/part.h"

#define PART_EXTENSION ".part"

typedef struct PartCache PartCache;

/* The parts are in the folder `url`. The cache lives in cx, and must outlast every use of its parts. */
MUST_USE PartCache *part_cache_new(Context *cx, S3 *s3, const char *url, const char *directory, uint64_t limit);

/* A reference to the one Part with this number. It makes no request. */
MUST_USE Part *part_cache_part(Context *cx, PartCache *cache, uint64_t number, size_t rows, size_t bytes);

/* Uploads a part's bytes under a number that was never used, and keeps a copy. Gives a reference. */
MUST_USE Part *part_cache_store(Context *cx, PartCache *cache, uint64_t number, size_t rows, String bytes);

/* Once the parts in use are all known: counts the copies that an earlier process left, and removes other files. */
MUST_USE bool part_cache_take_stock(Context *cx, PartCache *cache);

/* Forgets the parts that nothing else refers to, and brings the copies within the limit as far as it can. */
void part_cache_tidy(PartCache *cache);

typedef LIST(uint64_t) NumberList;

/* The parts that it has not forgotten, in order. */
MUST_USE bool part_cache_numbers(Context *cx, PartCache *cache, NumberList *numbers);

typedef struct PartCacheUse {
    uint64_t cached_bytes, fetched_bytes;
} PartCacheUse;

PartCacheUse part_cache_use(PartCache *cache);
