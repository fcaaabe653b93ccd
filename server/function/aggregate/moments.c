/* Variance, covariance, correlation and regression. The sums are of distances from an origin, so large values that
 * differ little lose no digits, and equal values give exactly 0. It is a group's first value, until that proves to be
 * an outlier. */
#include <math.h>

#include "function/aggregate/accumulate.h"

enum {
    ROWS_BETWEEN_CENTRINGS = 256
};

typedef struct Axis {
    double origin, sum, squares;
} Axis;

/* Functions of one argument keep only the fields to `y`. The stored form is the same bytes. */
typedef struct Moments {
    double count;
    Axis y, x;
    double products;
} Moments;

#define ONE_AXIS offsetof(Moments, x)
#define TWO_AXES sizeof(Moments)

static inline double add_to_axis(Axis *axis, double count, double value)
{
    if (UNLIKELY(count == 0))
        axis->origin = value;
    double distance = value - axis->origin;
    axis->sum += distance;
    axis->squares += distance * distance;
    return distance;
}

/* An origin that is many deviations from the mean would cancel the variance's digits. Returns how far it moved. */
static inline double centre_axis(Axis *axis, double count)
{
    const double most_cancelled = 0.99;
    double mean = axis->sum / count;
    if (LIKELY(!(axis->sum * mean > most_cancelled * axis->squares)))
        return 0;
    double origin = axis->origin + mean, shift = origin - axis->origin;
    *axis = (Axis){origin, axis->sum - count * shift, axis->squares - shift * (2 * axis->sum - count * shift)};
    return shift;
}

static ALWAYS_INLINE void centre(Moments *state, bool has_x)
{
    double y_shift = centre_axis(&state->y, state->count);
    if (has_x) {
        state->products -= y_shift * state->x.sum;
        state->products -= centre_axis(&state->x, state->count) * state->y.sum;
    }
}

static ALWAYS_INLINE void add_row(Moments *state, const double *y, const double *x, size_t row)
{
    double distance = add_to_axis(&state->y, state->count, y[row]);
    if (x)
        state->products += distance * add_to_axis(&state->x, state->count, x[row]);
    state->count++;
    if (UNLIKELY((int64_t)state->count % ROWS_BETWEEN_CENTRINGS == 0))
        centre(state, x != NULL);
}

static void merge_axis(Axis *axis, Axis more, double count)
{
    double shift = more.origin - axis->origin;
    axis->sum += more.sum + count * shift;
    axis->squares += more.squares + shift * (2 * more.sum + count * shift);
}

static void merge_one(Moments *state, const Moments *more, size_t size)
{
    if (state->count == 0 || more->count == 0) {
        memmove(state, state->count == 0 ? more : state, size);
        return;
    }
    if (size == TWO_AXES) {
        double x_shift = more->x.origin - state->x.origin, y_shift = more->y.origin - state->y.origin;
        state->products += more->products + x_shift * more->y.sum + y_shift * (more->x.sum + more->count * x_shift);
        merge_axis(&state->x, more->x, more->count);
    }
    merge_axis(&state->y, more->y, more->count);
    state->count += more->count;
    centre(state, size == TWO_AXES);
}

static bool update_moments(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                           size_t count)
{
    uint8_t room[VECTOR_CAPACITY];
    const uint8_t *nulls = nulls_of_any(arguments, run->aggregate->argument_count, count, room);
    const double *y = arguments[0].reals, *x = run->aggregate->argument_count == 2 ? arguments[1].reals : NULL;
    if (groups) {
        FOR_EACH_GROUPED(Moments, states, groups, nulls, count, add_row(state, y, x, row));
        return true;
    }
    Moments batch = {0};
    for (size_t row = 0; row < count; row++)
        if (!nulls || !nulls[row])
            add_row(&batch, y, x, row);
    merge_one(state_at(states, 0), &batch, run->aggregate->state_size);
    return true;
}

