#include "source/parquet/parquet.h"

#include "base/pool.h"
#include "expr/evaluator.h"
#include "shared/utf8.h"
#include "shared/value_text.h"
#include "source/parquet/column.h"

enum {
    TAIL_BYTES = 8 /* the footer's length, then the magic */
};

typedef struct RowGroup {
    const ThriftValue *chunks;
    uint64_t first_row, rows;
} RowGroup;

/* A column of the file that the table takes. */
typedef struct Given {
    const ParquetColumn *column;
    SourceColumn target;
    const Expr *conversion;
} Given;

/* One thread's state, by given column. */
typedef struct Lane {
    ChunkReader *readers;
    Evaluator **evaluators;
    Vector *stored, *converted;
    size_t count;
} Lane;

typedef struct ParquetFile {
    SourceFile source;
    ParquetColumnList columns;
    LIST(RowGroup) groups;
    LIST(Given) given;
    const SourceSink *sink;
    Lane *lanes;
} ParquetFile;

static const ColumnId CONVERTED_COLUMN = 1;

static bool refuse_column(Context *cx, const ParquetFile *file, const ParquetColumn *column)
{
    return reject(cx, SQLSTATE_NOT_SUPPORTED,
                  "%s: column %s is nested, or of a type that SQL lacks. The option IGNORE_EXTRA (--ignore-extra) "
                  "leaves it out if the table has no such column",
                  file->source.name, column->name);
}

static bool describe_parquet(Context *cx, SourceFile *source, SourceColumnList *columns)
{
    const ParquetFile *file = (ParquetFile *)source;
    for (size_t i = 0; i < file->columns.count; i++) {
        const ParquetColumn *column = &file->columns.items[i];
        if (column->type.id != TYPE_NULL)
            list_push(cx, columns, (SourceColumn){column->name, column->type});
        else if (!source->options.ignore_extra)
            return refuse_column(cx, file, column);
    }
    return !failed(cx);
}

static bool give(Context *cx, ParquetFile *file, const ParquetColumn *column, SourceColumn target)
{
    if (column->type.id == TYPE_NULL)
        return refuse_column(cx, file, column);
    const Expr *conversion =
        expr_assign(cx, expr_column(cx, CONVERTED_COLUMN, column->type), type_with_nullable(target.type, true));
    if (conversion)
        return list_push(cx, &file->given, (Given){column, target, conversion});
    return context_prefix_error(cx, "%s, column %s", file->source.name, column->name);
}

static bool match_parquet(Context *cx, SourceFile *source, SourceColumnList columns, SourcePlaceList *given)
{
    ParquetFile *file = (ParquetFile *)source;
    SourceColumnList extra = {0};
    bool is_in_order = file->columns.count == columns.count;
    for (size_t i = 0; is_in_order && i < columns.count; i++)
        is_in_order = source_find_column(columns, string_of(file->columns.items[i].name)) < 0;
    for (size_t i = 0; i < file->columns.count; i++) {
        const ParquetColumn *column = &file->columns.items[i];
        ptrdiff_t place = is_in_order ? (ptrdiff_t)i : source_find_column(columns, string_of(column->name));
        if (place < 0)
            list_push(cx, &extra, (SourceColumn){column->name});
        if (place >= 0 && (!give(cx, file, column, columns.items[place]) || !list_push(cx, given, (uint32_t)place)))
            return false;
    }
    for (size_t i = 0; i < extra.count; i++) {
        if (!source_leave_out(cx, source, extra.items[i].name, given->count == columns.count))
            return false;
    }
    return !failed(cx) && source_check_given(cx, source, columns, *given);
}

static void free_lane(void *argument)
{
    Lane *lane = argument;
    for (size_t i = 0; i < lane->count; i++) {
        arena_free(&lane->readers[i].dictionary_memory);
        arena_free(&lane->readers[i].page_memory);
    }
}

static bool start_lane(Context *cx, const ParquetFile *file, Lane *lane)
{
    size_t count = file->given.count;
    *lane = (Lane){arena_array(cx, ChunkReader, count), arena_array(cx, Evaluator *, count),
                   arena_array(cx, Vector, count), arena_array(cx, Vector, count)};
    Arena empty = {.budget = cx->arena.budget};
    for (; lane->count < count && !failed(cx); lane->count++) {
        const Given *given = &file->given.items[lane->count];
        lane->readers[lane->count] =
            (ChunkReader){&file->source, given->column, .dictionary_memory = empty, .page_memory = empty};
        lane->evaluators[lane->count] =
            evaluator_new(cx, &given->conversion, 1, (ColumnIdList){(ColumnId *)&CONVERTED_COLUMN, 1});
    }
    return context_defer(cx, free_lane, lane) && !failed(cx);
}

/* Returns the first column that fails, with its error in cx, or else the number of columns. */
static size_t convert_rows(Context *cx, const ParquetFile *file, Lane *lane, size_t first, size_t count)
{
    for (size_t i = 0; i < lane->count; i++) {
        Vector stored = vector_slice(lane->stored[i], first);
        if (!file->given.items[i].target.type.nullable && stored.nulls && memchr(stored.nulls, 1, count)) {
            context_record_error(cx, (Span){0}, SQLSTATE_CONSTRAINT_VIOLATION, "the column is NOT NULL");
            return i;
        }
        if (!evaluator_run(lane->evaluators[i], &(Batch){&stored, 1, count}, &lane->converted[i]))
            return i;
    }
    return lane->count;
}

