/* plain_integer.h: the commonest cell, read without a Value. Copying one just after filling it stalls the processor for
 * as long as formatting the number takes. */
#pragma once
#include "vector/vector.h"

/* Whether the cell is an integer, not NULL, at vector->integers[row]. */
static inline bool is_plain_integer(Type type, const Vector *vector, size_t row)
{
    return type_is_integer(type) && vector->shape == VECTOR_FLAT && !(vector->nulls && vector->nulls[row]);
}
