/* key_filter.h: a set of integer keys that a scan can test without leaving its narrow columns. A join hands one to
 * the scan on its probe side. NULL is never a member. Immutable once built. */
#pragma once
#include "vector/vector.h"

typedef enum KeyFilterKind {
    KEY_FILTER_RANGE,  /* every key from min to max; none if min > max */
    KEY_FILTER_BITMAP, /* bit (key - min) of `words`, for keys from min to max */
    KEY_FILTER_BLOOM   /* from min to max, with false positives */
} KeyFilterKind;

typedef struct KeyFilter {
    KeyFilterKind kind;
    int64_t min, max;
    const uint64_t *words;
    size_t word_count;
    size_t key_count; /* distinct keys; for a Bloom filter, at most this many */
} KeyFilter;

/* From a flat PHYSICAL_INT64 vector of any length, which may hold duplicates and NULLs. Exact (a range or a bitmap)
 * whenever the bitmap is at most 64 KB, or at most 64 bytes a row and 64 MB. Allocates in cx. */
MUST_USE const KeyFilter *key_filter_build(Context *cx, const Vector *keys, size_t count);

/* Writes the numbers of the rows, of a flat vector, that may be members, and returns how many. */
size_t key_filter_select(const KeyFilter *filter, const Vector *keys, size_t count, uint32_t *rows);
