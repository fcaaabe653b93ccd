/* Sorting, the key table and dictionary encoding agree with plain comparison on seeded random columns. */
#include <math.h>

#include "base/hash.h"
#include "base/pages.h"
#include "base/pool.h"
#include "vector/dictionary_encode.h"
#include "vector/key_table.h"
#include "vector/sort.h"

#include "tests/unit/unit.h"

enum {
    KEY_COUNT = 3
};

static uint64_t below(uint64_t *seed, uint64_t bound)
{
    return hash_word(++*seed) % bound;
}

static Value random_value(Context *cx, uint64_t *seed, Physical physical, uint64_t spread)
{
    static const double odd_reals[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY};
    static const int prefix_lengths[] = {0, 6, 7, 14, 300};
    int64_t number = (int64_t)below(seed, spread) - (int64_t)(spread / 2);
    switch (physical) {
    case PHYSICAL_INT128:
        return (Value){.wide = (Int128)number * (below(seed, 2) ? 1 : INT64_MAX)};
    case PHYSICAL_DOUBLE:
        return (Value){.real = below(seed, 8) ? (double)number / 4 : odd_reals[below(seed, COUNT_OF(odd_reals))]};
    case PHYSICAL_STRING: {
        const char *text = arena_printf(cx, "%*lld", prefix_lengths[below(seed, 5)], (long long)number);
        /* Sometimes with the terminator, since a zero byte must sort after the end of a string. */
        return (Value){.string = {text, strlen(text) + below(seed, 3) - 1}};
    }
    default:
        return (Value){.integer = below(seed, 50) ? number : number < 0 ? INT64_MIN : INT64_MAX};
    }
}

static Vector random_column(Context *cx, uint64_t *seed, Physical physical, size_t count)
{
    static const uint64_t spreads[] = {1, 3, 100, 100000, UINT64_C(1) << 62};
    uint64_t spread = spreads[below(seed, COUNT_OF(spreads))];
    Vector column;
    assert_true(vector_new(cx, &cx->arena, physical, count, below(seed, 2), &column));
    for (size_t row = 0; row < count; row++) {
        Value value = random_value(cx, seed, physical, spread);
        value.is_null = column.nulls && below(seed, 5) == 0;
        vector_set(&column, row, value);
    }
    return column;
}

typedef struct Sample {
    Context cx;
    size_t count;
    Physical physicals[KEY_COUNT];
    Vector columns[KEY_COUNT];
    SortColumn keys[KEY_COUNT];
    uint32_t *sorted;
} Sample;

static void sample_init(Sample *sample, uint64_t round)
{
    uint64_t seed = round << 32;
    context_init(&sample->cx, NULL);
    sample->count = round % 50 == 0 ? 70000 : below(&seed, round % 2 ? 40 : 16000);
    for (uint32_t i = 0; i < KEY_COUNT; i++) {
        sample->physicals[i] = (Physical)below(&seed, PHYSICAL_COUNT);
        sample->columns[i] = random_column(&sample->cx, &seed, sample->physicals[i], sample->count);
        sample->keys[i] = (SortColumn){i, below(&seed, 2), below(&seed, 2)};
    }
    sample->sorted = arena_array(&sample->cx, uint32_t, sample->count);
    assert_true(
        sort_rows(&sample->cx, sample->columns, (SortOrder){sample->keys, KEY_COUNT}, sample->count, sample->sorted));
}

static int compare_neighbours(const Sample *sample, size_t place)
{
    return compare_rows((SortOrder){sample->keys, KEY_COUNT}, sample->columns, sample->sorted[place - 1],
                        sample->columns, sample->sorted[place]);
}

static void sorting_is_ordered_and_stable(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 200; round++) {
        Sample sample;
        sample_init(&sample, round);
        for (size_t place = 1; place < sample.count; place++) {
            int order = compare_neighbours(&sample, place);
            assert_true(order < 0 || (order == 0 && sample.sorted[place - 1] < sample.sorted[place]));
        }
        context_free(&sample.cx);
    }
}

static void number_rows(Sample *sample, KeyTable *table, uint64_t hash_mask, uint32_t *numbers)
{
    for (size_t first = 0; first < sample->count; first += VECTOR_CAPACITY) {
        size_t count = MIN(sample->count - first, (size_t)VECTOR_CAPACITY);
        Vector keys[KEY_COUNT];
        uint64_t hashes[VECTOR_CAPACITY];
        uint32_t found[VECTOR_CAPACITY];
        for (size_t i = 0; i < KEY_COUNT; i++)
            keys[i] = vector_slice(sample->columns[i], first);
        vector_hash(keys, KEY_COUNT, count, hashes);
        for (size_t i = 0; i < count; i++)
            hashes[i] &= hash_mask;
        assert_true(key_table_insert(&sample->cx, table, keys, hashes, count, numbers + first));
        key_table_find(table, keys, hashes, count, found);
        assert_memory_equal(found, numbers + first, count * sizeof *found);
    }
}

