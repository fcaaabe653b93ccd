/* Parts and scans against the rows that went in: seeded tables in every encoding, and seeded filters that the
 * evaluator applies to the plain rows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "expr/evaluator.h"
#include "storage/part_format.h"
#include "storage/part_writer.h"
#include "storage/scan/scanner.h"
#include "storage/scan/seek.h"
#include "vector/sort.h"

#include "tests/unit/unit.h"

enum {
    COLUMNS = 5,
    ADDED = COLUMNS, /* a column that the part lacks */
    ADDRESS,
    SCANNED
};

typedef struct Fixture {
    Context cx;
    uint64_t seed;
    size_t rows;
    ScanColumn columns[SCANNED];
    Vector values[SCANNED]; /* in the part's order */
    uint32_t key[3];
    size_t key_count;
    PartRef ref;
} Fixture;

static uint64_t draw(Fixture *f, uint64_t limit)
{
    uint64_t number = hash_word(++f->seed * 0x9E3779B97F4A7C15);
    return limit ? number % limit : number;
}

static Value make_double(uint64_t style, int64_t number)
{
    static const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1e300, -5e-324};
    if (style == 0)
        return (Value){.real = (double)number / 100};
    if (style == 1)
        return (Value){.real = (float)((double)number / 7)};
    return (Value){.real = number % 3 ? (double)number / 7 : special[(uint64_t)number % COUNT_OF(special)]};
}

static Value make_value(Fixture *f, Physical physical, uint64_t style, int64_t number)
{
    if (physical == PHYSICAL_INT64)
        return (Value){.integer = number};
    if (physical == PHYSICAL_INT128)
        return (Value){.wide = style ? number : (Int128)number * 1000000000000000000};
    if (physical == PHYSICAL_DOUBLE)
        return make_double(style, number);
    const char *format = style ? "%jd" : "the quick brown fox \xC3\xA9%jd jumps";
    return (Value){.string = number % 11 ? string_of(arena_printf(&f->cx, format, (intmax_t)number)) : STRING("")};
}

static void fill_column(Fixture *f, size_t index)
{
    const Type types[] = {type_of(TYPE_BIGINT), type_of(TYPE_BIGINT),  type_of(TYPE_BIGINT), type_of(TYPE_DOUBLE),
                          type_decimal(38, 0),  type_of(TYPE_VARCHAR), type_of(TYPE_VARCHAR)};
    Type type = types[draw(f, COUNT_OF(types))];
    Physical physical = physical_of(type);
    uint64_t style = draw(f, 3), mask = low_bits(draw(f, 2) ? draw(f, 13) : draw(f, 65)),
             run = 1 << draw(f, 2) * draw(f, 12);
    uint64_t base = draw(f, 4) ? draw(f, 2000) - 1000 : draw(f, 0), factor = draw(f, 4) ? 1 : 1 + draw(f, 1000);
    uint64_t null_share = (uint64_t[]){0, 0, 0, 1, 50, 99, 100}[draw(f, 7)], drift = draw(f, 4) == 0;
    f->columns[index] = (ScanColumn){(ColumnId)index + 1, (StoredColumnId)index + 1, type};
    assert_true(vector_new(&f->cx, &f->cx.arena, physical, f->rows, true, &f->values[index]));
    Value value = NULL_VALUE;
    for (size_t row = 0; row < f->rows; row++) {
        if (row == 0 || (index != ADDED && draw(f, run) == 0)) {
            value = make_value(f, physical, style, (int64_t)(base + factor * ((draw(f, 0) & mask) + drift * row)));
            value.is_null = draw(f, 100) < null_share;
        }
        vector_set(&f->values[index], row, value);
    }
    f->columns[index].missing = value;
}

static void put_in_key_order(Fixture *f)
{
    SortColumn keys[COUNT_OF(f->key)];
    for (size_t i = 0; i < f->key_count; i++)
        keys[i] = (SortColumn){f->key[i]};
    uint32_t *order = arena_array(&f->cx, uint32_t, f->rows);
    assert_true(sort_rows(&f->cx, f->values, (SortOrder){keys, f->key_count}, f->rows, order));
    for (size_t i = 0; i < COLUMNS; i++)
        assert_true(vector_take(&f->cx, &f->cx.arena, &f->values[i], order, f->rows, &f->values[i]));
}

