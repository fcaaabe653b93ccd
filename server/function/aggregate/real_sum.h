/* real_sum.h: a sum of doubles that keeps what each addition rounded away. A zeroed one is empty. */
#pragma once
#include "function/aggregate/accumulate.h"

typedef struct RealSum {
    double sum, error;
    bool seen;
} RealSum;

/* These two return false if finite numbers have added up to one that is not. */
MUST_USE bool real_sums_update(States states, const uint32_t *groups, const Vector *input, size_t count);
MUST_USE bool real_sum_merge(RealSum *state, const RealSum *more);

double real_sum_value(const RealSum *state);
