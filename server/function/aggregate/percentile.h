/* percentile.h: what exact and approximate percentiles share. */
#pragma once
#include <math.h>

#include "function/aggregate/accumulate.h"

/* Checks that the second argument, if any, is a constant from 0 to 1, and keeps it in the aggregate. */
MUST_USE bool bind_fraction(Binding *binding, Aggregate *aggregate);

/* The value that lies `share` of the way from one to the other. */
static inline double interpolate(double low, double high, double share)
{
    if (share == 0 || low == high)
        return low;
    return isfinite(high - low) ? low + (high - low) * share : low * (1 - share) + high * share;
}
