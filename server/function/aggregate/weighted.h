/* weighted.h: an aggregate over rows that each stand for several, as when a source has grouped equal values. */
#pragma once
#include "function/aggregate.h"

/* Takes one more argument, a BIGINT that is never NULL: how many times the row counts. It has no partials. */
MUST_USE const Aggregate *aggregate_weighted(Context *cx, const Aggregate *plain);
