#include "function/aggregate/real_sum.h"

#include <math.h>

enum {
    LANES = 8
};

static ALWAYS_INLINE void add_compensated(double *sum, double *error, double value)
{
    double total = *sum + value, added = total - *sum;
    *error += (*sum - (total - added)) + (value - added);
    *sum = total;
}

/* False if finite numbers have added up to one that is not. */
static inline bool add_real(RealSum *state, double value)
{
    double before = state->sum;
    add_compensated(&state->sum, &state->error, value);
    state->seen = true;
    return LIKELY(isfinite(state->sum)) || !isfinite(before) || !isfinite(value);
}

/* False if the sum is then not finite. */
static bool add_lanes(RealSum *state, const double *sums, const double *errors)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        add_real(state, sums[lane]);
        state->error += errors[lane];
    }
    return isfinite(state->sum);
}

/* Adds in several lanes at once, and returns the rows that it has done: none, if the sum is not finite. */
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

bool real_sums_update(States states, const uint32_t *groups, const Vector *input, size_t count)
{
    const double *values = input->reals;
    const uint8_t *nulls = input->nulls;
    double present[VECTOR_CAPACITY];
    if (groups && !nulls && add_to_few(states, groups, values, count))
        return true;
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
    bool finite = true;
    groups = groups_or_first(groups);
    FOR_EACH_GROUPED(RealSum, states, groups, nulls, count, finite &= add_real(state, values[row]));
    return finite;
}

bool real_sum_merge(RealSum *state, const RealSum *more)
{
    state->error += more->error;
    return !more->seen || add_real(state, more->sum);
}

double real_sum_value(const RealSum *state)
{
    return isfinite(state->sum) ? state->sum + state->error : state->sum;
}
