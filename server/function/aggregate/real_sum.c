#include "function/aggregate/real_sum.h"

#include <math.h>

enum {
    LANES = 8
};

#define CARRY 0x1p1023

static ALWAYS_INLINE void add_compensated(double *sum, double *error, double value)
{
    double total = *sum + value, added = total - *sum;
    *error += (*sum - (total - added)) + (value - added);
    *sum = total;
}

/* Exact, and leaves a finite number smaller than a carry. */
static double take_carry(RealSum *state, double value)
{
    if (fabs(value) < CARRY)
        return value;
    state->carries += value < 0 ? -1 : 1;
    return value - copysign(CARRY, value);
}

static void add_extreme(RealSum *state, double value)
{
    if (!isfinite(state->sum) || !isfinite(value)) {
        state->sum += value;
        return;
    }
    state->sum = take_carry(state, state->sum);
    add_compensated(&state->sum, &state->error, take_carry(state, value));
}

static inline void add_real(RealSum *state, double value)
{
    double sum = state->sum, error = state->error;
    add_compensated(&sum, &error, value);
    state->seen = true;
    if (UNLIKELY(isnan(error))) { /* as any infinity on the way makes it */
        add_extreme(state, value);
        return;
    }
    state->sum = sum;
    state->error = error;
}

/* False if a lane has met or made a number that is not finite. */
static bool add_lanes(RealSum *state, const double *sums, const double *errors)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        add_real(state, sums[lane]);
        state->error += errors[lane];
    }
    return !isnan(state->error);
}

/* Adds in several lanes at once, and returns the rows that it has done: none, if a lane's sum is not finite. */
VECTORISED static size_t add_real_lanes(RealSum *state, const double *values, size_t count)
{
    typedef double Lanes __attribute__((vector_size(LANES / 2 * sizeof(double))));
    Lanes sums[2] = {0}, errors[2] = {0};
    size_t done = count / LANES * LANES;
    for (size_t first = 0; first < done; first += LANES) {
        for (size_t half = 0; half < 2; half++) {
            Lanes value;
            memcpy(&value, values + first + half * LANES / 2, sizeof value);
            Lanes total = sums[half] + value, added = total - sums[half];
            errors[half] += (sums[half] - (total - added)) + (value - added);
            sums[half] = total;
        }
    }
    RealSum result = *state;
    if (done == 0 || !add_lanes(&result, (const double *)sums, (const double *)errors))
        return 0;
    *state = result;
    return done;
}

/* Neighbouring rows add to separate subtotals, so that none waits for another. Declines sums that are not finite. */
static bool add_to_few(States states, const uint32_t *groups, const double *values, size_t count)
{
    uint32_t present = few_groups(groups, count);
    if (!present)
        return false;
    double sums[FEW_GROUPS][LANES] = {0}, errors[FEW_GROUPS][LANES] = {0};
    for (size_t row = 0; row < count; row++)
        add_compensated(&sums[groups[row]][row % LANES], &errors[groups[row]][row % LANES], values[row]);
    RealSum totals[FEW_GROUPS];
    for (uint32_t rest = present; rest; rest &= rest - 1) {
        size_t group = (size_t)__builtin_ctz(rest);
        totals[group] = *(RealSum *)state_at(states, group);
        if (!add_lanes(&totals[group], sums[group], errors[group]))
            return false;
    }
    for (; present; present &= present - 1)
        *(RealSum *)state_at(states, (size_t)__builtin_ctz(present)) = totals[__builtin_ctz(present)];
    return true;
}

void real_sums_update(States states, const uint32_t *groups, const Vector *input, size_t count)
{
    const double *values = input->reals;
    const uint8_t *nulls = input->nulls;
    double present[VECTOR_CAPACITY];
    if (groups && !nulls && add_to_few(states, groups, values, count))
        return;
    if (!groups && nulls) {
        size_t kept = 0;
        for (size_t row = 0; row < count; row++) {
            present[kept] = values[row];
            kept += !nulls[row];
        }
        values = present, nulls = NULL, count = kept;
    }
    if (!groups) {
        size_t done = add_real_lanes(state_at(states, 0), values, count);
        values += done, count -= done;
    }
    groups = groups_or_first(groups);
    FOR_EACH_GROUPED(RealSum, states, groups, nulls, count, add_real(state, values[row]));
}

void real_sum_merge(RealSum *state, const RealSum *more)
{
    state->error += more->error;
    state->carries += more->carries;
    if (more->seen)
        add_real(state, more->sum);
}

bool real_sum_divide(const RealSum *state, int64_t divisor, double *result)
{
    *result = (state->sum + state->error) / (double)divisor;
    if (LIKELY(state->carries == 0 && isfinite(*result)) || !isfinite(state->sum))
        return true;
    *result = (double)(((long double)state->carries * CARRY + state->sum + state->error) / divisor);
    return isfinite(*result);
}
