/* sort.h: orders rows of flat vectors, for ORDER BY, windows and the sort order of parts. */
#pragma once
#include "vector/sort_order.h"

/* Fills `rows` with the numbers 0 to count - 1 in the rows' order. Stable. Large inputs use every core. */
MUST_USE bool sort_rows(Context *cx, const Vector *columns, SortOrder order, size_t count, uint32_t *rows);

/* As sort_rows, but only the wanted places are in order. Every other row is on its right side of them. */
MUST_USE bool sort_some_rows(Context *cx, const Vector *columns, SortOrder order, size_t count, SortPlaces wanted,
                             uint32_t *rows);
