/* vector.h: a column of a batch. A vector is a view: it owns nothing, is passed by value, and lives as long as its
 * producer says, which is usually until the next batch. Its readers never write to it.
 *
 *   flat        values[row], and nulls[row] if there are nulls
 *   constant    values[0] and nulls[0] stand for every row
 *   dictionary  dictionary->entries at codes[row]; NULL is an entry like any other
 *
 * The value under a NULL is arbitrary but safe to read: a String there points at readable bytes or is empty.
 * A kernel must not raise an error for it. */
#pragma once
#include "vector/value.h"

enum {
    VECTOR_CAPACITY = 2048
};

typedef enum VectorShape {
    VECTOR_FLAT,
    VECTOR_CONSTANT,
    VECTOR_DICTIONARY
} VectorShape;

typedef struct Dictionary Dictionary;

typedef struct Vector {
    uint8_t physical; /* a Physical */
    uint8_t shape;    /* a VectorShape */
    union {
        void *values;
        int64_t *integers;
        Int128 *wides;
        double *reals;
        String *strings;
        uint32_t *codes;
    };
    uint8_t *nulls; /* 1 where NULL and 0 elsewhere; may be absent if no row is NULL */
    const Dictionary *dictionary;
} Vector;

/* Immutable, and valid for as long as its producer runs, so work on an entry can be cached under the id.
 * An entry need not be used by any row: an error on one must wait until a row selects it. */
struct Dictionary {
    uint64_t id;
    Vector entries; /* flat */
    uint32_t count;
    bool is_sorted; /* distinct and ascending, with NULL last */
};

/* Never gives the same number twice, nor 0. */
uint64_t dictionary_new_id(void);

/* Up to VECTOR_CAPACITY rows. There is no selection: a filter copies the rows that it keeps. */
typedef struct Batch {
    Vector *columns;
    size_t column_count;
    size_t count;
} Batch;

/* VECTOR_CAPACITY zeros and ones, to stand in for absent nulls, and the numbers from 0, for all rows. */
extern const uint8_t no_nulls[VECTOR_CAPACITY];
extern const uint8_t all_nulls[VECTOR_CAPACITY];
extern const uint32_t all_rows[VECTOR_CAPACITY];

/* For a flat vector of at most VECTOR_CAPACITY rows. */
static inline const uint8_t *vector_nulls(const Vector *vector)
{
    return vector->nulls ? vector->nulls : no_nulls;
}

/* A constant vector that reads the value in place. */
static inline Vector vector_constant(Physical physical, const Value *value)
{
    return (Vector){physical, VECTOR_CONSTANT, {(void *)value}, value->is_null ? (uint8_t *)all_nulls : NULL};
}

Vector vector_null(Physical physical);

/* The rows from `first` on. */
static inline Vector vector_slice(Vector vector, size_t first)
{
    if (vector.shape == VECTOR_DICTIONARY) {
        vector.codes += first;
    } else if (vector.shape == VECTOR_FLAT) {
        vector.values = (char *)vector.values + first * physical_width(vector.physical);
        vector.nulls = vector.nulls ? vector.nulls + first : NULL;
    }
    return vector;
}

/* One row of a vector of any shape. For tests and rare paths: it is slow in a loop. */
static inline Value vector_get(const Vector *vector, size_t row)
{
    if (vector->shape == VECTOR_DICTIONARY) {
        row = vector->codes[row];
        vector = &vector->dictionary->entries;
    } else if (vector->shape == VECTOR_CONSTANT) {
        row = 0;
    }
    Value value = {.is_null = vector->nulls && vector->nulls[row]};
    if (physical_width(vector->physical) == sizeof(int64_t))
        memcpy(&value, vector->integers + row, sizeof(int64_t));
    else
        memcpy(&value, vector->wides + row, sizeof(Int128));
    return value;
}

/* The vector is flat, and has nulls if the value is NULL. */
static inline void vector_set(Vector *vector, size_t row, Value value)
{
    if (vector->nulls)
        vector->nulls[row] = value.is_null;
    if (physical_width(vector->physical) == sizeof(int64_t))
        memcpy(vector->integers + row, &value, sizeof(int64_t));
    else
        memcpy(vector->wides + row, &value, sizeof(Int128));
}

static inline bool vector_may_have_nulls(const Vector *vector)
{
    return (vector->shape == VECTOR_DICTIONARY ? vector->dictionary->entries.nulls : vector->nulls) != NULL;
}

/* Lets the readers of a flat vector take their faster paths. */
static inline void vector_drop_unused_nulls(Vector *vector, size_t count)
{
    if (vector->nulls && !memchr(vector->nulls, 1, count))
        vector->nulls = NULL;
}

/* out[i] = in[rows[i]], or in[i] with no `rows`. The output is flat, and has nulls if the input may. */
void vector_copy(const Vector *in, const uint32_t *rows, size_t count, const Vector *out);

/* The total length of a flat vector's strings, and a copy of them, end to end, to which the vector then points. */
size_t vector_string_bytes(const Vector *vector, size_t count);
void vector_move_strings(const Vector *vector, size_t count, char *bytes);

/* Results below are allocated in `arena`, may share memory with the input, and may replace it (out == in). */

/* A flat vector with uninitialised values, and with all-zero nulls if `nullable`. */
MUST_USE bool vector_new(Context *cx, Arena *arena, Physical physical, size_t count, bool nullable, Vector *out);

/* Free if the input is flat already. */
MUST_USE bool vector_flatten(Context *cx, Arena *arena, const Vector *in, size_t count, Vector *out);

/* out[i] = in[rows[i]], in the input's shape. */
MUST_USE bool vector_take(Context *cx, Arena *arena, const Vector *in, const uint32_t *rows, size_t count, Vector *out);
MUST_USE bool batch_take(Context *cx, Arena *arena, const Batch *in, const uint32_t *rows, size_t count, Batch *out);

/* out[rows[i]] = in[i]. The input has any shape; the output is flat, and has nulls if the input may. */
void vector_scatter(const Vector *in, const uint32_t *rows, size_t count, Vector *out);

/* Copies the strings of a flat vector into the arena, so that they outlive their producer. Writes to the vector. */
MUST_USE bool vector_keep_strings(Context *cx, Arena *arena, Vector *vector, size_t count);

/* A flat copy that outlives its producer. */
MUST_USE bool batch_copy(Context *cx, Arena *arena, const Batch *in, Batch *out);

/* Hashes each row of the key columns, of any shape, together. count <= VECTOR_CAPACITY. */
void vector_hash(const Vector *keys, size_t key_count, size_t count, uint64_t *hashes);

/* Keeps those i in `candidates` for which a[i] is not distinct from b[b_rows[i]], and returns how many. `a` has any
 * shape, `b` is flat. The others are appended to `rejected`, if it is given. */
size_t vector_match(const Vector *a, const Vector *b, const uint32_t *b_rows, uint32_t *candidates, size_t count,
                    uint32_t *rejected, size_t *rejected_count);