static bool merge_moments(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        merge_one(state_at(states, group_of(groups, i)), state_at(from, i), run->aggregate->state_size);
    return true;
}

static bool load(Context *cx, String bytes, size_t size, Moments *moments)
{
    *moments = (Moments){0};
    if (bytes.length == size)
        memcpy(moments, bytes.data, size);
    return bytes.length == size || refuse_state(cx);
}

static bool add_stored(const AggregateRun *run, void *state, String bytes)
{
    Moments more;
    if (!load(run->cx, bytes, run->aggregate->state_size, &more))
        return false;
    merge_one(state, &more, run->aggregate->state_size);
    return true;
}

DEFINE_STORED_UPDATE(update_stored, add_stored)

static bool finish_stored(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++) {
        const Moments *state = state_at(states, i);
        vector_set(out, i, (Value){.string = {(const char *)state, run->aggregate->state_size}, state->count == 0});
    }
    return vector_keep_strings(run->cx, run->arena, out, count);
}

#define OF_ONE(X)                                                  \
    X(VAR_POP, NULL, "The variance of a population.")              \
    X(VAR_SAMP, "VARIANCE", "The variance of a sample.")           \
    X(STDDEV_POP, NULL, "The standard deviation of a population.") \
    X(STDDEV_SAMP, "STDDEV", "The standard deviation of a sample.")
#define OF_TWO(X)                                                                               \
    X(COVAR_POP, NULL, "The covariance of a population.")                                       \
    X(COVAR_SAMP, NULL, "The covariance of a sample.")                                          \
    X(CORR, NULL, "Pearson's correlation; NULL if either argument never varies.")               \
    X(REGR_SLOPE, NULL, "The slope of the least-squares line. These functions take y, then x.") \
    X(REGR_INTERCEPT, NULL, "Its y where x is 0.")                                              \
    X(REGR_R2, NULL, "The share of the variance of y that it explains.")                        \
    X(REGR_AVGX, NULL, "The mean of x.")                                                        \
    X(REGR_AVGY, NULL, "The mean of y.")                                                        \
    X(REGR_SXX, NULL, "The sum of the squared deviations of x.")                                \
    X(REGR_SYY, NULL, "The sum of the squared deviations of y.")                                \
    X(REGR_SXY, NULL, "The sum of the products of their deviations.")

#define STATISTIC_NUMBER(name, aliases, doc) name,
typedef enum Statistic {
    OF_ONE(STATISTIC_NUMBER) OF_TWO(STATISTIC_NUMBER)
} Statistic;

static Value ratio(double dividend, double divisor)
{
    return divisor == 0 ? NULL_VALUE : (Value){.real = dividend / divisor};
}

/* NaN if it overflows, since dividing by infinity would hide that. */
static double deviations(Axis axis, double count)
{
    double squares = axis.squares - axis.sum * axis.sum / count;
    return !isfinite(squares) ? (double)NAN : MAX(squares, 0);
}

/* Rounding could take it just past 1. */
static Value correlation(double xy, double xx, double yy)
{
    Value value = ratio(xy, xx == yy ? xx : sqrt(xx) * sqrt(yy));
    value.real = fabs(value.real) > 1 ? copysign(1, value.real) : value.real;
    return value;
}

