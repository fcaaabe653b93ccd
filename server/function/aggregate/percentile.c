/* Exact percentiles and MODE. The state, and its stored form, is every value as a record, in any order. */
#include "function/aggregate/percentile.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "function/aggregate/order_key.h"

typedef enum Question {
    CONTINUOUS,
    DISCRETE,
    MOST_FREQUENT
} Question;

typedef struct Query {
    Question question;
    Physical physical;
    double fraction;
    bool descending;
} Query;

static bool update_values(const AggregateRun *run, States states, const uint32_t *groups, const Vector *arguments,
                          size_t count)
{
    const uint8_t *nulls = vector_nulls(arguments);
    for (size_t row = 0; row < count; row++) {
        Pile *pile = state_at(states, group_of(groups, row));
        if (nulls[row])
            continue;
        bool added = arguments->physical == PHYSICAL_DOUBLE
                         ? pile_append(run, pile, &(double){canonical_double(arguments->reals[row])}, sizeof(double))
                     : arguments->physical == PHYSICAL_INT64
                         ? pile_append(run, pile, arguments->integers + row, sizeof(int64_t))
                         : pile_append_value(run, pile, arguments->physical, vector_get(arguments, row));
        if (!added)
            return false;
    }
    return true;
}

static bool add_stored(const AggregateRun *run, void *pile, String records)
{
    return pile_append(run, pile, records.data, records.length);
}

DEFINE_STORED_UPDATE(update_stored, add_stored)

/* The key of the given rank, from 0. Each round keeps the keys that share its next byte, so no input is slow. */
static uint64_t select_key(uint64_t *keys, size_t count, size_t rank)
{
    for (;;) {
        uint64_t differing = 0;
        for (size_t i = 1; i < count; i++)
            differing |= keys[i] ^ keys[0];
        if (!differing)
            return keys[0];
        unsigned shift = (unsigned)MAX(56 - __builtin_clzll(differing), 0), byte = 0;
        size_t counts[256] = {0}, kept = 0;
        for (size_t i = 0; i < count; i++)
            counts[keys[i] >> shift & 255]++;
        for (; rank >= counts[byte]; byte++)
            rank -= counts[byte];
        for (size_t i = 0; i < count; i++) {
            uint64_t key = keys[i];
            keys[i] = keys[kept];
            keys[kept] = key;
            kept += (key >> shift & 255) == byte;
        }
        count = kept;
    }
}

/* The key of the next rank. */
static uint64_t key_after(const uint64_t *keys, size_t count, uint64_t key, size_t rank)
{
    size_t up_to_key = 0;
    uint64_t next = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        up_to_key += keys[i] <= key;
        next = MIN(next, keys[i] > key ? keys[i] : UINT64_MAX);
    }
    return up_to_key > rank + 1 ? key : next;
}

/* The first rank whose share of the values reaches the fraction. */
static size_t discrete_rank(Query query, size_t count)
{
    size_t reached = (size_t)ceil(query.fraction * (double)count);
    reached -= reached > 0 && (double)(reached - 1) / (double)count >= query.fraction; /* 0.07 * 100 is above 7 */
    size_t rank = reached ? reached - 1 : 0;
    return query.descending ? count - 1 - rank : rank;
}

static PercentilePlace place_of(Query query, size_t count)
{
    if (query.question == DISCRETE)
        return (PercentilePlace){discrete_rank(query, count)};
    double place = (query.descending ? 1 - query.fraction : query.fraction) * (double)(count - 1);
    return (PercentilePlace){(size_t)place, place - floor(place)};
}

static bool answer_by_keys(Context *cx, Query query, String records, Buffer *room, Value *answer)
{
    size_t count = records.length / sizeof(uint64_t);
    bool is_double = query.physical == PHYSICAL_DOUBLE;
    if (records.length % sizeof(uint64_t) || !buffer_append(cx, room, records.data, records.length))
        return refuse_state(cx);
    uint64_t *keys = (uint64_t *)room->data;
    for (size_t i = 0; i < count; i++)
        keys[i] = order_key(keys[i], is_double);
    PercentilePlace place = place_of(query, count);
    uint64_t key = select_key(keys, count, place.rank);
    *answer = (Value){.integer = (int64_t)bits_of_key(key, is_double)};
    if (place.share > 0)
        answer->real = interpolate(answer->real, double_of_key(key_after(keys, count, key, place.rank)), place.share);
    return true;
}

