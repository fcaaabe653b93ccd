/* Every column is optional, and each of its chunks is one plain page under zstd. */
#include <zstd.h>

#include "shared/type_table.h"
#include "source/file_writer.h"
#include "source/parquet/format.h"
#include "source/parquet/thrift.h"
#include "vector/column_store.h"

enum {
    GROUP_ROWS = 1 << 17,
    GROUP_BYTES = 64 << 20,
    ZSTD_LEVEL = 1
};

typedef struct Mapping {
    StoredType stored;
    int converted;
} Mapping;

static const Mapping mappings[TYPE_COUNT] = {
    [TYPE_NULL] = {STORED_INT32, CONVERTED_NONE},       [TYPE_BOOLEAN] = {STORED_BOOLEAN, CONVERTED_NONE},
    [TYPE_TINYINT] = {STORED_INT32, CONVERTED_INT_8},   [TYPE_SMALLINT] = {STORED_INT32, CONVERTED_INT_16},
    [TYPE_INTEGER] = {STORED_INT32, CONVERTED_NONE},    [TYPE_BIGINT] = {STORED_INT64, CONVERTED_NONE},
    [TYPE_DECIMAL] = {STORED_INT64, CONVERTED_DECIMAL}, [TYPE_REAL] = {STORED_FLOAT, CONVERTED_NONE},
    [TYPE_DOUBLE] = {STORED_DOUBLE, CONVERTED_NONE},    [TYPE_CHAR] = {STORED_BYTES, CONVERTED_UTF8},
    [TYPE_VARCHAR] = {STORED_BYTES, CONVERTED_UTF8},    [TYPE_VARBINARY] = {STORED_BYTES, CONVERTED_NONE},
    [TYPE_DATE] = {STORED_INT32, CONVERTED_DATE},       [TYPE_TIME] = {STORED_INT64, CONVERTED_NONE},
    [TYPE_TIMESTAMP] = {STORED_INT64, CONVERTED_NONE},
};

typedef struct ParquetWriter {
    FileWriter writer;
    ColumnStore *rows;
    Buffer plain, stored, header;
    Buffer groups; /* the footer's list of them, so far */
    size_t group_count;
    uint64_t row_count;
} ParquetWriter;

static StoredType stored_type(Type type)
{
    return physical_of(type) == PHYSICAL_INT128 ? STORED_FIXED : mappings[type.id].stored;
}

static bool is_present(const Vector *column, size_t row)
{
    return !column->nulls || !column->nulls[row];
}

static void put_word(Context *cx, Buffer *out, uint32_t word)
{
    buffer_append(cx, out, &word, sizeof word);
}

static char *extend_zeroed(Context *cx, Buffer *out, size_t length)
{
    char *room = buffer_extend(cx, out, length);
    return room ? memset(room, 0, length) : NULL;
}

/* Their length, then one bit-packed run. */
static void put_levels(Context *cx, Buffer *out, const Vector *column, size_t rows)
{
    size_t bytes = (rows + 7) / 8;
    put_word(cx, out, 0);
    encode_number(&(Encoder){cx, out}, 2 * bytes + 1);
    char *bits = extend_zeroed(cx, out, bytes);
    if (failed(cx))
        return;
    for (size_t row = 0; row < rows; row++)
        bits[row / 8] |= (char)(is_present(column, row) << (row % 8));
    memcpy(out->data, &(uint32_t){(uint32_t)(out->length - sizeof(uint32_t))}, sizeof(uint32_t));
}

static void put_booleans(Context *cx, Buffer *out, const Vector *column, size_t rows)
{
    char *bits = extend_zeroed(cx, out, (rows + 7) / 8);
    for (size_t row = 0, count = 0; bits && row < rows; count += is_present(column, row++))
        bits[count / 8] |= (char)((is_present(column, row) && column->integers[row]) << (count % 8));
}