static Value statistic_of(Statistic statistic, Moments m)
{
    if (m.count == 0)
        return NULL_VALUE;
    double yy = deviations(m.y, m.count), xx = deviations(m.x, m.count), xy = m.products - m.x.sum * m.y.sum / m.count;
    double mean_y = m.y.origin + m.y.sum / m.count, mean_x = m.x.origin + m.x.sum / m.count;
    switch (statistic) {
    case VAR_POP:
    case VAR_SAMP:
        return ratio(yy, m.count - (statistic == VAR_SAMP));
    case STDDEV_POP:
    case STDDEV_SAMP: {
        Value variance = ratio(yy, m.count - (statistic == STDDEV_SAMP));
        return (Value){.real = sqrt(variance.real), .is_null = variance.is_null};
    }
    case COVAR_POP:
    case COVAR_SAMP:
        return ratio(xy, m.count - (statistic == COVAR_SAMP));
    case CORR:
        return correlation(xy, xx, yy);
    case REGR_SLOPE:
        return ratio(xy, xx);
    case REGR_INTERCEPT:
        return xx == 0 ? NULL_VALUE : (Value){.real = mean_y - mean_x * (xy / xx)};
    case REGR_R2:
        return xx == 0 ? NULL_VALUE : (Value){.real = yy == 0 ? 1 : MIN(1, xy / xx * (xy / yy))};
    case REGR_AVGX:
    case REGR_AVGY:
        return (Value){.real = statistic == REGR_AVGX ? mean_x : mean_y};
    default:
        return (Value){.real = statistic == REGR_SXX ? xx : statistic == REGR_SYY ? yy : xy};
    }
}

static bool store_statistic(Context *cx, Statistic statistic, Moments moments, Vector *out, size_t place)
{
    Value value = statistic_of(statistic, moments);
    vector_set(out, place, value);
    return value.is_null || isfinite(value.real) ||
           reject(cx, SQLSTATE_OUT_OF_RANGE, "a statistic is out of range for DOUBLE");
}

static bool finish_statistic(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++) {
        Moments moments = {0};
        memcpy(&moments, state_at(states, i), run->aggregate->state_size);
        if (!store_statistic(run->cx, run->aggregate->function->variant, moments, out, i))
            return false;
    }
    return true;
}

static bool stored_statistic(Call *call, size_t row)
{
    Statistic statistic = call->function->variant;
    Moments moments;
    if (!load(call->cx, text_at(call, 0, row), statistic <= STDDEV_SAMP ? ONE_AXIS : TWO_AXES, &moments))
        return false;
    return store_statistic(call->cx, statistic, moments, &call->result, row);
}

#define STATISTIC(name, other_names, description, signature, size, partial) \
    {#name,                                                                 \
     signature,                                                             \
     update_moments,                                                        \
     merge_moments,                                                         \
     finish_statistic,                                                      \
     .has_bounded_state = true,                                             \
     .state_size = (size),                                                  \
     .store = {{partial}, "$" #name},                                       \
     .doc = (description),                                                  \
     .aliases = (other_names),                                              \
     .variant = (name)},
#define ENTRY_OF_ONE(...) STATISTIC(__VA_ARGS__, "double -> double", ONE_AXIS, "$MOMENTS")
#define ENTRY_OF_TWO(...) STATISTIC(__VA_ARGS__, "double, double -> double", TWO_AXES, "$COMOMENTS")
#define STORED(name, signature, size)                                                                               \
    {name, signature, update_moments, merge_moments, finish_stored, .state_size = (size), .rollup = name "_UNION"}, \
    {                                                                                                               \
        name "_UNION", "binary -> binary", update_stored, merge_moments, finish_stored, .state_size = (size),       \
                                                                                        .rollup = name "_UNION"     \
    }
#define FINISHER(name, aliases, doc) \
    {"$" #name, "binary -> double", stored_statistic, FUNCTION_GIVES_NULL | FUNCTION_FAILS, .variant = (name)},

static const AggregateFunction aggregates[] = {STORED("$MOMENTS", "double -> binary", ONE_AXIS),
                                               STORED("$COMOMENTS", "double, double -> binary", TWO_AXES),
                                               OF_ONE(ENTRY_OF_ONE) OF_TWO(ENTRY_OF_TWO)};
static const Function scalars[] = {OF_ONE(FINISHER) OF_TWO(FINISHER)};

const Family moments_family = {"Statistical aggregates", SCALARS(scalars), AGGREGATES(aggregates)};