static bool refuse_row(Context *cx, const ParquetFile *file, size_t lane, const Given *given, Value value, uint64_t row)
{
    char text[VALUE_TEXT_SIZE], reason[sizeof cx->error.message + VALUE_TEXT_SIZE];
    Error error = cx->error;
    context_clear_error(cx);
    Type type = given->column->type;
    BadRow bad = {file->source.name, "row", row, given->target.name, STRING("NULL")};
    if (!value.is_null && physical_of(type) == PHYSICAL_STRING)
        bad.value = (String){value.string.data, utf8_valid_length(value.string)};
    else if (!value.is_null)
        bad.value = (String){text, format_value(type, &value, text)};
    bad.reason = (String){reason, (size_t)(stpcpy(stpcpy(reason, "is refused: "), error.message) - reason)};
    return file->sink->refuse ? file->sink->refuse(cx, file->sink->argument, lane, &bad)
                              : source_fail(cx, error.sqlstate, &bad);
}

/* Halves a run of rows that has a bad value, until the bad row is alone. */
static bool deliver(Context *cx, const ParquetFile *file, size_t number, size_t first, size_t count, uint64_t row)
{
    Lane *lane = &file->lanes[number];
    size_t column = convert_rows(cx, file, lane, first, count), half = count / 2;
    if (column == lane->count)
        return file->sink->accept(cx, file->sink->argument, number, &(Batch){lane->converted, lane->count, count}, row);
    if (cx->error.sqlstate[0] != '2')
        return false;
    if (count == 1)
        return refuse_row(cx, file, number, &file->given.items[column], vector_get(&lane->stored[column], first), row);
    context_clear_error(cx);
    return deliver(cx, file, number, first, half, row) &&
           deliver(cx, file, number, first + half, count - half, row + half);
}

static bool read_group(Context *cx, void *argument, size_t item, size_t number)
{
    const ParquetFile *file = argument;
    const RowGroup *group = &file->groups.items[item];
    Lane *lane = &file->lanes[number];
    if (!lane->readers && !start_lane(cx, file, lane))
        return false;
    const ThriftValue *chunk = group->chunks;
    for (size_t i = 0, place = 0; i < lane->count; i++) {
        for (; chunk && place < lane->readers[i].column->chunk; place++)
            chunk = chunk->next;
        chunk_reader_start(&lane->readers[i], chunk, group->first_row);
    }
    for (uint64_t done = 0, count; done < group->rows; done += count) {
        count = VECTOR_CAPACITY;
        for (size_t i = 0; i < lane->count; i++) {
            if (!chunk_reader_next_page(cx, &lane->readers[i], group->rows - done))
                return false;
            count = MIN(count, lane->readers[i].left);
        }
        for (size_t i = 0; i < lane->count; i++) {
            lane->stored[i] = lane->readers[i].page;
            lane->readers[i].page = vector_slice(lane->stored[i], count);
            lane->readers[i].left -= count;
        }
        if (!context_check(cx) || !deliver(cx, file, number, 0, count, group->first_row + done + 1))
            return false;
    }
    return true;
}

static bool read_parquet(Context *cx, SourceFile *source, const SourceSink *sink)
{
    ParquetFile *file = (ParquetFile *)source;
    file->sink = sink;
    file->lanes = arena_array(cx, Lane, pool_threads());
    return file->lanes && parallel_for(cx, file->groups.count, read_group, file);
}

/* False with no error if it is malformed. */
static bool read_footer(Context *cx, ParquetFile *file)
{
    const SourceFile *source = &file->source;
    char tail[TAIL_BYTES];
    uint32_t length;
    if (source->span.size < TAIL_BYTES || !source_read_at(cx, source, source->span.size - TAIL_BYTES, tail, TAIL_BYTES))
        return false;
    memcpy(&length, tail, sizeof length);
    if (memcmp(tail + sizeof length, PARQUET_MAGIC, strlen(PARQUET_MAGIC)) != 0 ||
        length > source->span.size - TAIL_BYTES)
        return false;
    char *bytes = scratch_array(cx, &cx->arena, char, length);
    if (!bytes || !source_read_at(cx, source, source->span.size - TAIL_BYTES - length, bytes, length))
        return false;
    Decoder in = {{bytes, length}};
    const ThriftValue *footer = thrift_read(cx, &cx->arena, &in), *groups = thrift_field(footer, FOOTER_ROW_GROUPS);
    if (!groups || in.is_damaged || !parquet_read_schema(cx, thrift_field(footer, FOOTER_SCHEMA), &file->columns))
        return false;
    uint64_t rows = 0;
    for (const ThriftValue *group = groups->children; group; group = group->next) {
        const ThriftValue *chunks = thrift_field(group, ROW_GROUP_COLUMNS);
        RowGroup found = {chunks ? chunks->children : NULL, rows, (uint64_t)thrift_integer(group, ROW_GROUP_ROWS, -1)};
        if (found.rows > INT64_MAX || !list_push(cx, &file->groups, found))
            return false;
        rows += found.rows;
    }
    return rows == (uint64_t)thrift_integer(footer, FOOTER_ROWS, -1);
}

SourceFile *parquet_open(Context *cx, const SourceFile *source)
{
    static const SourceReader reader = {describe_parquet, match_parquet, read_parquet};
    ParquetFile *file = arena_new(cx, ParquetFile);
    if (!file)
        return NULL;
    file->source = *source;
    file->source.reader = &reader;
    if (!read_footer(cx, file))
        return fail(cx, SQLSTATE_BAD_DATA, "%s is not a whole Parquet file: its footer is missing or damaged",
                    source->name);
    return &file->source;
}
