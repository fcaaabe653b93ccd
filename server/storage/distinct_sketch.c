#include "storage/distinct_sketch.h"

#include <math.h>

void distinct_sketch_merge(DistinctSketch *into, const DistinctSketch *from)
{
    for (size_t i = 0; i < DISTINCT_SKETCH_REGISTERS; i++)
        into->registers[i] = MAX(into->registers[i], from->registers[i]);
}

double distinct_sketch_estimate(const DistinctSketch *sketch)
{
    const double count = DISTINCT_SKETCH_REGISTERS;
    double sum = 0, empty = 0;
    for (size_t i = 0; i < DISTINCT_SKETCH_REGISTERS; i++) {
        sum += 1.0 / (double)(UINT64_C(1) << sketch->registers[i]);
        empty += sketch->registers[i] == 0;
    }
    double estimate = 0.7213 / (1 + 1.079 / count) * count * count / sum;
    /* While many registers are empty, their number says more. */
    return estimate <= 2.5 * count && empty > 0 ? count * log(count / empty) : estimate;
}
