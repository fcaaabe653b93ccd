/* sort.h: orders rows of flat vectors, for ORDER BY, windows and the sort order of parts. */
#pragma once
#include "vector/vector.h"

typedef struct SortColumn {
    uint32_t column; /* its place among the vectors */
    bool descending, nulls_first;
} SortColumn;

typedef struct SortOrder {
    const SortColumn *keys;
    size_t count;
} SortOrder;

/* Fills `rows` with the numbers 0 to count - 1 in the rows' order. Stable. Large inputs use every core. */
MUST_USE bool sort_rows(Context *cx, const Vector *columns, SortOrder order, size_t count, uint32_t *rows);

typedef struct SortPlaces {
    uint64_t first, end;
} SortPlaces;

/* As sort_rows, but only the wanted places are in order. Every other row is on its right side of them. */
MUST_USE bool sort_some_rows(Context *cx, const Vector *columns, SortOrder order, size_t count, SortPlaces wanted,
                             uint32_t *rows);

int compare_keys(SortColumn key, Physical physical, Value a, Value b);

/* Compares a row of `a` with a row of `b`; the vectors have any shape. */
int compare_rows(SortOrder order, const Vector *a, size_t a_row, const Vector *b, size_t b_row);
