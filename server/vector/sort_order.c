#include "vector/sort_order.h"

int compare_keys(SortColumn key, Physical physical, Value a, Value b)
{
    int result = value_compare(physical, a, b);
    return (a.is_null || b.is_null ? key.nulls_first : key.descending) ? -result : result;
}

int compare_rows(SortOrder order, const Vector *a, size_t a_row, const Vector *b, size_t b_row)
{
    int result = 0;
    for (size_t i = 0; i < order.count && result == 0; i++) {
        const Vector *left = &a[order.keys[i].column], *right = &b[order.keys[i].column];
        result = compare_keys(order.keys[i], left->physical, vector_get(left, a_row), vector_get(right, b_row));
    }
    return result;
}