static void equal_keys_and_only_those_share_a_number(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 100; round++) {
        Sample sample;
        sample_init(&sample, round);
        KeyTable *table = key_table_new(&sample.cx, sample.physicals, KEY_COUNT);
        uint32_t *numbers = arena_array(&sample.cx, uint32_t, sample.count);
        /* With no tag, every collision must be settled by comparing keys. */
        number_rows(&sample, table, round % 3 ? UINT64_MAX : UINT32_MAX, numbers);
        size_t distinct = sample.count > 0;
        for (size_t place = 1; place < sample.count; place++) {
            bool is_same = compare_neighbours(&sample, place) == 0;
            assert_int_equal(numbers[sample.sorted[place - 1]] == numbers[sample.sorted[place]], is_same);
            distinct += !is_same;
        }
        assert_int_equal(table->keys->count, distinct);
        context_free(&sample.cx);
    }
}

static void encoded_text_reads_back(void **state)
{
    (void)state;
    size_t encoded_count = 0;
    for (uint64_t round = 0; round < 40; round++) {
        Context cx;
        context_init(&cx, NULL);
        uint64_t seed = round << 32;
        size_t count = below(&seed, 9000);
        Vector plain = random_column(&cx, &seed, PHYSICAL_STRING, count);
        for (size_t row = 100; row < count && round % 2; row++)
            plain.strings[row] = plain.strings[below(&seed, 100)];
        Vector encoded = plain;
        assert_true(dictionary_encode(&cx, &encoded, count));
        encoded_count += encoded.shape == VECTOR_DICTIONARY;
        for (size_t row = 0; row < count; row++)
            assert_int_equal(value_compare(PHYSICAL_STRING, vector_get(&plain, row), vector_get(&encoded, row)), 0);
        context_free(&cx);
    }
    assert_in_range(encoded_count, 20, 39);
}

static void a_store_keeps_to_its_budget_and_gives_all_back(void **state)
{
    (void)state;
    Control control = {.budget.limit = 1 << 20};
    Context cx;
    context_init(&cx, &control);
    Value text = {.string = STRING("a string that is copied for each row")};
    Vector column = vector_constant(PHYSICAL_STRING, &text);
    ColumnStore *store = column_store_new(&cx, &(Physical){PHYSICAL_STRING}, 1);
    while (column_store_append(&cx, store, &column, NULL, VECTOR_CAPACITY))
        assert_true(control.budget.used <= control.budget.limit);
    assert_string_equal(cx.error.sqlstate, SQLSTATE_OUT_OF_MEMORY);
    assert_true(store->count > 0);
    context_free(&cx);
    assert_int_equal(control.budget.used, 0);
}

static void very_large_stores_grow_and_reuse_pages_without_mixing_rows(void **unused)
{
    (void)unused;
    Budget server = {.limit = (size_t)4 << 30};
    Control control = {.budget.parent = &server};
    for (int64_t round = 1; round <= 3; round++) {
        Context cx;
        context_init(&cx, &control);
        ColumnStore *store = column_store_new(&cx, (Physical[]){PHYSICAL_INT64, PHYSICAL_INT64}, 2);
        for (int64_t batch = 0; batch < 1500 * round; batch++) {
            Value values[] = {{.integer = batch * round}, {.integer = -batch}};
            Vector columns[] = {vector_constant(PHYSICAL_INT64, &values[0]),
                                vector_constant(PHYSICAL_INT64, &values[1])};
            assert_true(column_store_append(&cx, store, columns, NULL, VECTOR_CAPACITY));
        }
        for (size_t row = 0; row < store->count; row += 1009) {
            assert_int_equal(store->columns[0].integers[row], row / VECTOR_CAPACITY * (size_t)round);
            assert_int_equal(-store->columns[1].integers[row], row / VECTOR_CAPACITY);
        }
        context_free(&cx);
        assert_int_equal(server.used, 0);
        pages_trim();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_ordered_and_stable),
        cmocka_unit_test(equal_keys_and_only_those_share_a_number),
        cmocka_unit_test(encoded_text_reads_back),
        cmocka_unit_test(a_store_keeps_to_its_budget_and_gives_all_back),
        cmocka_unit_test(very_large_stores_grow_and_reuse_pages_without_mixing_rows),
    };
    pool_start(3);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_stop();
    return failures;
}