static int compare_values(const void *a, const void *b, void *physical)
{
    return value_compare(*(const Physical *)physical, *(const Value *)a, *(const Value *)b);
}

static bool answer_by_sorting(Context *cx, Query query, String records, Buffer *room, Value *answer)
{
    for (Value value; records.length > 0;)
        if (!record_read_value(&records, query.physical, &value) || !buffer_append(cx, room, &value, sizeof value))
            return refuse_state(cx);
    Value *values = (Value *)room->data;
    size_t count = room->length / sizeof *values;
    qsort_r(values, count, sizeof *values, compare_values, &query.physical);
    *answer = values[discrete_rank(query, count)];
    return true;
}

typedef struct Frequency {
    String record;
    uint64_t hash;
    size_t count; /* 0 in a free slot */
} Frequency;

static Frequency *find_frequency(const Buffer *table, uint64_t hash, String record)
{
    Frequency *slots = (Frequency *)table->data;
    for (size_t place = hash, mask = table->length / sizeof *slots - 1;; place++) {
        Frequency *slot = &slots[place & mask];
        if (slot->count == 0 || (slot->hash == hash && string_equal(slot->record, record)))
            return slot;
    }
}

static bool grow_frequencies(Context *cx, Buffer *table)
{
    Buffer larger = buffer_for(cx);
    if (!buffer_extend(cx, &larger, MAX(2 * table->length, 8 * sizeof(Frequency))))
        return false;
    memset(larger.data, 0, larger.length);
    for (size_t i = 0; i < table->length / sizeof(Frequency); i++) {
        const Frequency *old = (const Frequency *)table->data + i;
        if (old->count > 0)
            *find_frequency(&larger, old->hash, old->record) = *old;
    }
    buffer_free(table);
    *table = larger;
    return true;
}

static bool answer_by_counting(Context *cx, Query query, String records, Buffer *table, Value *answer)
{
    size_t distinct = 0, most = 0;
    for (Value value; records.length > 0;) {
        const char *start = records.data;
        if (!record_read_value(&records, query.physical, &value))
            return refuse_state(cx);
        if (2 * distinct * sizeof(Frequency) >= table->length && !grow_frequencies(cx, table))
            return false;
        String record = {start, (size_t)(records.data - start)};
        uint64_t hash = hash_bytes(record.data, record.length);
        Frequency *slot = find_frequency(table, hash, record);
        distinct += slot->count == 0;
        *slot = (Frequency){record, hash, slot->count + 1};
        if (slot->count > most ||
            (slot->count == most && (value_compare(query.physical, value, *answer) > 0) == query.descending)) {
            most = slot->count;
            *answer = value;
        }
    }
    return true;
}

static bool answer(Context *cx, Query query, String records, Vector *out, size_t place)
{
    bool (*method)(Context *, Query, String, Buffer *, Value *) = query.question == MOST_FREQUENT ? answer_by_counting
                                                                  : physical_width(query.physical) == sizeof(uint64_t)
                                                                      ? answer_by_keys
                                                                      : answer_by_sorting;
    Buffer room = buffer_for(cx);
    Value value = NULL_VALUE;
    bool answered = records.length == 0 || method(cx, query, records, &room, &value);
    buffer_free(&room);
    vector_set(out, place, value);
    return answered;
}

static Query query_of(const Aggregate *aggregate)
{
    return (Query){aggregate->function->variant, physical_of(aggregate->type), aggregate->fraction,
                   aggregate->descending};
}

static bool finish_answer(const AggregateRun *run, States states, size_t count, Vector *out)
{
    Query query = query_of(run->aggregate);
    for (size_t i = 0; i < count; i++)
        if (!answer(run->cx, query, pile_bytes(state_at(states, i)), out, i))
            return false;
    return true;
}

bool is_mode(const Aggregate *aggregate)
{
    return aggregate->function->finish == finish_answer && aggregate->function->variant == MOST_FREQUENT;
}

