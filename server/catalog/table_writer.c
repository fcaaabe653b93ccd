#include "catalog/table_writer.h"

#include "base/pool.h"
#include "catalog/key_search.h"
#include "catalog/keyed_parts.h"
#include "expr/evaluator.h"

enum {
    LARGEST_BUFFER = 256 << 20,
    SMALLEST_BUFFER = 4 << 20 /* under a tight budget */
};

/* It has its own context, since the threads' contexts may end before the writer is finished. */
typedef struct Lane {
    Context cx;
    TableWriter *writer;
    Arena scratch;
    Evaluator *defaults;
    Vector *omitted_values, *columns;
    PartWriter *part_writer; /* for a table with no key */
    ColumnStore *rows;       /* for one with a key: its columns, then the rows' numbers */
    LIST(NewPart) parts;
} Lane;

struct TableWriter {
    WriteSpec spec;
    Transaction *transaction;
    TableLayout layout;
    PositionList omitted;
    ExprList defaults; /* of the omitted columns */
    Lane *lanes;
    size_t lane_count;
    _Atomic uint64_t rows_given;
};

static void release_new_part(NewPart part)
{
    part_release(part.part);
    part_release(part.numbers);
}

static void free_lanes(void *argument)
{
    TableWriter *writer = argument;
    for (size_t i = 0; i < writer->lane_count; i++) {
        Lane *lane = &writer->lanes[i];
        for (size_t part = 0; part < lane->parts.count; part++)
            release_new_part(lane->parts.items[part]);
        arena_free(&lane->scratch);
        context_free(&lane->cx);
    }
}

static bool list_omitted(Context *cx, TableWriter *writer)
{
    const WriteSpec *spec = &writer->spec;
    const TableColumnList *columns = &spec->table->columns;
    bool *is_given = spec->positions ? arena_array(cx, bool, columns->count) : NULL;
    for (size_t i = 0; is_given && i < spec->column_count; i++)
        is_given[spec->positions[i]] = true;
    for (uint32_t i = 0; is_given && i < columns->count; i++) {
        if (is_given[i])
            continue;
        const Expr *value = spec->defaults ? spec->defaults[i] : NULL;
        list_push(cx, &writer->omitted, i);
        list_push(cx, &writer->defaults,
                  value ? value : expr_null(cx, type_with_nullable(columns->items[i].type, true)));
    }
    return !failed(cx);
}

TableWriter *table_writer_new(Context *cx, Transaction *transaction, const WriteSpec *spec)
{
    TableWriter *writer = arena_new(cx, TableWriter);
    Lane *lanes = scratch_array(cx, &cx->arena, Lane, pool_threads());
    if (!writer || !lanes)
        return NULL;
    *writer = (TableWriter){*spec, transaction, .lanes = lanes, .lane_count = pool_threads()};
    if (!spec->row_word)
        writer->spec.row_word = "row";
    for (size_t i = 0; i < writer->lane_count; i++) {
        lanes[i] = (Lane){.writer = writer, .scratch = {.budget = cx->arena.budget}};
        context_init_child(&lanes[i].cx, cx);
    }
    bool ready = context_defer(cx, free_lanes, writer) && table_layout(cx, spec->table, &writer->layout) &&
                 list_omitted(cx, writer);
    return ready ? writer : NULL;
}

static bool keep_part(Context *cx, Lane *lane, NewPart part)
{
    part.part = database_store_part(cx, transaction_database(lane->writer->transaction), part.part);
    if (part.part && list_push(cx, &lane->parts, part))
        return true;
    release_new_part(part);
    return false;
}

static bool keep_unkeyed_part(Context *cx, void *lane, Part *part)
{
    return keep_part(cx, lane, (NewPart){part});
}

