/* cutoff.h: the last value of its first key that a top-N sort still wants. The sort's lanes tighten it while the scan
 * below them drops the rows that lie past it, before it decodes them. Any thread may use it. */
#pragma once
#include <pthread.h>

#include "base/buffer.h"
#include "vector/sort.h"

/* A cutoff as it was at one time. */
typedef struct CutoffValue {
    uint64_t version; /* 0 while every row is wanted */
    Value value;
    Buffer text;
} CutoffValue;

typedef struct Cutoff {
    Physical physical;
    SortColumn key;
    bool keeps_ties; /* later keys may put them first */
    pthread_mutex_t lock;
    CutoffValue latest;
} Cutoff;

/* Freed with cx. */
MUST_USE Cutoff *cutoff_new(Context *cx, Physical physical, SortOrder order);

/* Moves the cutoff to the value, if that comes before it. */
MUST_USE bool cutoff_tighten(Context *cx, Cutoff *cutoff, Value value);

/* Brings a copy up to date. It starts zeroed, and its owner frees its `text`. */
MUST_USE bool cutoff_read(Context *cx, Cutoff *cutoff, CutoffValue *copy);

/* Whether a row with this key may still be wanted. */
bool cutoff_admits(const Cutoff *cutoff, const CutoffValue *copy, Value key);
/* Lists those rows of a vector, of any shape, and returns how many. */
size_t cutoff_select(const Cutoff *cutoff, const CutoffValue *copy, const Vector *keys, size_t count, uint32_t *rows);
