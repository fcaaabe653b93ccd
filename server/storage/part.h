/* part.h: an immutable, sorted, columnar run of rows, read in place from a mapped file or from the heap.
 * The file may be a copy of an object (part_cache.h), so what is read from a part lasts only as long as cx.
 * Reference-counted; any thread may use one. A checksum is verified before the bytes that it covers are first used,
 * and damage is XX001 with the file's name. docs/formats.md has the layout. */
#pragma once
#include "storage/distinct_sketch.h"
#include "storage/part_ref.h"
#include "vector/vector.h"

#define PART_NO_ROW UINT32_MAX

/* Each of these gives one reference. */

/* Makes no system call: the file is mapped when it is first read, and must then hold `rows` rows in `bytes` bytes. */
MUST_USE Part *part_open(Context *cx, const char *path, size_t rows, size_t bytes);
/* Copies what part_bytes gave. `name` stands for the part in messages. */
MUST_USE Part *part_from_bytes(Context *cx, String bytes, const char *name);
Part *part_retain(Part *part);

/* Accepts NULL. */
void part_release(Part *part);
/* Hands a reference to cx, even if it fails. */
MUST_USE bool part_release_with(Context *cx, Part *part);
/* Says whether the last release removes the part's file. */
void part_remove_when_released(Part *part, bool remove);

size_t part_row_count(const Part *part);
size_t part_byte_count(const Part *part);
/* Its path or URL; NULL for a part on the heap. */
const char *part_path(const Part *part);

/* The whole part, as its file holds it. This cannot fail for a part on the heap. */
MUST_USE bool part_bytes(Context *cx, Part *part, String *bytes);

/* Verifies every checksum. */
MUST_USE bool part_verify(Context *cx, Part *part);

/* The columns that the rows are sorted by: ascending, with NULL last. They last as long as the part. */
MUST_USE bool part_sort_key(Context *cx, Part *part, const StoredColumnId **key, size_t *count);

/* Of one column over any number of parts, deleted rows included. Start it zeroed. */
typedef struct ColumnSummary {
    uint64_t rows, nulls;
    /* The least and greatest values that are not NULL. They mean something only if rows > nulls and !unbounded.
     * Strings point into the parts. */
    Value min, max;
    bool unbounded; /* some part gives none: text that is nearly all distinct or in a bucket, or wide decimals */
    DistinctSketch distinct;
} ColumnSummary;

/* Adds the part's rows to the summary. If the part lacks the column, they all count as `missing`. */
MUST_USE bool part_summarize(Context *cx, Part *part, StoredColumnId id, Physical physical, Value missing,
                             ColumnSummary *summary);

/* The column at the given rows, in any order and number, as a flat vector in the arena; its strings may point into
 * the part. If the part lacks the column, a flat vector of `missing`. */
MUST_USE bool part_read(Context *cx, Arena *arena, Part *part, StoredColumnId id, Physical physical, Value missing,
                        const uint32_t *rows, size_t count, Vector *out);

/* Looks up `count` keys, given as one vector of any shape for each column of the sort key. rows[i] becomes the last
 * row that is not distinct from key i, or PART_NO_ROW. A key outside the part's bounds costs a few nanoseconds. */
MUST_USE bool part_find_keys(Context *cx, Part *part, const Vector *keys, size_t count, uint32_t *rows);

/* Of one column of some keys. NULLs stand for no bounds. */
typedef struct KeyBounds {
    Value low, high;
} KeyBounds;

/* Takes bounds for each column of the sort key. False if all the part's values in some column lie outside them, and on
 * failure. */
bool part_may_hold_keys(Context *cx, Part *part, const KeyBounds *bounds);
