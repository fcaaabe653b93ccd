/* part_state.h: the inside of a Part, for the files that open, cache and summarize one. */
#pragma once
#include <pthread.h>

#include "io/file.h"
#include "storage/column.h"

struct Part {
    atomic_size_t references;
    atomic_bool is_open, should_remove;
    bool is_file, is_trusted;
    size_t rows, size;
    pthread_mutex_t lock; /* held to open the part and to load a column */
    char *bytes;
    PartColumn *columns;

    /* Only of a part in object storage. Its file is a sparse copy, which has the pieces that were asked for. */
    struct PartCache *cache;
    atomic_size_t pins;
    _Atomic int64_t used_at;
    uint64_t cached_bytes; /* under the cache's lock */

    char name[]; /* a file's path, or an object's URL */
};

static inline const PartHeader *header_of(const Part *part)
{
    return (const PartHeader *)part->bytes;
}

/* Enough for the directory of 50 columns. */
static inline size_t first_fetch_size(const Part *part)
{
    return MIN(part->size, (size_t)16 << 10);
}

/* With one reference, and no bytes yet. */
MUST_USE Part *part_new(Context *cx, const char *name, size_t size);

/* Under the part's lock: forgets the columns that are loaded, and says where their chunks start. False if the part
 * is pinned. */
MUST_USE bool part_unload(Part *part, uint64_t *first_chunk);

/* These are the cache's. The first keeps the part's columns loaded until cx is freed; the others need its lock. */
MUST_USE bool part_cache_pin(Context *cx, Part *part);
bool part_cache_has_copy(const Part *part);
/* Opens the copy, which has the part's size and may be all zeros. */
MUST_USE bool part_cache_open_copy(Context *cx, Part *part, File *file);
MUST_USE bool part_cache_fetch(Context *cx, Part *part, uint64_t offset, uint64_t length);
