/* sort_order.h: an order of rows, and comparisons under it. */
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

typedef struct SortPlaces {
    uint64_t first, end;
} SortPlaces;

int compare_keys(SortColumn key, Physical physical, Value a, Value b);

/* Compares a row of `a` with a row of `b`; the vectors have any shape. */
int compare_rows(SortOrder order, const Vector *a, size_t a_row, const Vector *b, size_t b_row);
