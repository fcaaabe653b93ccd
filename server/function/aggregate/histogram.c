/* PERCENTILE_APPROX. Values fall into buckets that are under 1% wide relative to their size, and a bucket keeps its
 * count, its least value and its greatest. The buckets do not depend on the order of the rows, so an index gives the
 * same answer as the table. The state, and its stored form, is the buckets in order. */
#include <math.h>

#include "function/aggregate/order_key.h"
#include "function/aggregate/percentile.h"

enum {
    BUCKET_SHIFT = 52 - 7 /* leaves the sign, the exponent and seven bits of the mantissa */
};

typedef struct Bucket {
    uint64_t least, greatest, count; /* the first two are order keys */
} Bucket;

static bool add_bucket(const AggregateRun *run, Pile *pile, Bucket added)
{
    Bucket *buckets = (Bucket *)pile->data;
    size_t count = pile->length / sizeof *buckets, place = 0;
    uint64_t number = added.least >> BUCKET_SHIFT;
    for (size_t rest = count; rest > 1; rest -= rest / 2)
        place += buckets[place + rest / 2].least >> BUCKET_SHIFT <= number ? rest / 2 : 0;
    if (count > 0 && buckets[place].least >> BUCKET_SHIFT == number) {
        Bucket *found = &buckets[place];
        *found =
            (Bucket){MIN(found->least, added.least), MAX(found->greatest, added.greatest), found->count + added.count};
        return true;
    }
    place += count > 0 && buckets[place].least < added.least;
    if (!pile_append(run, pile, &added, sizeof added))
        return false;
    buckets = (Bucket *)pile->data;
    memmove(buckets + place + 1, buckets + place, (count - place) * sizeof added);
    buckets[place] = added;
    return true;
}

static bool update_histogram(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                             size_t count)
{
    const uint8_t *nulls = vector_nulls(arguments);
    for (size_t row = 0; row < count; row++) {
        uint64_t key = key_of_double(arguments->reals[row]);
        if (!nulls[row] && !add_bucket(run, state_at(states, group_of(groups, row)), (Bucket){key, key, 1}))
            return false;
    }
    return true;
}

static bool next_bucket(String *bytes, Bucket *bucket)
{
    String taken;
    return take_bytes(bytes, sizeof *bucket, &taken) && memcpy(bucket, taken.data, sizeof *bucket);
}

static bool add_buckets(const AggregateRun *run, void *pile, String bytes)
{
    for (Bucket bucket; next_bucket(&bytes, &bucket);)
        if (!add_bucket(run, pile, bucket))
            return false;
    return bytes.length == 0 || refuse_state(run->cx);
}

DEFINE_STORED_UPDATE(update_stored, add_buckets)

static bool merge_histogram(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!add_buckets(run, state_at(states, group_of(groups, i)), pile_bytes(state_at(from, i))))
            return false;
    return true;
}

/* Takes the values of a bucket to be evenly spread. */
static double value_at_rank(String bytes, uint64_t rank)
{
    Bucket bucket = {0};
    while (next_bucket(&bytes, &bucket) && rank >= bucket.count)
        rank -= bucket.count;
    if (rank + 1 >= bucket.count)
        return double_of_key(bucket.greatest);
    return interpolate(double_of_key(bucket.least), double_of_key(bucket.greatest),
                       (double)rank / (double)(bucket.count - 1));
}

static Value estimate(String bytes, double fraction)
{
    uint64_t total = 0;
    String rest = bytes;
    for (Bucket bucket; next_bucket(&rest, &bucket);)
        total += bucket.count;
    if (total == 0)
        return NULL_VALUE;
    double place = fraction * (double)(total - 1);
    uint64_t rank = (uint64_t)place;
    return (Value){.real = interpolate(value_at_rank(bytes, rank), value_at_rank(bytes, MIN(rank + 1, total - 1)),
                                       place - (double)rank)};
}

static bool finish_estimate(const AggregateRun *run, States states, size_t count, Vector *out)
{
    for (size_t i = 0; i < count; i++)
        vector_set(out, i, estimate(pile_bytes(state_at(states, i)), run->aggregate->fraction));
    return true;
}

static bool stored_estimate(Call *call, size_t row)
{
    vector_set(&call->result, row, estimate(text_at(call, 0, row), fmin(fmax(real_at(call, 1, row), 0), 1)));
    return true;
}

static const AggregateFunction aggregates[] = {
    {"PERCENTILE_APPROX", "double, double, integer? -> double", update_histogram, merge_histogram, finish_estimate,
     .state_size = sizeof(Pile), .bind = bind_fraction, .store = {{"$HISTOGRAM"}, "$HISTOGRAM_PERCENTILE", 1},
     .doc = "PERCENTILE_CONT to within 1% of the value, in little memory. A third argument is ignored.",
     .aliases = "APPROX_PERCENTILE"},
    {"$HISTOGRAM", "double -> binary", update_histogram, merge_histogram, pile_finish, .state_size = sizeof(Pile),
     .rollup = "$HISTOGRAM_UNION"},
    {"$HISTOGRAM_UNION", "binary -> binary", update_stored, merge_histogram, pile_finish, .state_size = sizeof(Pile),
     .rollup = "$HISTOGRAM_UNION"},
};

static const Function scalars[] = {
    {"$HISTOGRAM_PERCENTILE", "binary, double, integer? -> double", stored_estimate, FUNCTION_GIVES_NULL},
};

const Family histogram_family = {"Statistical aggregates", SCALARS(scalars), AGGREGATES(aggregates)};