static void fixture_start(Fixture *f, uint64_t seed)
{
    *f = (Fixture){.seed = seed << 32, .key = {0, 1, 2}};
    context_init(&f->cx, NULL);
    f->rows = 1 + draw(f, (uint64_t[]){3, 200, 5000, 5000, 45000}[draw(f, 5)]);
    f->key_count = draw(f, 4);
    StoredColumnId ids[COLUMNS];
    Physical physicals[COLUMNS];
    for (size_t i = 0; i <= ADDED; i++)
        fill_column(f, i);
    for (size_t i = 0; i < COLUMNS; i++) {
        ids[i] = f->columns[i].stored;
        physicals[i] = f->values[i].physical;
    }
    Part *encoded =
        part_encode(&f->cx, &(PartLayout){ids, physicals, COLUMNS, f->key, f->key_count}, f->values, f->rows);
    String bytes;
    assert_true(encoded && part_bytes(&f->cx, encoded, &bytes));
    f->ref = (PartRef){part_from_bytes(&f->cx, bytes, "copy"), 1};
    part_release(encoded);
    if (f->key_count > 0)
        put_in_key_order(f);

    f->columns[ADDRESS] = (ScanColumn){ADDRESS + 1, STORED_COLUMN_ADDRESS, type_of(TYPE_BIGINT)};
    assert_true(vector_new(&f->cx, &f->cx.arena, PHYSICAL_INT64, f->rows, false, &f->values[ADDRESS]));
    uint64_t *deleted = arena_array(&f->cx, uint64_t, mask_words(f->rows)), share = draw(f, 3) ? 0 : draw(f, 101);
    for (size_t row = 0; row < f->rows; row++) {
        f->values[ADDRESS].integers[row] = (int64_t)row;
        if (draw(f, 100) < share) {
            mask_set(deleted, row);
            f->ref.deleted = deleted;
            f->ref.deleted_count++;
        }
    }
}

static void fixture_end(Fixture *f)
{
    assert_string_equal(f->cx.error.sqlstate, "");
    part_release(f->ref.part);
    context_free(&f->cx);
}

/* A value of the column, or one just beside it. */
static Value draw_value(Fixture *f, size_t column)
{
    Value value = vector_get(&f->values[column], draw(f, f->rows));
    if (draw(f, 4) > 0)
        return value;
    if (f->values[column].physical == PHYSICAL_STRING)
        value.string.length = MIN(value.string.length, 2);
    else
        value.integer ^= 1;
    value.is_null |= draw(f, 8) == 0;
    return value;
}

static const Expr *draw_condition(Fixture *f, size_t column, int depth)
{
    Context *cx = &f->cx;
    Type type = f->columns[column].type;
    const Expr *operand = expr_column(cx, f->columns[column].id, type), *items[40];
    const Expr *constant = expr_constant(cx, type, draw_value(f, column));
    size_t count = 1 + draw(f, draw(f, 2) ? 3 : COUNT_OF(items)), other = draw(f, SCANNED);
    switch (draw(f, depth > 0 ? 10 : 7)) {
    case 0:
        return expr_is_null(cx, operand);
    case 1:
        return expr_compare(cx, draw(f, COMPARE_DISTINCT + 1), constant, operand);
    case 2:
        for (size_t i = 0; i < count; i++)
            items[i] = expr_constant(cx, type, draw_value(f, column));
        return expr_in(cx, operand, items, count);
    case 3:
        operand = expr_coalesce(cx, (const Expr *[]){operand, expr_constant(cx, type, draw_value(f, column))}, 2);
        break;
    case 4:
        if (type_equal(type, f->columns[other].type))
            constant = expr_column(cx, f->columns[other].id, type);
        break;
    case 7:
        return expr_not(cx, draw_condition(f, column, depth - 1));
    case 8:
    case 9:
        items[0] = draw_condition(f, column, depth - 1);
        items[1] = draw_condition(f, draw(f, 4) ? column : other, depth - 1);
        return (draw(f, 2) ? expr_and : expr_or)(cx, items, 2);
    default:
        break;
    }
    return expr_compare(cx, draw(f, COMPARE_DISTINCT + 1), operand, constant);
}

