/* history.h: where a table's deleted rows lay, so that an index can tell whether a delete concerns it.
 * It is a short list of bounds. Neighbours are merged as it fills, old ones most, so it only ever grows vaguer. */
#pragma once
#include "catalog/counted.h"
#include "catalog/table.h"
#include "io/codec.h"

enum {
    DELETION_MAX_COLUMNS = 16,
    HISTORY_LENGTH = 32
};

typedef struct ValueBounds {
    StoredColumnId column;
    bool has_nulls;
    int64_t low, high; /* low > high if there were only NULLs */
} ValueBounds;

/* Bounds on a set of deleted rows. Nothing is known of a column that is not listed. */
typedef struct Deletion {
    uint64_t first_written, last_written;
    size_t column_count;
    ValueBounds columns[DELETION_MAX_COLUMNS];
} Deletion;

/* Counted and immutable. NULL is the empty history. */
typedef struct History History;

/* Replaces *history with one that also holds the deletion, made by its latest commit or a later one. */
MUST_USE bool history_add(Context *cx, History **history, uint64_t commit, const Deletion *deletion);

/* What its transaction has deleted, or NULL. */
const Deletion *history_pending(const History *history);

bool history_touches(const History *history, uint64_t since, const RowRegion *region);

/* Writes what came after a commit; decoding adds it. */
void history_encode(Encoder *out, const History *history, uint64_t since);
MUST_USE bool history_decode(Context *cx, Decoder *in, History **history);
