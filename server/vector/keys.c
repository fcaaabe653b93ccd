/* Hashing and matching of key columns, for joins and grouping. */

#include "base/hash.h"
#include "vector/vector.h"

static const uint64_t NULL_HASH = 0xBF58476D1CE4E5B9ULL;

static inline uint64_t hash_integer(int64_t value)
{
    return hash_word((uint64_t)value);
}

static inline uint64_t hash_wide(Int128 value)
{
    return hash_word((uint64_t)value + hash_word((uint64_t)(value >> 64)));
}

static inline uint64_t hash_real(double value)
{
    double canonical = canonical_double(value);
    uint64_t bits;
    memcpy(&bits, &canonical, sizeof bits);
    return hash_word(bits);
}

static inline uint64_t hash_string(String value)
{
    return hash_bytes(value.data, value.length);
}

static inline bool same_integer(int64_t a, int64_t b)
{
    return a == b;
}

static inline bool same_wide(Int128 a, Int128 b)
{
    return a == b;
}

static inline bool same_real(double a, double b)
{
    return a == b || (a != a && b != b);
}

static inline bool same_string(String a, String b)
{
    return (a.data == b.data && a.length == b.length) || string_equal(a, b);
}

/* A vector of any shape, as a flat vector and the place in it of each row. */
typedef struct Indirect {
    const Vector *flat;
    const uint32_t *places;
} Indirect;

static Indirect indirect(const Vector *vector)
{
    static const uint32_t first_place[VECTOR_CAPACITY];
    if (vector->shape == VECTOR_DICTIONARY)
        return (Indirect){&vector->dictionary->entries, vector->codes};
    return (Indirect){vector, vector->shape == VECTOR_CONSTANT ? first_place : all_rows};
}

/* Work on text branches too much for its loads to overlap by themselves. */
static ALWAYS_INLINE void prefetch_text(const String *strings, const uint32_t *places, const uint32_t *rows,
                                        size_t left)
{
    const size_t distance = 12;
    if (left > 2 * distance)
        __builtin_prefetch(&strings[places[rows[2 * distance]]]);
    if (left > distance) {
        String next = strings[places[rows[distance]]];
        __builtin_prefetch(next.data);
        __builtin_prefetch(next.data + next.length / 2);
        __builtin_prefetch(next.data + next.length);
    }
}

#define KEY_TYPES(X)  \
    X(INT64, integer) \
    X(INT128, wide)   \
    X(DOUBLE, real)   \
    X(STRING, string)