static bool start_lane(Context *cx, Lane *lane)
{
    const TableWriter *writer = lane->writer;
    const PartLayout *layout = &writer->layout.part;
    lane->columns = arena_array(cx, Vector, layout->column_count + 1);
    lane->omitted_values = arena_array(cx, Vector, writer->omitted.count);
    if (writer->omitted.count)
        lane->defaults = evaluator_new(cx, writer->defaults.items, writer->defaults.count, (ColumnIdList){0});
    if (writer->spec.table->key.count)
        lane->rows = column_store_new(cx, layout->physicals, layout->column_count + 1);
    else
        lane->part_writer = part_writer_new(cx, layout, keep_unkeyed_part, lane);
    return !failed(cx);
}

static bool keep_stored_values(Context *cx, Lane *lane, size_t count)
{
    const TableWriter *writer = lane->writer;
    const Table *table = writer->spec.table;
    Vector *key = scratch_array(cx, &lane->scratch, Vector, table->key.count);
    int64_t *addresses = scratch_array(cx, &lane->scratch, int64_t, count);
    for (size_t i = 0; key && i < table->key.count; i++)
        key[i] = lane->columns[table->key.items[i]];
    if (!key || !addresses || !find_keys(cx, table, table->parts, key, count, addresses))
        return false;
    for (size_t i = 0; i < writer->omitted.count; i++) {
        Vector *column = &lane->columns[writer->omitted.items[i]], merged;
        if (!vector_new(cx, &lane->scratch, column->physical, count, true, &merged))
            return false;
        vector_copy(column, NULL, count, &merged);
        if (!read_addressed(cx, &lane->scratch, table, writer->omitted.items[i], addresses, count, &merged))
            return false;
        *column = merged;
    }
    return true;
}

/* Fills lane->columns with whole rows. */
static bool complete_rows(Context *cx, Lane *lane, const Batch *batch)
{
    const TableWriter *writer = lane->writer;
    const WriteSpec *spec = &writer->spec;
    size_t given = spec->positions ? spec->column_count : spec->table->columns.count;
    for (size_t i = 0; i < given; i++)
        lane->columns[spec->positions ? spec->positions[i] : i] = batch->columns[i];
    if (!writer->omitted.count)
        return true;
    if (!evaluator_run(lane->defaults, &(Batch){.count = batch->count}, lane->omitted_values))
        return false;
    for (size_t i = 0; i < writer->omitted.count; i++)
        lane->columns[writer->omitted.items[i]] = lane->omitted_values[i];
    return spec->mode != WRITE_UPSERT || !lane->rows || keep_stored_values(cx, lane, batch->count);
}

static ptrdiff_t first_null(const Vector *column, size_t count)
{
    if (!vector_may_have_nulls(column))
        return -1;
    if (column->shape == VECTOR_FLAT) {
        const uint8_t *found = memchr(column->nulls, 1, count);
        return found ? found - column->nulls : -1;
    }
    for (size_t row = 0; row < count; row++)
        if (vector_get(column, row).is_null)
            return (ptrdiff_t)row;
    return -1;
}

static bool check_nulls(Context *cx, const Lane *lane, size_t count, uint64_t first_row)
{
    const WriteSpec *spec = &lane->writer->spec;
    for (size_t i = 0; i < spec->table->columns.count; i++) {
        const TableColumn *column = &spec->table->columns.items[i];
        ptrdiff_t row = column->type.nullable ? -1 : first_null(&lane->columns[i], count);
        if (row >= 0)
            return reject(cx, SQLSTATE_CONSTRAINT_VIOLATION, "%s %llu: column \"%s\" of table \"%s\" cannot be NULL",
                          spec->row_word, (unsigned long long)first_row + (size_t)row, column->name, spec->table->name);
    }
    return true;
}

static bool flush_keyed(Context *cx, Lane *lane)
{
    if (lane->rows->count == 0)
        return true;
    NewPart part;
    bool encoded = keyed_part_encode(cx, &lane->writer->spec, &lane->writer->layout, lane->rows, &part);
    column_store_clear(lane->rows);
    if (!encoded)
        release_new_part(part);
    return encoded && keep_part(cx, lane, part);
}

