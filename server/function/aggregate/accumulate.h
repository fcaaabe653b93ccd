/* accumulate.h: what the definitions of aggregate functions share. */
#pragma once
#include "function/call.h"
#include "function/registry.h"

enum {
    SHORT_LIST_LIMIT = 4096,
    FEW_GROUPS = 32
};

static inline size_t group_of(const uint32_t *groups, size_t row)
{
    return groups ? groups[row] : 0;
}

/* The states of a field that lies so far into each state. */
static inline States states_at_offset(States states, size_t offset)
{
    return (States){states.base + offset, states.stride};
}

/* Runs the statement for each row that is not NULL, with `state` at its group's state. The loop is written twice, so
 * that vectors with no NULLs pay for no test. */
#define FOR_EACH_GROUPED(State, states, groups, nulls, count, ...) \
    do {                                                           \
        if (nulls) {                                               \
            for (size_t row = 0; row < (count); row++) {           \
                State *state = state_at(states, (groups)[row]);    \
                if (!(nulls)[row])                                 \
                    __VA_ARGS__;                                   \
            }                                                      \
        } else {                                                   \
            for (size_t row = 0; row < (count); row++) {           \
                State *state = state_at(states, (groups)[row]);    \
                __VA_ARGS__;                                       \
            }                                                      \
        }                                                          \
    } while (0)

/* For kernels that have no loop of their own for a single group. */
const uint32_t *groups_or_first(const uint32_t *groups);

/* A bit for each group that has rows, if the rows are many and the groups all below FEW_GROUPS; otherwise 0. Such rows
 * keep returning to the same states, and each update would wait for the one before. */
uint32_t few_groups(const uint32_t *groups, size_t count);

/* Flags the rows where any of the arguments is NULL, in `room` if need be. NULL if none can be. */
const uint8_t *nulls_of_any(const Vector *arguments, size_t argument_count, size_t count, uint8_t *room);

size_t count_present(const uint8_t *nulls, size_t count);

/* COUNT's own kernels, on an int64_t: other states embed one. */
void counts_add(States states, const uint32_t *groups, const uint8_t *nulls, size_t count);
void counts_merge(States states, const uint32_t *groups, States from, size_t count);

/* Adds a stored form to a state. */
typedef bool (*StoredAdder)(const AggregateRun *run, void *state, String stored);

/* Defines the `update` of a roll-up, whose one argument is stored forms. */
#define DEFINE_STORED_UPDATE(name, add)                                                                       \
    static bool name(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments, \
                     size_t count)                                                                            \
    {                                                                                                         \
        return add_stored_rows(run, states, groups, arguments, count, add);                                   \
    }

MUST_USE bool add_stored_rows(const AggregateRun *run, States states, const uint32_t *groups, const Vector *stored,
                              size_t count, StoredAdder add);

/* A value of any type that a state owns. A text's bytes are reused for the next one that fits. */
typedef struct KeptValue {
    union {
        int64_t integer;
        Int128 wide;
        String string;
    };
    uint32_t capacity;
    bool is_set, is_null;
} KeptValue;

MUST_USE bool kept_set(const AggregateRun *run, Physical physical, KeptValue *kept, Value value);
/* NULL if it was never set. */
Value kept_value(const KeptValue *kept);
/* An aggregate's `finish`, for states that start with a KeptValue. */
MUST_USE bool kept_finish(const AggregateRun *run, States states, size_t count, Vector *out);

/* Bytes that grow in the run's arena. */
typedef struct Pile {
    char *data;
    size_t length, capacity;
} Pile;

/* Makes room for `length` more bytes. It may move the data. */
MUST_USE bool pile_reserve(const AggregateRun *run, Pile *pile, size_t length);

MUST_USE static inline bool pile_append(const AggregateRun *run, Pile *pile, const void *data, size_t length)
{
    if (length == 0)
        return true;
    if (UNLIKELY(length > pile->capacity - pile->length) && !pile_reserve(run, pile, length))
        return false;
    memcpy(pile->data + pile->length, data, length);
    pile->length += length;
    return true;
}

/* An aggregate's `merge`, for states that are a Pile of records in any order. */
MUST_USE bool pile_merge(const AggregateRun *run, States states, const uint32_t *groups, States from, size_t count);

/* An aggregate's `finish`, for states that start with a Pile: a copy of its bytes, or NULL if there are none. */
MUST_USE bool pile_finish(const AggregateRun *run, States states, size_t count, Vector *out);

static inline String pile_bytes(const Pile *pile)
{
    return (String){pile->data ? pile->data : "", pile->length};
}

/* A value that is not NULL as a record: its bytes, after their number if it is a string. */
MUST_USE bool pile_append_value(const AggregateRun *run, Pile *pile, Physical physical, Value value);
/* False if there are too few. */
bool take_bytes(String *records, size_t length, String *taken);
/* Takes one such record from the front. False at the end, and for a record that is cut short. */
bool record_read_value(String *records, Physical physical, Value *value);

/* Sorts, drops repeats, and returns how many are left. At most SHORT_LIST_LIMIT values. */
size_t sort_distinct(uint32_t *values, size_t count);

/* For bytes that are not the state that they were given as. */
bool refuse_state(Context *cx);
