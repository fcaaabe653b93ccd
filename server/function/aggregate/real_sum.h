/* real_sum.h: a sum of doubles that keeps what each addition rounded away. A zeroed one is empty. */
#pragma once
#include "function/aggregate/accumulate.h"

typedef struct RealSum {
    double sum, error;
    int32_t carries; /* of 2^1023 each, taken out of a sum that would have overflowed */
    bool seen;
} RealSum;

void real_sums_update(States states, const uint32_t *groups, const Vector *input, size_t count);
void real_sum_merge(RealSum *state, const RealSum *more);

/* The sum divided by a count. False if the numbers were finite and this is not. */
MUST_USE bool real_sum_divide(const RealSum *state, int64_t divisor, double *result);