static void put_value(Context *cx, Buffer *out, StoredType stored, Value value)
{
    if (stored == STORED_BYTES) {
        put_word(cx, out, (uint32_t)value.string.length);
        buffer_append(cx, out, value.string.data, value.string.length);
    } else if (stored == STORED_FIXED) {
        uint64_t halves[] = {__builtin_bswap64((uint64_t)(value.wide >> 64)), __builtin_bswap64((uint64_t)value.wide)};
        buffer_append(cx, out, halves, sizeof halves);
    } else if (stored == STORED_FLOAT) {
        buffer_append(cx, out, &(float){(float)value.real}, sizeof(float));
    } else {
        buffer_append(cx, out, &value, stored == STORED_INT32 ? sizeof(int32_t) : sizeof(int64_t));
    }
}

static bool encode_page(Context *cx, ParquetWriter *parquet, size_t index)
{
    const Vector *column = &parquet->rows->columns[index];
    size_t rows = parquet->rows->count;
    StoredType stored = stored_type(parquet->writer.columns.items[index].type);
    Buffer *plain = &parquet->plain;
    plain->length = parquet->stored.length = parquet->header.length = 0;
    put_levels(cx, plain, column, rows);
    if (stored == STORED_BOOLEAN)
        put_booleans(cx, plain, column, rows);
    for (size_t row = 0; stored != STORED_BOOLEAN && row < rows; row++) {
        if (is_present(column, row))
            put_value(cx, plain, stored, vector_get(column, row));
    }
    if (ZSTD_compressBound(plain->length) > INT32_MAX)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a Parquet page would exceed 2 GB");
    if (failed(cx) || !buffer_reserve(cx, &parquet->stored, ZSTD_compressBound(plain->length)))
        return false;
    size_t size = ZSTD_compress(parquet->stored.data, parquet->stored.capacity, plain->data, plain->length, ZSTD_LEVEL);
    if (ZSTD_isError(size))
        return reject(cx, SQLSTATE_GENERAL, "cannot compress a page: %s", ZSTD_getErrorName(size));
    parquet->stored.length = size;

    ThriftWriter header = {&(Encoder){cx, &parquet->header}};
    thrift_put_integer(&header, PAGE_HEADER_TYPE, THRIFT_I32, PAGE_DATA);
    thrift_put_integer(&header, PAGE_HEADER_PLAIN_SIZE, THRIFT_I32, (int64_t)plain->length);
    thrift_put_integer(&header, PAGE_HEADER_STORED_SIZE, THRIFT_I32, (int64_t)size);
    ThriftWriter data = thrift_begin_struct(&header, PAGE_HEADER_DATA);
    thrift_put_integer(&data, DATA_VALUES, THRIFT_I32, (int64_t)rows);
    thrift_put_integer(&data, DATA_ENCODING, THRIFT_I32, ENCODING_PLAIN);
    thrift_put_integer(&data, DATA_DEFINITION_ENCODING, THRIFT_I32, ENCODING_RLE);
    thrift_put_integer(&data, DATA_REPETITION_ENCODING, THRIFT_I32, ENCODING_RLE);
    thrift_end(&data);
    thrift_end(&header);
    return !failed(cx);
}