static void apply_naively(Fixture *f, const Expr *condition, bool *is_dropped)
{
    ColumnId ids[SCANNED];
    Vector slices[SCANNED];
    uint32_t rows[VECTOR_CAPACITY];
    for (size_t i = 0; i < SCANNED; i++)
        ids[i] = f->columns[i].id;
    Evaluator *evaluator = evaluator_new(&f->cx, &condition, 1, (ColumnIdList){ids, SCANNED});
    for (size_t first = 0, passed; first < f->rows; first += VECTOR_CAPACITY) {
        Batch batch = {slices, SCANNED, MIN(f->rows - first, VECTOR_CAPACITY)};
        for (size_t i = 0; i < SCANNED; i++)
            slices[i] = vector_slice(f->values[i], first);
        assert_true(evaluator_select(evaluator, &batch, rows, &passed));
        for (size_t row = 0, next = 0; row < batch.count; row++) {
            bool passes = next < passed && rows[next] == row;
            next += passes;
            is_dropped[first + row] |= !passes;
        }
    }
}

static void add_key_filter(Fixture *f, Scan *scan, size_t column, bool *is_dropped)
{
    Vector keys;
    size_t count = draw(f, draw(f, 2) ? 5 : f->rows);
    assert_true(vector_new(&f->cx, &f->cx.arena, PHYSICAL_INT64, count, true, &keys));
    for (size_t i = 0; i < count; i++)
        vector_set(&keys, i, draw_value(f, column));
    const KeyFilter *filter = key_filter_build(&f->cx, &keys, count, true);
    for (size_t i = 0; i < count; i++)
        assert_true(keys.nulls[i] || key_filter_may_hold(filter, keys.integers[i]));
    for (size_t row = 0; row < f->rows; row++) {
        Value value = vector_get(&f->values[column], row);
        is_dropped[row] |= value.is_null || !key_filter_may_hold(filter, value.integer);
    }
    assert_true(scan_add_key_filter(&f->cx, scan, column, filter));
}

static void assert_same(Fixture *f, size_t column, size_t row, Value got)
{
    Value expected = vector_get(&f->values[column], row);
    Physical physical = f->values[column].physical;
    if (value_compare(physical, got, expected) != 0)
        fail_msg("seed %ju: column %zu differs in row %zu", (uintmax_t)f->seed >> 32, column, row);
    if (physical == PHYSICAL_DOUBLE && !got.is_null && got.real == 0)
        assert_int_equal(got.integer, expected.integer);
}

static void check_scan(Fixture *f)
{
    Context *cx = &f->cx;
    bool *is_dropped = arena_array(cx, bool, f->rows);
    ScanSpec spec = {{&f->ref, 1}, f->columns, SCANNED, SCANNED, .no_skip_scan = draw(f, 4) == 0};
    for (size_t count = draw(f, 4); count > 0; count--) {
        const Expr *condition = draw_condition(f, draw(f, SCANNED), 2);
        assert_non_null(condition);
        list_push(cx, &spec.filters, condition);
        apply_naively(f, condition, is_dropped);
    }
    Scan *scan = scan_new(cx, &spec);
    for (size_t column = 0; column < SCANNED; column++) {
        if (f->values[column].physical == PHYSICAL_INT64 && draw(f, 5) == 0)
            add_key_filter(f, scan, column, is_dropped);
    }
    size_t expected = 0, estimate, returned = 0;
    for (size_t row = 0; row < f->rows; row++) {
        is_dropped[row] |= f->ref.deleted && mask_get(f->ref.deleted, row);
        expected += !is_dropped[row];
    }
    assert_true(scan_start(cx, scan, &estimate));
    Scanner *scanner = scanner_new(cx, scan);
    Batch batch;
    for (int64_t last = -1; scanner_next(scanner, &batch) && batch.count > 0; returned += batch.count) {
        for (size_t i = 0; i < batch.count; i++) {
            int64_t row = vector_get(&batch.columns[ADDRESS], i).integer;
            if (row <= last || is_dropped[row])
                fail_msg("seed %ju: row %jd should not be there", (uintmax_t)f->seed >> 32, (intmax_t)row);
            for (size_t column = 0; column < ADDRESS; column++)
                assert_same(f, column, (size_t)row, vector_get(&batch.columns[column], i));
            last = row;
        }
    }
    if (returned != expected || estimate < expected)
        fail_msg("seed %ju: %zu rows, not %zu. %s", (uintmax_t)f->seed >> 32, returned, expected, cx->error.message);
    assert_int_equal(scan_counters(scan).rows_returned, expected);
}

