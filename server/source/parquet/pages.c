#include <lz4.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include "source/parquet/column.h"
#include "vector/packing.h"

enum {
    USUAL_HEADER_BYTES = 256,
    MAX_HEADER_BYTES = 16 << 20,
    ANY_ZLIB_WINDOW_BITS = 32 + MAX_WBITS
};

void chunk_reader_start(ChunkReader *reader, const ThriftValue *chunk, uint64_t first_row)
{
    const ThriftValue *metadata = thrift_field(chunk, CHUNK_METADATA);
    uint64_t data = (uint64_t)thrift_integer(metadata, METADATA_DATA_OFFSET, 0);
    uint64_t dictionary = (uint64_t)thrift_integer(metadata, METADATA_DICTIONARY_OFFSET, 0);
    reader->codec = thrift_integer(metadata, METADATA_CODEC, CODEC_NONE);
    reader->offset = dictionary > 0 && dictionary < data ? dictionary : data;
    reader->end =
        MIN(reader->offset + (uint64_t)thrift_integer(metadata, METADATA_STORED_SIZE, 0), reader->file->span.size);
    reader->rows_read = first_row;
    reader->dictionary_count = reader->left = 0;
    arena_reset(&reader->dictionary_memory);
}

static bool refuse(Context *cx, const ChunkReader *reader, const char *sqlstate, const char *what)
{
    return reject(cx, sqlstate, "%s, column %s, from row %ju: %s", reader->file->name, reader->column->name,
                  (uintmax_t)reader->rows_read + 1, what);
}

static char *read_bytes(Context *cx, Arena *arena, const ChunkReader *reader, uint64_t length)
{
    bool is_inside = reader->offset <= reader->end && length <= reader->end - reader->offset;
    char *bytes = is_inside ? scratch_array(cx, arena, char, length) : NULL;
    return bytes && source_read_at(cx, reader->file, reader->offset, bytes, length) ? bytes : NULL;
}

/* A header's length is known only once it is read. */
static const ThriftValue *read_header(Context *cx, ChunkReader *reader)
{
    for (uint64_t tried = USUAL_HEADER_BYTES; tried <= MAX_HEADER_BYTES; tried *= 16) {
        size_t length = MIN(tried, reader->end - reader->offset);
        Decoder in = {{read_bytes(cx, &reader->page_memory, reader, length), length}};
        const ThriftValue *header = in.rest.data ? thrift_read(cx, &reader->page_memory, &in) : NULL;
        if (!header || !in.is_damaged) {
            reader->offset += length - in.rest.length;
            return header;
        }
    }
    return NULL;
}

static bool inflate_whole(String in, char *out, size_t size)
{
    z_stream stream = {
        .next_in = (Bytef *)in.data, .avail_in = (uInt)in.length, .next_out = (Bytef *)out, .avail_out = (uInt)size};
    int status = inflateInit2(&stream, ANY_ZLIB_WINDOW_BITS);
    while (status == Z_OK && stream.avail_in > 0)
        status = inflate(&stream, Z_FINISH) == Z_STREAM_END ? inflateReset(&stream) : Z_DATA_ERROR;
    inflateEnd(&stream);
    return status == Z_OK && stream.avail_out == 0;
}

static bool decompress(Context *cx, Arena *arena, const ChunkReader *reader, int64_t size, String *bytes)
{
    if (reader->codec == CODEC_NONE || size == 0)
        return true;
    char *out = size > 0 && size <= INT32_MAX ? scratch_array(cx, arena, char, (size_t)size) : NULL;
    if (!out)
        return false;
    String in = *bytes;
    size_t length = (size_t)size;
    *bytes = (String){out, length};
    switch (reader->codec) {
    case CODEC_SNAPPY:
        return snappy_uncompress(in.data, in.length, out, &length) == SNAPPY_OK && length == bytes->length;
    case CODEC_GZIP:
        return inflate_whole(in, out, length);
    case CODEC_ZSTD:
        return ZSTD_decompress(out, length, in.data, in.length) == length;
    case CODEC_LZ4_RAW:
        return LZ4_decompress_safe(in.data, out, (int)in.length, (int)size) == size;
    default:
        return refuse(cx, reader, SQLSTATE_NOT_SUPPORTED, "its compression is not Snappy, gzip, zstd or LZ4_RAW");
    }
}

static bool decode_values(Context *cx, Arena *arena, const ChunkReader *reader, int64_t encoding, String bytes,
                          size_t count, Vector *out)
{
    const ParquetColumn *column = reader->column;
    if (!parquet_decode(cx, arena, column, encoding, bytes, count, out))
        return false;
    return parquet_interpret(cx, arena, column, count, out) ||
           refuse(cx, reader, SQLSTATE_BAD_DATA,
                  type_is_text(column->type) ? "a value is too long, or is not UTF-8"
                                             : "a value is out of range for its type");
}

static bool decode_codes(Context *cx, ChunkReader *reader, String bytes, size_t count, Vector *out)
{
    uint32_t *codes = scratch_array(cx, &reader->page_memory, uint32_t, count + PACKED_WRITE_SLACK), largest = 0;
    if (!codes || bytes.length == 0 ||
        !parquet_decode_hybrid((String){bytes.data + 1, bytes.length - 1}, (uint8_t)bytes.data[0], count, codes))
        return false;
    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, codes[i]);
    return largest < reader->dictionary_count &&
           vector_take(cx, &reader->page_memory, &reader->dictionary, codes, count, out);
}

