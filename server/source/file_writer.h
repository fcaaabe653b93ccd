/* file_writer.h: writes batches as a CSV, Excel or Parquet file, from one thread. A writer lives in the context that
 * made it. What it writes loads back unchanged, with no options, except that a sheet gives NULL for empty text and \N.
 */
#pragma once
#include "io/file.h"
#include "source/source_file.h"

typedef struct FileWriter FileWriter;

struct FileWriter {
    bool (*append)(Context *cx, FileWriter *writer, const Batch *batch);
    bool (*finish)(Context *cx, FileWriter *writer);
    const File *file;
    SourceColumnList columns;
    uint64_t size; /* so far */
};

MUST_USE FileWriter *csv_writer_new(Context *cx, const File *file, SourceColumnList columns,
                                    const FileOptions *options);
MUST_USE FileWriter *xlsx_writer_new(Context *cx, const File *file, SourceColumnList columns,
                                     const FileOptions *options);
MUST_USE FileWriter *parquet_writer_new(Context *cx, const File *file, SourceColumnList columns);

MUST_USE static inline bool file_writer_put(Context *cx, FileWriter *writer, String bytes)
{
    writer->size += bytes.length;
    return !failed(cx) && file_write_at(cx, writer->file, writer->size - bytes.length, bytes);
}

static inline bool row_is_all_null(const Batch *batch, size_t row)
{
    for (size_t i = 0; i < batch->column_count; i++) {
        if (!vector_get(&batch->columns[i], row).is_null)
            return false;
    }
    return true;
}