static uint64_t rounds(void)
{
    const char *text = getenv("ASHLAR_TEST_ROUNDS");
    return text ? strtoull(text, NULL, 10) : 100;
}

static void scans_equal_a_naive_filter(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= rounds(); seed++) {
        Fixture f;
        fixture_start(&f, seed);
        for (int query = 0; query < 24; query++) {
            if (packing_use(query % SIMD_LEVEL_COUNT))
                check_scan(&f);
        }
        fixture_end(&f);
    }
}

static void check_lookups(Fixture *f)
{
    SortColumn columns[COUNT_OF(f->key)] = {{0}, {1}, {2}};
    for (int lookup = 0; lookup < 10 && f->key_count > 0; lookup++) {
        Value values[COUNT_OF(f->key)];
        Vector keys[COUNT_OF(f->key)];
        size_t source = draw(f, f->rows);
        for (size_t i = 0; i < f->key_count; i++) {
            values[i] = draw(f, 4) ? vector_get(&f->values[i], source) : draw_value(f, i);
            keys[i] = vector_constant(f->values[i].physical, &values[i]);
        }
        uint32_t found, expected = PART_NO_ROW;
        for (uint32_t row = 0; row < f->rows; row++)
            expected = compare_rows((SortOrder){columns, f->key_count}, keys, 0, f->values, row) ? expected : row;
        assert_true(part_find_keys(&f->cx, f->ref.part, keys, 1, &found));
        assert_int_equal(found, expected);
    }
}

static void check_column(Fixture *f, size_t index)
{
    const ScanColumn *column = &f->columns[index];
    Physical physical = physical_of(column->type);
    uint32_t rows[50];
    Vector read;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i] = (uint32_t)draw(f, f->rows);
    assert_true(part_read(&f->cx, &f->cx.arena, f->ref.part, column->stored, physical, column->missing, rows,
                          COUNT_OF(rows), &read));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_same(f, index, rows[i], vector_get(&read, i));

    ColumnSummary summary = {0};
    assert_true(part_summarize(&f->cx, f->ref.part, column->stored, physical, column->missing, &summary));
    size_t nulls = 0;
    for (size_t row = 0; row < f->rows; row++) {
        Value value = vector_get(&f->values[index], row);
        nulls += value.is_null;
        assert_true(
            value.is_null || summary.unbounded ||
            (value_compare(physical, summary.min, value) <= 0 && value_compare(physical, value, summary.max) <= 0));
    }
    assert_int_equal(summary.nulls, nulls);
}

static void rows_are_found_by_key_and_by_address(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= rounds(); seed++) {
        Fixture f;
        fixture_start(&f, seed + 1000000);
        check_lookups(&f);
        for (size_t column = 0; column <= ADDED; column++)
            check_column(&f, column);
        fixture_end(&f);
    }
}