bool is_exact_percentile(const Aggregate *aggregate)
{
    return aggregate->function->finish == finish_answer && !is_mode(aggregate);
}

PercentilePlace percentile_place(const Aggregate *aggregate, size_t count)
{
    return place_of(query_of(aggregate), count);
}

/* Takes a NULL of the result's type, the stored values, and the call's own further arguments. */
static bool stored_answer(Call *call, size_t row)
{
    Query query = {call->function->variant, call->result.physical, 0.5};
    for (size_t i = 2; i < call->argument_count; i++) {
        if (call->arguments[i].type.id == TYPE_BOOLEAN)
            query.descending = integer_at(call, i, row);
        else
            query.fraction = fmin(fmax(real_at(call, i, row), 0), 1);
    }
    return answer(call->cx, query, is_null_at(call, 1, row) ? STRING("") : text_at(call, 1, row), &call->result, row);
}

bool bind_fraction(Binding *binding, Aggregate *aggregate)
{
    aggregate->fraction = 0.5;
    if (binding->count < 2 || binding->has_parameters)
        return true;
    if (!binding->constants[1])
        return reject(binding->cx, SQLSTATE_SYNTAX, "the fraction of a percentile must be a constant number");
    aggregate->fraction = binding->constants[1]->real;
    return (aggregate->fraction >= 0 && aggregate->fraction <= 1) ||
           reject(binding->cx, SQLSTATE_BAD_ARGUMENT, "the fraction of a percentile must be from 0 to 1");
}

static bool bind_question(Binding *binding, Aggregate *aggregate)
{
    size_t last = binding->count - 1;
    if (last > 0 && binding->types[last].id == TYPE_BOOLEAN) {
        if (!binding->constants[last])
            return reject(binding->cx, SQLSTATE_SYNTAX, "the direction of the order must be TRUE or FALSE");
        aggregate->descending = binding->constants[last]->integer;
    }
    return aggregate->function->variant == MOST_FREQUENT || bind_fraction(binding, aggregate);
}

#define ASKING(question, finisher)                                                               \
    update_values, pile_merge, finish_answer, .state_size = sizeof(Pile), .bind = bind_question, \
                                              .store = {{"$VALUES"}, finisher, 1, true}, .variant = (question)
#define STORING pile_merge, pile_finish, .state_size = sizeof(Pile), .rollup = "$VALUES_UNION"

static const AggregateFunction aggregates[] = {
    {"PERCENTILE_CONT", "double, double, boolean? -> double", ASKING(CONTINUOUS, "$PERCENTILE_CONT"),
     .doc = "The exact value at a fraction of the way through, interpolated; descending if the third argument is TRUE. "
            "Also `PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY x)`.",
     .aliases = "PERCENTILE"},
    {"PERCENTILE_DISC", "any, double, boolean? -> first", ASKING(DISCRETE, "$PERCENTILE_DISC"),
     .doc = "The first value at or past that fraction; also with WITHIN GROUP."},
    {"MEDIAN", "double -> double", ASKING(CONTINUOUS, "$PERCENTILE_CONT"), .doc = "PERCENTILE_CONT at 0.5."},
    {"MODE", "any, boolean? -> first", ASKING(MOST_FREQUENT, "$MODE"),
     .doc = "The most frequent value: of several, the least, or the greatest if the second argument is TRUE."},
    {"$VALUES", "any -> binary", update_values, STORING},
    {"$VALUES_UNION", "binary -> binary", update_stored, STORING},
};

enum {
    FINISHING = FUNCTION_SEES_NULLS | FUNCTION_GIVES_NULL
};

static const Function scalars[] = {
    {"$PERCENTILE_CONT", "double, binary, double?, boolean? -> double", stored_answer, FINISHING,
     .variant = CONTINUOUS},
    {"$PERCENTILE_DISC", "any, binary, double, boolean? -> first", stored_answer, FINISHING, .variant = DISCRETE},
    {"$MODE", "any, binary, boolean? -> first", stored_answer, FINISHING, .variant = MOST_FREQUENT},
};

const Family percentile_family = {"Statistical aggregates", SCALARS(scalars), AGGREGATES(aggregates)};
