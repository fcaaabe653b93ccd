/* A part with true checksums, read in each way that the server reads one. */
#include "tests/fuzz/part.h"

#include "storage/part.h"
#include "storage/scan/scanner.h"
#include "tests/fuzz/fuzz.h"

enum {
    MOST_COLUMNS = 6,
    MOST_ROWS = 4 * BLOCK_ROWS
};

void repair_part_checksums(char *bytes, size_t size)
{
    PartHeader header;
    if (size < sizeof header)
        return;
    memcpy(&header, bytes, sizeof header);
    size_t directory_size = part_directory_size(header.column_count, header.key_count);
    if (directory_size > size)
        return;
    for (size_t i = 0; i < header.column_count; i++) {
        ColumnHeader column;
        char *place = bytes + sizeof header + i * sizeof column;
        memcpy(&column, place, sizeof column);
        if (column.offset <= size && column.size <= size - column.offset)
            column.checksum = hash_bytes(bytes + column.offset, column.size);
        memcpy(place, &column, sizeof column);
    }
    size_t skipped = offsetof(PartHeader, version);
    header.checksum = hash_bytes(bytes + skipped, directory_size - skipped);
    memcpy(bytes, &header, sizeof header);
}

static Type type_holding(Physical physical)
{
    if (physical == PHYSICAL_INT128)
        return type_decimal(DECIMAL_MAX_PRECISION, 0);
    return type_of(physical == PHYSICAL_INT64    ? TYPE_BIGINT
                   : physical == PHYSICAL_DOUBLE ? TYPE_DOUBLE
                                                 : TYPE_VARBINARY);
}

static void scan_part(Context *cx, Part *part, const ScanColumn *columns, size_t count, const Expr *filter)
{
    ScanSpec spec = {{&(PartRef){part, 1}, 1}, columns, count, count, {&filter, filter != NULL}};
    Scan *scan = scan_new(cx, &spec);
    size_t rows;
    Scanner *scanner = scan && scan_start(cx, scan, &rows) ? scanner_new(cx, scan) : NULL;
    Batch batch;
    for (rows = 0; scanner && rows < MOST_ROWS && scanner_next(scanner, &batch) && batch.count; rows += batch.count)
        for (size_t i = 0; i < count; i++)
            touch_column(columns[i].type, &batch.columns[i], batch.count);
}

/* The last, first and middle rows. */
static bool read_samples(Context *cx, Part *part, const ScanColumn *column, Vector *samples)
{
    uint32_t count = (uint32_t)part_row_count(part), rows[] = {count - 1, 0, count / 2};
    if (!part_read(cx, &cx->arena, part, column->stored, physical_of(column->type), NULL_VALUE, rows, 3, samples))
        return false;
    touch_column(column->type, samples, 3);
    return true;
}

static void filter_on(Context *cx, Part *part, const ScanColumn *columns, size_t count, size_t place)
{
    const ScanColumn *column = &columns[place];
    ColumnSummary summary = {0};
    Vector samples;
    if (!part_summarize(cx, part, column->stored, physical_of(column->type), NULL_VALUE, &summary) ||
        !read_samples(cx, part, column, &samples))
        return;
    const Expr *operand = expr_column(cx, column->id, column->type), *items[3];
    for (size_t i = 0; i < COUNT_OF(items); i++)
        items[i] = expr_constant(cx, column->type, vector_get(&samples, i));
    scan_part(cx, part, columns, count, expr_compare(cx, COMPARE_LESS, operand, items[2]));
    scan_part(cx, part, columns, count, expr_in(cx, operand, items, COUNT_OF(items)));
    scan_part(cx, part, columns, count, expr_is_null(cx, operand));
}

static void find_keys(Context *cx, Part *part, const ScanColumn *columns, size_t count)
{
    const StoredColumnId *key;
    size_t key_count, found = 0;
    Vector keys[MOST_COLUMNS];
    if (!part_sort_key(cx, part, &key, &key_count) || key_count == 0 || key_count > count)
        return;
    for (size_t i = 0; i < count && found < key_count; i++)
        found += columns[i].stored == key[found] && read_samples(cx, part, &columns[i], &keys[found]);
    uint32_t rows[3];
    if (found == key_count && part_find_keys(cx, part, keys, COUNT_OF(rows), rows))
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            REQUIRE(rows[i] == PART_NO_ROW || rows[i] < part_row_count(part));
}

static void read_part(Context *cx, Part *part, const PartHeader *header)
{
    const ColumnHeader *stored = part_column_headers(header);
    ScanColumn columns[MOST_COLUMNS];
    size_t count = MIN(header->column_count, (uint32_t)MOST_COLUMNS);
    for (size_t i = 0; i < count; i++)
        columns[i] = (ScanColumn){context_new_id(cx), stored[i].id, type_holding(stored[i].physical), NULL_VALUE};
    scan_part(cx, part, columns, count, NULL);
    for (size_t i = 0; i < count && !failed(cx); i++)
        filter_on(cx, part, columns, count, i);
    if (!failed(cx))
        find_keys(cx, part, columns, count);
    REQUIRE(part_verify(cx, part) || failed(cx));
}

void fuzz_part(String input)
{
    Control control = limited_control();
    Context cx;
    context_init(&cx, &control);
    char *bytes = arena_text(&cx, input);
    repair_part_checksums(bytes, input.length);
    Part *part = part_from_bytes(&cx, (String){bytes, input.length}, "input");
    if (part)
        read_part(&cx, part, (const PartHeader *)bytes);
    check_error(&cx.error);
    context_free(&cx);
    part_release(part);
}
