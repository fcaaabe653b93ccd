/* value_set.h: an exact set of values of one physical form, which can be stored and merged with no outside dictionary.
 *
 * Integers from 0 to 2^32 - 1 go to a short list and from there to a bitmap.
 * Any other value is kept as its bytes, in a hash table. Memory is the run's. A zeroed set is empty.
 *
 *   stored:  count of all | listed | bitmap bytes | the listed integers | the bitmap | the others, as records */
#pragma once
#include "function/aggregate/accumulate.h"
#include "function/aggregate/bitmap.h"

typedef struct SetTable SetTable;

typedef struct ValueSet {
    Pile listed; /* uint32_t, perhaps repeated */
    Bitmap *bitmap;
    SetTable *others;
} ValueSet;

/* A row, that is not NULL, of a flat vector. */
MUST_USE bool value_set_add(const AggregateRun *run, ValueSet *set, const Vector *values, size_t row);
MUST_USE bool value_set_add_set(const AggregateRun *run, ValueSet *set, const ValueSet *more);
MUST_USE bool value_set_add_stored(const AggregateRun *run, ValueSet *set, String stored);

/* The bytes lie in the run's arena. */
MUST_USE bool value_set_store(const AggregateRun *run, ValueSet *set, String *stored);
/* Costs nothing. */
MUST_USE bool stored_set_count(Context *cx, String stored, uint64_t *count);

/* Drops the members that `other` lacks. */
MUST_USE bool value_set_intersect(const AggregateRun *run, ValueSet *set, ValueSet *other);

/* A flat vector of the members, in no order. */
MUST_USE bool value_set_members(const AggregateRun *run, ValueSet *set, Physical physical, Vector *members,
                                size_t *count);