/* Of the page that was just encoded, and is about to be written. */
static void describe_chunk(const ParquetWriter *parquet, const SourceColumn *column, Encoder *out)
{
    ThriftWriter chunk = {out};
    thrift_put_integer(&chunk, CHUNK_FILE_OFFSET, THRIFT_I64, 0);
    ThriftWriter metadata = thrift_begin_struct(&chunk, CHUNK_METADATA);
    thrift_put_integer(&metadata, METADATA_TYPE, THRIFT_I32, stored_type(column->type));
    thrift_begin_list(&metadata, METADATA_ENCODINGS, THRIFT_I32, 2);
    encode_signed(out, ENCODING_PLAIN);
    encode_signed(out, ENCODING_RLE);
    thrift_begin_list(&metadata, METADATA_PATH, THRIFT_BINARY, 1);
    encode_bytes(out, string_of(column->name));
    thrift_put_integer(&metadata, METADATA_CODEC, THRIFT_I32, CODEC_ZSTD);
    thrift_put_integer(&metadata, METADATA_VALUES, THRIFT_I64, (int64_t)parquet->rows->count);
    thrift_put_integer(&metadata, METADATA_PLAIN_SIZE, THRIFT_I64,
                       (int64_t)(parquet->header.length + parquet->plain.length));
    thrift_put_integer(&metadata, METADATA_STORED_SIZE, THRIFT_I64,
                       (int64_t)(parquet->header.length + parquet->stored.length));
    thrift_put_integer(&metadata, METADATA_DATA_OFFSET, THRIFT_I64, (int64_t)parquet->writer.size);
    thrift_end(&metadata);
    thrift_end(&chunk);
}

static bool put_buffer(Context *cx, ParquetWriter *parquet, const Buffer *buffer)
{
    return file_writer_put(cx, &parquet->writer, (String){buffer->data, buffer->length});
}

static bool write_group(Context *cx, ParquetWriter *parquet)
{
    const SourceColumnList *columns = &parquet->writer.columns;
    ThriftWriter group = {&(Encoder){cx, &parquet->groups}};
    size_t plain_bytes = 0;
    thrift_begin_list(&group, ROW_GROUP_COLUMNS, THRIFT_STRUCT, columns->count);
    for (size_t i = 0; i < columns->count; i++) {
        if (!encode_page(cx, parquet, i))
            return false;
        describe_chunk(parquet, &columns->items[i], group.out);
        plain_bytes += parquet->header.length + parquet->plain.length;
        if (!put_buffer(cx, parquet, &parquet->header) || !put_buffer(cx, parquet, &parquet->stored))
            return false;
    }
    thrift_put_integer(&group, ROW_GROUP_BYTES, THRIFT_I64, (int64_t)plain_bytes);
    thrift_put_integer(&group, ROW_GROUP_ROWS, THRIFT_I64, (int64_t)parquet->rows->count);
    thrift_end(&group);
    parquet->group_count++;
    parquet->row_count += parquet->rows->count;
    column_store_release(parquet->rows);
    return !failed(cx);
}

static bool append_parquet(Context *cx, FileWriter *writer, const Batch *batch)
{
    ParquetWriter *parquet = (ParquetWriter *)writer;
    return column_store_append(cx, parquet->rows, batch->columns, NULL, batch->count) &&
           ((parquet->rows->count < GROUP_ROWS && column_store_bytes(parquet->rows) < GROUP_BYTES) ||
            write_group(cx, parquet));
}

/* Only a logical type can say that a time is in no zone. */
static void describe_local_time(ThriftWriter *element, int logical_id)
{
    ThriftWriter logical = thrift_begin_struct(element, ELEMENT_LOGICAL),
                 time = thrift_begin_struct(&logical, logical_id);
    thrift_put_boolean(&time, TIME_FIELD_IS_UTC, false);
    ThriftWriter unit = thrift_begin_struct(&time, TIME_FIELD_UNIT),
                 micros = thrift_begin_struct(&unit, TIME_UNIT_MICROS);
    thrift_end(&micros);
    thrift_end(&unit);
    thrift_end(&time);
    thrift_end(&logical);
}

