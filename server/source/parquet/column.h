/* column.h: one column of a Parquet file, and the reading of its chunks. */
#pragma once
#include "source/parquet/format.h"
#include "source/parquet/thrift.h"
#include "source/source_file.h"

typedef struct ParquetColumn {
    const char *name;
    Type type;    /* TYPE_NULL if it cannot be read: it is nested, or has no SQL type */
    size_t chunk; /* its place in each row group */
    StoredType stored;
    size_t width; /* of a stored value, if that is fixed */
    bool is_optional, is_unsigned, is_uuid;
    bool is_instant; /* a timestamp in UTC, to be shown in the statement's zone */
    int time_unit;
} ParquetColumn;

typedef LIST(ParquetColumn) ParquetColumnList;

/* The top-level columns of the footer's schema. False with no error if that is malformed. */
MUST_USE bool parquet_read_schema(Context *cx, const ThriftValue *schema, ParquetColumnList *columns);

/* These two are false with no error if the bytes are malformed. */

/* Decodes `count` stored values, as integers, doubles or strings, from bytes with ARENA_READ_SLACK after them. */
MUST_USE bool parquet_decode(Context *cx, Arena *arena, const ParquetColumn *column, int64_t encoding, String bytes,
                             size_t count, Vector *out);
/* The mix of runs and bit packing that levels and dictionary codes use. `out` needs PACKED_WRITE_SLACK more items. */
MUST_USE bool parquet_decode_hybrid(String bytes, unsigned width, size_t count, uint32_t *out);

/* Turns stored values into those of the column's type. False with no error if one is outside the type. */
MUST_USE bool parquet_interpret(Context *cx, Arena *arena, const ParquetColumn *column, size_t count, Vector *values);

/* One thread's place in a column chunk. */
typedef struct ChunkReader {
    const SourceFile *file;
    const ParquetColumn *column;
    int64_t codec;
    uint64_t offset, end;
    uint64_t rows_read; /* in the file, by the end of the page */
    Vector dictionary;
    size_t dictionary_count;
    Vector page; /* flat: the rows of the page that are left */
    size_t left;
    Arena dictionary_memory, page_memory;
} ChunkReader;

/* Keeps the reader's arenas. */
void chunk_reader_start(ChunkReader *reader, const ThriftValue *chunk, uint64_t first_row);
/* Decodes the next page that has rows, at most `most` of them. */
MUST_USE bool chunk_reader_next_page(Context *cx, ChunkReader *reader, uint64_t most);