/* Odd bytes need escapes, and long strings span the windows in which codes are expanded. */
static Vector make_varied_text(Fixture *f)
{
    static const char *const words[] = {"carefully ", "final ", "deposits ", "\xFF", "sleep ", "a"};
    Vector text;
    assert_true(vector_new(&f->cx, &f->cx.arena, PHYSICAL_STRING, f->rows, true, &text));
    for (size_t row = 0; row < f->rows; row++) {
        size_t count = draw(f, 500) ? draw(f, 16) : 3000;
        char *start = arena_array(&f->cx, char, 10 * count + 1), *end = start;
        for (; count > 0; count--)
            end = draw(f, 20) ? stpcpy(end, words[draw(f, COUNT_OF(words))])
                              : mempcpy(end, &(char){(char)draw(f, 256)}, 1);
        vector_set(&text, row, (Value){.string = {start, (size_t)(end - start)}, .is_null = draw(f, 30) == 0});
    }
    return text;
}

static bool keep_part(Context *cx, void *argument, Part *part)
{
    ((Fixture *)argument)->ref.part = part;
    return !failed(cx);
}

static void text_survives_symbols_and_dictionary_vectors(void **state)
{
    (void)state;
    Fixture f = {.rows = 12000};
    context_init(&f.cx, NULL);
    f.values[0] = make_varied_text(&f);
    Dictionary dictionary = {dictionary_new_id(), f.values[0], 300};
    f.values[1] =
        (Vector){PHYSICAL_STRING, VECTOR_DICTIONARY, {arena_array(&f.cx, uint32_t, f.rows)}, NULL, &dictionary};
    for (size_t row = 0; row < f.rows; row++)
        f.values[1].codes[row] = (uint32_t)draw(&f, dictionary.count);
    PartLayout layout = {(StoredColumnId[]){1, 2}, (Physical[]){PHYSICAL_STRING, PHYSICAL_STRING}, 2};
    PartWriter *writer = part_writer_new(&f.cx, &layout, keep_part, &f);
    for (size_t first = 0; first < f.rows; first += 1000) {
        Vector slices[] = {vector_slice(f.values[0], first), vector_slice(f.values[1], first)};
        assert_true(part_writer_append(&f.cx, writer, &(Batch){slices, 2, 1000}));
    }
    assert_true(part_writer_flush(&f.cx, writer));

    uint32_t *rows = arena_array(&f.cx, uint32_t, f.rows);
    for (size_t step = 1; step <= 3; step += 2) {
        for (size_t i = 0; i < f.rows / step; i++)
            rows[i] = (uint32_t)(i * step);
        for (StoredColumnId id = 1; id <= 2; id++) {
            Vector read;
            assert_true(
                part_read(&f.cx, &f.cx.arena, f.ref.part, id, PHYSICAL_STRING, NULL_VALUE, rows, f.rows / step, &read));
            for (size_t i = 0; i < f.rows / step; i++)
                assert_same(&f, id - 1, rows[i], vector_get(&read, i));
        }
    }
    assert_in_range(part_byte_count(f.ref.part), 1, 35 * f.rows);
    fixture_end(&f);
}

static void damage_is_reported_by_file(void **state)
{
    (void)state;
    Fixture f;
    fixture_start(&f, 3);
    String bytes;
    char path[] = "/tmp/ashlar-part-XXXXXX";
    int descriptor = mkstemp(path);
    assert_true(part_bytes(&f.cx, f.ref.part, &bytes));
    assert_int_equal(write(descriptor, bytes.data, bytes.length), bytes.length);
    for (size_t at = 0; at < bytes.length - PACKED_READ_SLACK; at += 1 + at / 16) {
        assert_int_equal(pwrite(descriptor, &(char){(char)(bytes.data[at] ^ 4)}, 1, (off_t)at), 1);
        Part *part = part_open(&f.cx, path, f.rows, bytes.length);
        Vector read;
        for (size_t i = 0; i < COLUMNS; i++) {
            if (!part_read(&f.cx, &f.cx.arena, part, f.columns[i].stored, f.values[i].physical, NULL_VALUE, all_rows, 1,
                           &read))
                break;
        }
        assert_string_equal(f.cx.error.sqlstate, SQLSTATE_DATA_DAMAGED);
        assert_non_null(strstr(f.cx.error.message, path));
        assert_false(part_verify(&f.cx, part));
        context_clear_error(&f.cx);
        part_release(part);
        assert_int_equal(pwrite(descriptor, &bytes.data[at], 1, (off_t)at), 1);
    }
    Part *part = part_open(&f.cx, path, f.rows, bytes.length);
    assert_true(part_verify(&f.cx, part));
    part_remove_when_released(part, true);
    part_release(part);
    assert_int_equal(access(path, F_OK), -1);
    close(descriptor);
    fixture_end(&f);
}

