/* aggregate.h: the one definition of each aggregate function, which queries, windows, builds and roll-ups share.
 *
 * A state is `state_size` bytes, 8-byte aligned. All zeros is the state of no rows. States are moved with memcpy, so
 * one never points into itself. What a state points to comes from the run's arena (with arena_defer for a library's
 * objects), which outlives every state that was updated or merged under it.
 *
 * Only `finish` may raise an error about a group's values together, such as an overflow: a window also merges states
 * that are in no frame, and the order of the rows must not decide whether a query fails. */
#pragma once
#include "function/function.h"
#include "vector/sort.h"
#include "vector/vector.h"

typedef struct AggregateFunction AggregateFunction;

/* How a call is kept in an index: as the named aggregates of its arguments, each of which has a `rollup`, and a scalar
 * function of their results. With no function, the one result is cast to the call's type. */
typedef struct AggregateStore {
    const char *partials[3];
    const char *finish;
    size_t value_count; /* if not 0, only so many arguments go to the partials; the rest, constants, go to `finish` */
    bool shows_type;    /* `finish` takes a NULL of the call's type first */
} AggregateStore;

/* A function resolved for its argument types. Immutable. */
typedef struct Aggregate {
    const AggregateFunction *function;
    const Type *argument_types;
    size_t argument_count;
    /* WITHIN GROUP, or ORDER BY among the arguments. Its keys are the last order.count of the arguments. */
    SortOrder order;
    Type type;
    size_t state_size; /* a multiple of 8 */
    double fraction;   /* these two are a percentile's constant arguments */
    bool descending;
    AggregateStore store;
} Aggregate;

typedef struct AggregateRun {
    Context *cx;
    const Aggregate *aggregate;
    Arena *arena;
} AggregateRun;

/* The state of group g is at base + g * stride. */
typedef struct States {
    char *base;
    size_t stride;
} States;

static inline void *state_at(States states, size_t group)
{
    return states.base + group * states.stride;
}

struct AggregateFunction {
    const char *name;
    const char *signature;
    /* Adds row i of the flat arguments to group groups[i]; with no `groups`, every row to group 0.
     * The caller has applied FILTER and DISTINCT. count <= VECTOR_CAPACITY. */
    bool (*update)(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                   size_t count);
    /* Adds state i of `from` to group groups[i]. `from` is left as it was and may be merged again. */
    bool (*merge)(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count);
    /* Writes the results of states 0 to count - 1 to `out`, which is flat and has zeroed nulls. The states can
     * still be updated afterwards. Text results may point into the states' memory or the run's arena. */
    bool (*finish)(const AggregateRun *run, States states, size_t count, Vector *out);
    bool ignores_duplicates; /* MIN, MAX and the like: DISTINCT changes nothing */
    bool never_null;         /* even for no rows */
    bool takes_order;        /* other functions drop an order, since it changes nothing */
    /* A state does not grow with its rows, and `merge` takes states in turn, so `from` may overlap `states`. */
    bool has_bounded_state;
    size_t state_size;
    /* Refines the types that the signature gave and the aggregate's state size and store, or refuses the call. */
    bool (*bind)(Binding *binding, Aggregate *aggregate);
    const char *rollup;   /* the aggregate that combines this one's results into its result for all their rows */
    AggregateStore store; /* if the function is not its own partial */
    AggregateStore distinct_store;
    const char *doc, *aliases;
    int variant;
};