#define DEFINE_KEY_KERNELS(TAG, name)                                                                             \
    static void hash_##name##s(Indirect in, size_t count, uint64_t *restrict hashes)                              \
    {                                                                                                             \
        const Vector flat = *in.flat;                                                                             \
        for (size_t i = 0; i < count; i++) {                                                                      \
            if (PHYSICAL_##TAG == PHYSICAL_STRING)                                                                \
                prefetch_text(flat.strings, in.places, all_rows + i, count - i);                                  \
            uint32_t place = in.places[i];                                                                        \
            hashes[i] = flat.nulls && flat.nulls[place] ? NULL_HASH : hash_##name(flat.name##s[place]);           \
        }                                                                                                         \
    }                                                                                                             \
    static size_t match_##name##s(Indirect a, const Vector b, const uint32_t *b_rows, uint32_t *candidates,       \
                                  size_t count, uint32_t *rejected)                                               \
    {                                                                                                             \
        const Vector flat = *a.flat;                                                                              \
        size_t kept = 0;                                                                                          \
        for (size_t i = 0; i < count; i++) {                                                                      \
            if (PHYSICAL_##TAG == PHYSICAL_STRING)                                                                \
                prefetch_text(b.strings, b_rows, candidates + i, count - i);                                      \
            uint32_t row = candidates[i], a_row = a.places[row], b_row = b_rows[row];                             \
            bool a_null = flat.nulls && flat.nulls[a_row], b_null = b.nulls && b.nulls[b_row];                    \
            if (LIKELY(a_null || b_null ? a_null == b_null : same_##name(flat.name##s[a_row], b.name##s[b_row]))) \
                candidates[kept++] = row;                                                                         \
            else if (rejected)                                                                                    \
                rejected[i - kept] = row;                                                                         \
        }                                                                                                         \
        return kept;                                                                                              \
    }
KEY_TYPES(DEFINE_KEY_KERNELS)

#define KEY_KERNELS_ENTRY(TAG, name) [PHYSICAL_##TAG] = {hash_##name##s, match_##name##s},
static const struct {
    void (*hash)(Indirect, size_t, uint64_t *);
    size_t (*match)(Indirect, Vector, const uint32_t *, uint32_t *, size_t, uint32_t *);
} kernels[PHYSICAL_COUNT] = {KEY_TYPES(KEY_KERNELS_ENTRY)};

uint64_t value_hash(Physical physical, Value value)
{
    uint64_t hash;
    Vector constant = vector_constant(physical, &value);
    kernels[physical].hash(indirect(&constant), 1, &hash);
    return hash;
}

static bool are_plain_integers(const Vector *vector)
{
    return vector->shape == VECTOR_FLAT && vector->physical == PHYSICAL_INT64 && !vector->nulls;
}

SIMD_CLONES static void hash_plain_integers(const int64_t *values, size_t count, uint64_t *restrict hashes)
{
    for (size_t i = 0; i < count; i++)
        hashes[i] = hash_integer(values[i]);
}

static void hash_column(const Vector *column, size_t count, uint64_t *hashes)
{
    Indirect in = indirect(column);
    size_t distinct = column->shape == VECTOR_DICTIONARY ? column->dictionary->count
                      : column->shape == VECTOR_CONSTANT ? 1
                                                         : count;
    if (distinct < count) {
        uint64_t entry_hashes[VECTOR_CAPACITY];
        kernels[column->physical].hash((Indirect){in.flat, all_rows}, distinct, entry_hashes);
        for (size_t i = 0; i < count; i++)
            hashes[i] = entry_hashes[in.places[i]];
    } else if (are_plain_integers(column)) {
        hash_plain_integers(column->integers, count, hashes);
    } else {
        kernels[column->physical].hash(in, count, hashes);
    }
}

void vector_hash(const Vector *keys, size_t key_count, size_t count, uint64_t *hashes)
{
    if (key_count == 0) {
        memset(hashes, 0, count * sizeof *hashes);
        return;
    }
    hash_column(&keys[0], count, hashes);
    for (size_t key = 1; key < key_count; key++) {
        uint64_t more[VECTOR_CAPACITY];
        hash_column(&keys[key], count, more);
        for (size_t i = 0; i < count; i++)
            hashes[i] = hash_combine(hashes[i], more[i]);
    }
}

/* Candidates that a hash chose nearly always match, and this finds that out with no stores and no branches. */
static bool all_integers_match(const int64_t *a, const int64_t *b, const uint32_t *b_rows, const uint32_t *candidates,
                               size_t count)
{
    int64_t difference = 0;
    for (size_t i = 0; i < count; i++)
        difference |= a[candidates[i]] ^ b[b_rows[candidates[i]]];
    return difference == 0;
}

size_t vector_match(const Vector *a, const Vector *b, const uint32_t *b_rows, uint32_t *candidates, size_t count,
                    uint32_t *rejected, size_t *rejected_count)
{
    if (are_plain_integers(a) && are_plain_integers(b) &&
        all_integers_match(a->integers, b->integers, b_rows, candidates, count))
        return count;
    size_t kept = kernels[a->physical].match(indirect(a), *b, b_rows, candidates, count,
                                             rejected ? rejected + *rejected_count : NULL);
    if (rejected)
        *rejected_count += count - kept;
    return kept;
}
