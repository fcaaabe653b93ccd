/* total.h: what SUM and AVG share with the functions that finish them from stored partial sums. */
#pragma once
#include "function/decimal.h"

enum {
    SPLIT_DIGITS = 28 /* a stored sum of such values has ten digits to spare; longer ones are stored in two parts */
};

/* Writes total / rows, where the total has the given scale. False if that does not fit the type. */
bool store_mean(Huge total, unsigned scale, int64_t rows, Type type, Vector *out, size_t place);
