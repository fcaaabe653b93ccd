#include "vector/vector.h"

#define FROM_4(n) (n), (n) + 1, (n) + 2, (n) + 3
#define FROM_16(n) FROM_4(n), FROM_4((n) + 4), FROM_4((n) + 8), FROM_4((n) + 12)
#define FROM_64(n) FROM_16(n), FROM_16((n) + 16), FROM_16((n) + 32), FROM_16((n) + 48)
#define FROM_256(n) FROM_64(n), FROM_64((n) + 64), FROM_64((n) + 128), FROM_64((n) + 192)
#define FROM_1024(n) FROM_256(n), FROM_256((n) + 256), FROM_256((n) + 512), FROM_256((n) + 768)

_Static_assert(VECTOR_CAPACITY == 2048, "all_rows lists this many");

const uint8_t no_nulls[VECTOR_CAPACITY];
const uint8_t all_nulls[VECTOR_CAPACITY] = {[0 ... VECTOR_CAPACITY - 1] = 1};
const uint32_t all_rows[VECTOR_CAPACITY] = {FROM_1024(0), FROM_1024(1024)};

uint64_t dictionary_new_id(void)
{
    static _Atomic uint64_t last_id;
    return atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
}

Vector vector_null(Physical physical)
{
    static const Value null_text = {.string = {"", 0}, .is_null = true};
    static const Value null_number = {.wide = 0, .is_null = true};
    return vector_constant(physical, physical == PHYSICAL_STRING ? &null_text : &null_number);
}

bool vector_new(Context *cx, Arena *arena, Physical physical, size_t count, bool nullable, Vector *out)
{
    *out = (Vector){physical, VECTOR_FLAT, {allocate_in(cx, arena, count, physical_width(physical))}};
    if (nullable)
        out->nulls = allocate_zeroed_in(cx, arena, count, 1);
    return out->values && (out->nulls || !nullable);
}

/* Moves values by their width alone, whatever they hold. */
#define DEFINE_MOVES(BYTES)                                                                                     \
    static void gather_##BYTES(const char *restrict in, const uint32_t *rows, size_t count, char *restrict out) \
    {                                                                                                           \
        for (size_t i = 0; i < count; i++)                                                                      \
            memcpy(out + i * (BYTES), in + (size_t)rows[i] * (BYTES), BYTES);                                   \
    }                                                                                                           \
    static inline void fill_##BYTES(const char *restrict value, size_t count, char *restrict out)               \
    {                                                                                                           \
        for (size_t i = 0; i < count; i++)                                                                      \
            memcpy(out + i * (BYTES), value, BYTES);                                                            \
    }                                                                                                           \
    static inline void scatter_##BYTES(const char *restrict in, const uint32_t *rows, size_t count,             \
                                       char *restrict out)                                                      \
    {                                                                                                           \
        for (size_t i = 0; i < count; i++)                                                                      \
            memcpy(out + (size_t)rows[i] * (BYTES), in + i * (BYTES), BYTES);                                   \
    }
DEFINE_MOVES(1)
DEFINE_MOVES(4)
DEFINE_MOVES(8)
DEFINE_MOVES(16)

static void copy_flat(const Vector *in, const uint32_t *rows, size_t count, const Vector *out)
{
    size_t width = physical_width(in->physical);
    if (!rows)
        memcpy(out->values, in->values, count * width);
    else if (width == 8)
        gather_8(in->values, rows, count, out->values);
    else
        gather_16(in->values, rows, count, out->values);

    if (!out->nulls)
        return;
    if (!in->nulls)
        memset(out->nulls, 0, count);
    else if (!rows)
        memcpy(out->nulls, in->nulls, count);
    else
        gather_1((const char *)in->nulls, rows, count, (char *)out->nulls);
}

static void copy_constant(const Vector *in, size_t count, const Vector *out)
{
    Vector source = in->nulls && in->nulls[0] ? vector_null(in->physical) : *in;
    if (physical_width(in->physical) == 8)
        fill_8(source.values, count, out->values);
    else
        fill_16(source.values, count, out->values);
    if (out->nulls)
        memset(out->nulls, in->nulls && in->nulls[0], count);
}

void vector_copy(const Vector *in, const uint32_t *rows, size_t count, const Vector *out)
{
    if (count == 0)
        return;
    if (in->shape == VECTOR_FLAT) {
        copy_flat(in, rows, count, out);
    } else if (in->shape == VECTOR_CONSTANT) {
        copy_constant(in, count, out);
    } else if (!rows) {
        copy_flat(&in->dictionary->entries, in->codes, count, out);
    } else {
        uint32_t codes[VECTOR_CAPACITY];
        for (size_t done = 0; done < count; done += VECTOR_CAPACITY) {
            size_t length = MIN(count - done, (size_t)VECTOR_CAPACITY);
            Vector rest = vector_slice(*out, done);
            gather_4(in->values, rows + done, length, (char *)codes);
            copy_flat(&in->dictionary->entries, codes, length, &rest);
        }
    }
}

