/* spool.h: rows set aside to be read later, in one or more partitions. They stay in memory while the budget allows and
 * then move to the statement's spill file. One lane writes a spool; once it stops, any lane may read. */
#pragma once
#include "base/buffer.h"
#include "exec/operator.h"
#include "vector/column_store.h"

/* How many ways spool_scatter splits rows: usually, and at most. */
enum {
    PARTITION_COUNT = 64,
    MOST_PARTITIONS = 256
};

typedef struct SpoolShape {
    const Physical *physicals;
    size_t column_count;
    size_t extra_width; /* opaque bytes that go with each row; a multiple of 8 */
    size_t partition_count;
} SpoolShape;

/* For partitions that are each to be worked on within the cache. */
size_t partition_count_for(const Runtime *runtime, double expected_rows);

/* Must precede the first spool, on lane 0. Touches no disk. */
MUST_USE bool spill_file_prepare(Runtime *runtime);

/* `cx` is the writing lane's, and frees the spool at the latest. */
MUST_USE Spool *spool_new(Context *cx, Operator *owner, SpoolShape shape);

/* Appends rows of vectors of any shape: the given ones, or the first `count`. `extra` is indexed as they are. */
MUST_USE bool spool_append(Spool *spool, size_t partition, const Vector *columns, const char *extra,
                           const uint32_t *rows, size_t count);

/* Appends each row to the partition that its hash picks. Give it many rows at once: they are read back in the pieces
 * in which they were written. */
MUST_USE bool spool_scatter(Spool *spool, const Vector *columns, const char *extra, const uint64_t *hashes,
                            size_t count);

/* Moves the rows to disk now, and later rows too. */
MUST_USE bool spool_evict(Spool *spool);

/* These three take NULL for a spool with no rows. */
size_t spool_rows(const Spool *spool);
size_t spool_chunk_count(const Spool *spool, size_t partition);
void spool_release(Spool *spool);

/* Reads one chunk. What it needs of memory comes from `arena`. `extra` may be NULL. */
MUST_USE bool spool_read(Context *cx, Arena *arena, const Spool *spool, size_t partition, size_t chunk, Batch *batch,
                         char **extra);

/* Appends a partition's rows to the store. It resets the arena. The spool may be NULL. */
MUST_USE bool spool_load(Context *cx, Arena *arena, const Spool *spool, size_t partition, ColumnStore *store);
