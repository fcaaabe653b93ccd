/* marks.h: the deleted rows of one part, a bit each. Counted, and immutable once shared. NULL marks no row. */
#pragma once
#include "base/list.h"
#include "catalog/counted.h"

typedef struct Marks {
    Counted counted;
    size_t count;
    uint64_t words[];
} Marks;

typedef struct RowSet {
    uint32_t *rows; /* ascending */
    size_t count;
} RowSet;

static inline bool row_is_marked(const uint64_t *words, uint32_t row)
{
    return words && (words[row / 64] >> (row % 64) & 1);
}

/* A copy to change, for a part of `rows` rows. */
MUST_USE Marks *marks_copy(Context *cx, const Marks *marks, size_t rows);

/* The rows that `after` marks and `before` does not. */
MUST_USE bool marks_added(Context *cx, const Marks *before, const Marks *after, RowSet *added);

/* The rows that are not marked. */
MUST_USE bool marks_live_rows(Context *cx, const Marks *marks, size_t rows, RowSet *live);