/* Lists the rows that are not NULL. */
static uint32_t *decode_levels(Context *cx, ChunkReader *reader, String levels, size_t rows, size_t *count)
{
    uint32_t *present = scratch_array(cx, &reader->page_memory, uint32_t, rows + PACKED_WRITE_SLACK);
    if (!present || !parquet_decode_hybrid(levels, 1, rows, present))
        return NULL;
    size_t kept = 0;
    for (size_t row = 0; row < rows; row++) {
        uint32_t level = present[row];
        present[kept] = (uint32_t)row;
        kept += level;
    }
    *count = kept;
    return present;
}

static bool decode_page(Context *cx, ChunkReader *reader, int64_t encoding, String levels, String bytes, size_t rows)
{
    size_t count = rows;
    const uint32_t *present = reader->column->is_optional ? decode_levels(cx, reader, levels, rows, &count) : all_rows;
    bool has_codes = count > 0 && (encoding == ENCODING_PLAIN_DICTIONARY || encoding == ENCODING_RLE_DICTIONARY);
    Vector values;
    if (!present || !(has_codes ? decode_codes(cx, reader, bytes, count, &values)
                                : decode_values(cx, &reader->page_memory, reader, encoding, bytes, count, &values)))
        return false;
    Vector *page = &reader->page;
    *page = values;
    if (count < rows) {
        if (!vector_new(cx, &reader->page_memory, values.physical, rows, true, page))
            return false;
        memset(page->values, 0, rows * physical_width(values.physical));
        memset(page->nulls, 1, rows);
        vector_scatter(&values, present, count, page);
    }
    reader->left = rows;
    reader->rows_read += rows;
    return true;
}

static bool split_off(String *bytes, int64_t length, String *front)
{
    if ((uint64_t)length > bytes->length)
        return false;
    *front = (String){bytes->data, (size_t)length};
    *bytes = (String){bytes->data + length, bytes->length - (size_t)length};
    return true;
}

static bool read_data_page(Context *cx, ChunkReader *reader, const ThriftValue *header, String bytes, uint64_t most)
{
    const ThriftValue *first = thrift_field(header, PAGE_HEADER_DATA),
                      *second = thrift_field(header, PAGE_HEADER_DATA_V2);
    int64_t size = thrift_integer(header, PAGE_HEADER_PLAIN_SIZE, -1),
            rows = thrift_integer(first ? first : second, DATA_VALUES, -1);
    String levels = {0};
    if (size < 0 || (uint64_t)rows > MIN(most, (uint64_t)INT32_MAX))
        return false;
    if (!first) {
        int64_t skipped = thrift_integer(second, DATA_V2_REPETITION_BYTES, 0),
                length = thrift_integer(second, DATA_V2_DEFINITION_BYTES, 0);
        return split_off(&bytes, skipped, &levels) && split_off(&bytes, length, &levels) &&
               (!thrift_integer(second, DATA_V2_IS_COMPRESSED, true) ||
                decompress(cx, &reader->page_memory, reader, size - skipped - length, &bytes)) &&
               decode_page(cx, reader, thrift_integer(second, DATA_V2_ENCODING, -1), levels, bytes, (size_t)rows);
    }
    if (!decompress(cx, &reader->page_memory, reader, size, &bytes))
        return false;
    uint32_t length;
    if (reader->column->is_optional &&
        (thrift_integer(first, DATA_DEFINITION_ENCODING, -1) != ENCODING_RLE ||
         !split_off(&bytes, sizeof length, &levels) ||
         !split_off(&bytes, *(uint32_t *)memcpy(&length, levels.data, sizeof length), &levels)))
        return false;
    return decode_page(cx, reader, thrift_integer(first, DATA_ENCODING, -1), levels, bytes, (size_t)rows);
}

static bool read_dictionary_page(Context *cx, ChunkReader *reader, const ThriftValue *header, String bytes)
{
    Arena *arena = &reader->dictionary_memory;
    uint64_t count = (uint64_t)thrift_integer(thrift_field(header, PAGE_HEADER_DICTIONARY), DATA_VALUES, -1);
    reader->dictionary_count = count;
    return decompress(cx, arena, reader, thrift_integer(header, PAGE_HEADER_PLAIN_SIZE, -1), &bytes) &&
           count <= 8 * bytes.length &&
           decode_values(cx, arena, reader, ENCODING_PLAIN, bytes, count, &reader->dictionary);
}

static bool read_page(Context *cx, ChunkReader *reader, uint64_t most)
{
    arena_reset(&reader->page_memory);
    const ThriftValue *header = read_header(cx, reader), *crc = thrift_field(header, PAGE_HEADER_CRC);
    int64_t type = thrift_integer(header, PAGE_HEADER_TYPE, -1),
            size = thrift_integer(header, PAGE_HEADER_STORED_SIZE, -1);
    if (size < 0 || size > INT32_MAX)
        return false;
    Arena *arena = type == PAGE_DICTIONARY ? &reader->dictionary_memory : &reader->page_memory;
    String bytes = {read_bytes(cx, arena, reader, (uint64_t)size), (size_t)size};
    if (!bytes.data || (crc && (uint32_t)crc->integer != crc32(0, (const Bytef *)bytes.data, (uInt)size)))
        return false;
    reader->offset += bytes.length;
    if (type == PAGE_DICTIONARY)
        return read_dictionary_page(cx, reader, header, bytes);
    return (type != PAGE_DATA && type != PAGE_DATA_V2) || read_data_page(cx, reader, header, bytes, most);
}

bool chunk_reader_next_page(Context *cx, ChunkReader *reader, uint64_t most)
{
    while (reader->left == 0) {
        if (!context_check(cx) || !read_page(cx, reader, most))
            return refuse(cx, reader, SQLSTATE_BAD_DATA,
                          "the page is damaged, or has an encoding that is not supported");
    }
    return true;
}