static bool append_keyed(Context *cx, Lane *lane, size_t count, uint64_t first_row)
{
    ColumnStore *rows = lane->rows;
    Vector *numbers = &lane->columns[rows->column_count - 1];
    if (!vector_new(cx, &lane->scratch, PHYSICAL_INT64, count, false, numbers))
        return false;
    for (size_t i = 0; i < count; i++)
        numbers->integers[i] = (int64_t)(first_row + i);
    if (!column_store_append(cx, rows, lane->columns, NULL, count))
        return false;
    size_t limit = budget_is_tight(cx->arena.budget) ? SMALLEST_BUFFER : LARGEST_BUFFER;
    if (column_store_bytes(rows) <= limit)
        return rows->count + VECTOR_CAPACITY <= PART_TARGET_ROWS || flush_keyed(cx, lane);
    bool flushed = flush_keyed(cx, lane);
    column_store_release(rows);
    return flushed;
}

static bool append(Context *cx, Lane *lane, const Batch *batch, uint64_t first_row)
{
    arena_reset(&lane->scratch);
    if ((!lane->columns && !start_lane(cx, lane)) || !complete_rows(cx, lane, batch) ||
        !check_nulls(cx, lane, batch->count, first_row))
        return false;
    if (lane->rows)
        return append_keyed(cx, lane, batch->count, first_row);
    Batch whole = {lane->columns, lane->writer->layout.part.column_count, batch->count};
    return part_writer_append(cx, lane->part_writer, &whole);
}

bool table_writer_append(Context *cx, TableWriter *writer, size_t lane, const Batch *batch, uint64_t first_row)
{
    if (batch->count == 0)
        return true;
    uint64_t earlier = atomic_fetch_add(&writer->rows_given, batch->count);
    Lane *own = &writer->lanes[lane];
    if (!failed(&own->cx))
        append(&own->cx, own, batch, first_row ? first_row : earlier + 1);
    return context_take_error(cx, &own->cx);
}

static bool flush_lane(Context *cx, void *argument, size_t item, size_t thread)
{
    (void)thread;
    Lane *lane = &((TableWriter *)argument)->lanes[item];
    if (lane->rows)
        return flush_keyed(&lane->cx, lane) || context_take_error(cx, &lane->cx);
    return !lane->part_writer || part_writer_flush(&lane->cx, lane->part_writer) || context_take_error(cx, &lane->cx);
}

static bool flush_lanes(Context *cx, TableWriter *writer)
{
    if (writer->rows_given > VECTOR_CAPACITY)
        return parallel_for(cx, writer->lane_count, flush_lane, writer);
    for (size_t i = 0; i < writer->lane_count; i++)
        if (!flush_lane(cx, writer, i, 0))
            return false;
    return true;
}

static uint64_t live_rows_from(const Entry *entry, size_t first_part)
{
    uint64_t rows = 0;
    for (size_t i = first_part; i < entry->object.parts.count; i++)
        rows += entry_live_rows(entry, i);
    return rows;
}

bool table_writer_finish(Context *cx, TableWriter *writer, uint64_t *rows)
{
    *rows = writer->rows_given;
    if (*rows == 0)
        return true;
    LIST(NewPart) parts = {0};
    if (!flush_lanes(cx, writer))
        return false;
    for (size_t i = 0; i < writer->lane_count; i++)
        for (size_t part = 0; part < writer->lanes[i].parts.count; part++)
            list_push(cx, &parts, writer->lanes[i].parts.items[part]);
    RowEdit edit;
    const Table *table = writer->spec.table;
    if (failed(cx) || !row_edit_begin(cx, writer->transaction, table->id, parts.count, &edit))
        return false;
    for (size_t i = 0; i < parts.count && !table->key.count; i++)
        entry_append(edit.after, parts.items[i].part, holding_new(COMMIT_PENDING, COMMIT_PENDING));
    if (table->key.count && !keyed_parts_append(cx, &writer->spec, parts.items, parts.count, &edit))
        return false;
    if (writer->spec.mode == WRITE_IGNORE)
        *rows = live_rows_from(edit.after, edit.before->object.parts.count);
    return *rows == 0 || row_edit_finish(cx, &edit);
}
