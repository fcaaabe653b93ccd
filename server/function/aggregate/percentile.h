/* percentile.h: what exact percentiles share with approximate ones, and with windows. */
#pragma once
#include <math.h>

#include "function/aggregate/accumulate.h"

/* Checks that the second argument, if any, is a constant from 0 to 1, and keeps it in the aggregate. */
MUST_USE bool bind_fraction(Binding *binding, Aggregate *aggregate);

bool is_exact_percentile(const Aggregate *aggregate);
bool is_mode(const Aggregate *aggregate);

/* Among values in ascending order, from 0: a share of the way from one to the next. */
typedef struct PercentilePlace {
    size_t rank;
    double share;
} PercentilePlace;

/* Of an exact percentile among one or more values. */
PercentilePlace percentile_place(const Aggregate *aggregate, size_t count);

/* The value that lies `share` of the way from one to the other. */
static inline double interpolate(double low, double high, double share)
{
    if (share == 0 || low == high)
        return low;
    return isfinite(high - low) ? low + (high - low) * share : low * (1 - share) + high * share;
}