static void describe_column(const SourceColumn *column, Encoder *out)
{
    ThriftWriter element = {out};
    Type type = column->type;
    thrift_put_integer(&element, ELEMENT_TYPE, THRIFT_I32, stored_type(type));
    if (stored_type(type) == STORED_FIXED)
        thrift_put_integer(&element, ELEMENT_LENGTH, THRIFT_I32, sizeof(Int128));
    thrift_put_integer(&element, ELEMENT_REPETITION, THRIFT_I32, REPETITION_OPTIONAL);
    thrift_put_bytes(&element, ELEMENT_NAME, string_of(column->name));
    if (mappings[type.id].converted != CONVERTED_NONE)
        thrift_put_integer(&element, ELEMENT_CONVERTED, THRIFT_I32, mappings[type.id].converted);
    if (type.id == TYPE_DECIMAL) {
        thrift_put_integer(&element, ELEMENT_SCALE, THRIFT_I32, type.scale);
        thrift_put_integer(&element, ELEMENT_PRECISION, THRIFT_I32, type.precision);
    }
    if (type.id == TYPE_TIME || type.id == TYPE_TIMESTAMP)
        describe_local_time(&element, type.id == TYPE_TIME ? LOGICAL_TIME : LOGICAL_TIMESTAMP);
    thrift_end(&element);
}

static bool finish_parquet(Context *cx, FileWriter *writer)
{
    ParquetWriter *parquet = (ParquetWriter *)writer;
    if (parquet->rows->count > 0 && !write_group(cx, parquet))
        return false;
    Encoder out = {cx, &parquet->header};
    ThriftWriter footer = {&out}, root = {&out};
    out.buffer->length = 0;
    thrift_put_integer(&footer, FOOTER_VERSION, THRIFT_I32, 1);
    thrift_begin_list(&footer, FOOTER_SCHEMA, THRIFT_STRUCT, writer->columns.count + 1);
    thrift_put_bytes(&root, ELEMENT_NAME, STRING("schema"));
    thrift_put_integer(&root, ELEMENT_CHILDREN, THRIFT_I32, (int64_t)writer->columns.count);
    thrift_end(&root);
    for (size_t i = 0; i < writer->columns.count; i++)
        describe_column(&writer->columns.items[i], &out);
    thrift_put_integer(&footer, FOOTER_ROWS, THRIFT_I64, (int64_t)parquet->row_count);
    thrift_begin_list(&footer, FOOTER_ROW_GROUPS, THRIFT_STRUCT, parquet->group_count);
    buffer_append(cx, out.buffer, parquet->groups.data, parquet->groups.length);
    thrift_put_bytes(&footer, FOOTER_CREATED_BY, STRING("Ashlar version " PACKAGE_VERSION));
    thrift_end(&footer);
    put_word(cx, out.buffer, (uint32_t)out.buffer->length);
    buffer_append_text(cx, out.buffer, PARQUET_MAGIC);
    return put_buffer(cx, parquet, out.buffer);
}

static void free_buffers(void *argument)
{
    ParquetWriter *parquet = argument;
    buffer_free(&parquet->plain);
    buffer_free(&parquet->stored);
    buffer_free(&parquet->header);
    buffer_free(&parquet->groups);
}

FileWriter *parquet_writer_new(Context *cx, const File *file, SourceColumnList columns)
{
    ParquetWriter *parquet = arena_new(cx, ParquetWriter);
    Physical *physicals = arena_array(cx, Physical, columns.count);
    if (!parquet || !physicals || !context_defer(cx, free_buffers, parquet))
        return NULL;
    for (size_t i = 0; i < columns.count; i++) {
        if (type_is_interval(columns.items[i].type))
            return fail(cx, SQLSTATE_NOT_SUPPORTED,
                        "column %s is an interval, which Parquet cannot hold exactly: cast it to VARCHAR",
                        columns.items[i].name);
        physicals[i] = physical_of(columns.items[i].type);
    }
    Buffer empty = buffer_for(cx);
    *parquet = (ParquetWriter){{append_parquet, finish_parquet, file, columns},
                               column_store_new(cx, physicals, columns.count),
                               empty,
                               empty,
                               empty,
                               empty};
    return file_writer_put(cx, &parquet->writer, STRING(PARQUET_MAGIC)) ? &parquet->writer : NULL;
}