static bool copy_to_arena(Context *cx, Arena *arena, Vector in, const uint32_t *rows, size_t count, Vector *out)
{
    if (!vector_new(cx, arena, in.physical, count, vector_may_have_nulls(&in), out))
        return false;
    vector_copy(&in, rows, count, out);
    return true;
}

bool vector_flatten(Context *cx, Arena *arena, const Vector *in, size_t count, Vector *out)
{
    if (in->shape != VECTOR_FLAT)
        return copy_to_arena(cx, arena, *in, NULL, count, out);
    *out = *in;
    return true;
}

bool vector_take(Context *cx, Arena *arena, const Vector *in, const uint32_t *rows, size_t count, Vector *out)
{
    if (in->shape == VECTOR_FLAT)
        return copy_to_arena(cx, arena, *in, rows, count, out);
    Vector taken = *in;
    if (in->shape == VECTOR_DICTIONARY) {
        taken.codes = scratch_array(cx, arena, uint32_t, count);
        if (!taken.codes)
            return false;
        gather_4(in->values, rows, count, taken.values);
    }
    *out = taken;
    return true;
}

bool batch_take(Context *cx, Arena *arena, const Batch *in, const uint32_t *rows, size_t count, Batch *out)
{
    Vector *columns = scratch_array(cx, arena, Vector, in->column_count);
    if (!columns)
        return false;
    for (size_t i = 0; i < in->column_count; i++) {
        if (!vector_take(cx, arena, &in->columns[i], rows, count, &columns[i]))
            return false;
    }
    *out = (Batch){columns, in->column_count, count};
    return true;
}

static void scatter_flat(const Vector *in, const uint32_t *rows, size_t count, Vector *out)
{
    if (physical_width(in->physical) == 8)
        scatter_8(in->values, rows, count, out->values);
    else
        scatter_16(in->values, rows, count, out->values);
    if (out->nulls)
        scatter_1((const char *)vector_nulls(in), rows, count, (char *)out->nulls);
}

void vector_scatter(const Vector *in, const uint32_t *rows, size_t count, Vector *out)
{
    Int128 values[VECTOR_CAPACITY];
    uint8_t nulls[VECTOR_CAPACITY];
    for (size_t done = 0; done < count; done += VECTOR_CAPACITY) {
        size_t length = MIN(count - done, (size_t)VECTOR_CAPACITY);
        Vector piece = vector_slice(*in, done);
        if (piece.shape != VECTOR_FLAT) {
            Vector flat = {in->physical, VECTOR_FLAT, {values}, nulls};
            vector_copy(&piece, NULL, length, &flat);
            piece = flat;
        }
        scatter_flat(&piece, rows + done, length, out);
    }
}

size_t vector_string_bytes(const Vector *vector, size_t count)
{
    size_t bytes = 0;
    for (size_t row = 0; row < count; row++)
        bytes += vector->nulls && vector->nulls[row] ? 0 : vector->strings[row].length;
    return bytes;
}

void vector_move_strings(const Vector *vector, size_t count, char *bytes)
{
    for (size_t row = 0; row < count; row++) {
        const size_t prefetch_distance = 16;
        __builtin_prefetch(vector->strings[MIN(row + prefetch_distance, count - 1)].data);
        String *string = &vector->strings[row];
        size_t length = vector->nulls && vector->nulls[row] ? 0 : string->length;
        if (length)
            memcpy(bytes, string->data, length);
        *string = (String){bytes, length};
        bytes += length;
    }
}

bool vector_keep_strings(Context *cx, Arena *arena, Vector *vector, size_t count)
{
    if (vector->physical != PHYSICAL_STRING)
        return true;
    char *bytes = scratch_array(cx, arena, char, vector_string_bytes(vector, count));
    if (bytes)
        vector_move_strings(vector, count, bytes);
    return bytes != NULL;
}

bool batch_copy(Context *cx, Arena *arena, const Batch *in, Batch *out)
{
    Vector *columns = scratch_array(cx, arena, Vector, in->column_count);
    if (!columns)
        return false;
    for (size_t i = 0; i < in->column_count; i++) {
        if (!copy_to_arena(cx, arena, in->columns[i], NULL, in->count, &columns[i]) ||
            !vector_keep_strings(cx, arena, &columns[i], in->count))
            return false;
    }
    *out = (Batch){columns, in->column_count, in->count};
    return true;
}