static void any_column_of_a_key_rules_a_part_out(void **state)
{
    (void)state;
    Context cx;
    context_init(&cx, NULL);
    Vector columns[] = {{PHYSICAL_STRING, VECTOR_FLAT, {(String[]){STRING("b"), STRING("d")}}},
                        {PHYSICAL_INT64, VECTOR_FLAT, {(int64_t[]){20, 10}}}};
    PartLayout layout = {(StoredColumnId[]){1, 2}, (Physical[]){PHYSICAL_STRING, PHYSICAL_INT64}, 2, (uint32_t[]){0, 1},
                         2};
    Part *part = part_encode(&cx, &layout, columns, 2);
    KeyBounds any = {NULL_VALUE, NULL_VALUE};
    KeyBounds from_d = {{.string = STRING("d")}, {.string = STRING("z")}};
    KeyBounds past_d = {{.string = STRING("da")}, {.string = STRING("z")}};
    KeyBounds up_to_10 = {{.integer = 0}, {.integer = 10}}, below_10 = {{.integer = 0}, {.integer = 9}};
    assert_true(part_may_hold_keys(&cx, part, (KeyBounds[]){from_d, up_to_10}));
    assert_true(part_may_hold_keys(&cx, part, (KeyBounds[]){any, any}));
    assert_false(part_may_hold_keys(&cx, part, (KeyBounds[]){past_d, up_to_10}));
    assert_false(part_may_hold_keys(&cx, part, (KeyBounds[]){any, below_10}));
    part_release(part);
    context_free(&cx);
}

static void a_long_list_is_not_sought_value_by_value(void **state)
{
    (void)state;
    enum {
        ROWS = 4 * BLOCK_ROWS,
        POINTS = 1000
    };
    Context cx;
    context_init(&cx, NULL);
    int64_t *keys = arena_array(&cx, int64_t, ROWS);
    ImageRange points[POINTS];
    for (int64_t i = 0; i < ROWS; i++)
        keys[i] = i;
    for (int64_t i = 0; i < POINTS; i++)
        points[i] = (ImageRange){5 * i, 5 * i};
    PartLayout layout = {&(StoredColumnId){1}, &(Physical){PHYSICAL_INT64}, 1, &(uint32_t){0}, 1};
    Part *part = part_encode(&cx, &layout, &(Vector){PHYSICAL_INT64, VECTOR_FLAT, {keys}}, ROWS);
    const RangeSet *set = &(RangeSet){points, POINTS};
    RowRangeList found = {0};
    assert_true(seek_rows(&cx, part, (SeekKey){&set, 1, true}, &found));
    assert_in_range(found.count, 1, 20);
    for (size_t i = 0, range = 0; i < POINTS; i++) {
        range += range + 1 < found.count && found.items[range].end <= points[i].low;
        assert_in_range(points[i].low, found.items[range].first, found.items[range].end - 1);
    }
    assert_int_equal(found.items[found.count - 1].end, points[POINTS - 1].high + 1);
    part_release(part);
    context_free(&cx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scans_equal_a_naive_filter),
        cmocka_unit_test(rows_are_found_by_key_and_by_address),
        cmocka_unit_test(any_column_of_a_key_rules_a_part_out),
        cmocka_unit_test(a_long_list_is_not_sought_value_by_value),
        cmocka_unit_test(text_survives_symbols_and_dictionary_vectors),
        cmocka_unit_test(damage_is_reported_by_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
