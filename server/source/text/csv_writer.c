#include "base/buffer.h"
#include "shared/value_text.h"
#include "source/file_writer.h"
#include "source/text/csv_text.h"

enum {
    FLUSH_BYTES = 1 << 20
};

typedef struct CsvWriter {
    FileWriter writer;
    CsvStyle style;
    Buffer out;
} CsvWriter;

static void put_field(Context *cx, CsvWriter *csv, String text, bool is_text)
{
    if (buffer_reserve(cx, &csv->out, csv_field_capacity(text)))
        csv->out.length += csv_spell(&csv->style, text, is_text, csv->out.data + csv->out.length);
}

static void put_value(Context *cx, CsvWriter *csv, Type type, Value value)
{
    char text[VALUE_TEXT_SIZE];
    if (value.is_null) {
        buffer_append(cx, &csv->out, csv->style.null_text.data, csv->style.null_text.length);
    } else if (type.id == TYPE_VARBINARY) {
        char *room = buffer_extend(cx, &csv->out, 2 + 2 * value.string.length);
        if (room)
            format_hex(value.string, mempcpy(room, "\\x", 2));
    } else if (type_is_text(type)) {
        put_field(cx, csv, value.string, true);
    } else {
        put_field(cx, csv, (String){text, format_value(type, &value, text)}, false);
    }
}

static void end_field(Context *cx, CsvWriter *csv, size_t column)
{
    buffer_append(cx, &csv->out, column + 1 < csv->writer.columns.count ? &csv->style.delimiter : "\n", 1);
}

static bool flush(Context *cx, FileWriter *writer)
{
    Buffer *out = &((CsvWriter *)writer)->out;
    String bytes = {out->data, out->length};
    out->length = 0;
    return file_writer_put(cx, writer, bytes);
}

static bool append_csv(Context *cx, FileWriter *writer, const Batch *batch)
{
    CsvWriter *csv = (CsvWriter *)writer;
    for (size_t row = 0; row < batch->count; row++) {
        /* A row of nothing but delimiters would be read as a blank line. */
        if (csv->style.null_text.length == 0 && row_is_all_null(batch, row))
            buffer_append_text(cx, &csv->out, CSV_NULL_MARK);
        for (size_t i = 0; i < batch->column_count; i++) {
            put_value(cx, csv, writer->columns.items[i].type, vector_get(&batch->columns[i], row));
            end_field(cx, csv, i);
        }
        if (csv->out.length >= FLUSH_BYTES && !flush(cx, writer))
            return false;
    }
    return !failed(cx);
}

static void free_csv(void *csv)
{
    buffer_free(&((CsvWriter *)csv)->out);
}

FileWriter *csv_writer_new(Context *cx, const File *file, SourceColumnList columns, const FileOptions *options)
{
    CsvWriter *csv = arena_new(cx, CsvWriter);
    if (!csv || !context_defer(cx, free_csv, csv))
        return NULL;
    CsvStyle style = {options->delimiter ? options->delimiter : ',',
                      string_of(options->null_text ? options->null_text : ""), options->has_raw_text};
    *csv = (CsvWriter){{append_csv, flush, file, columns}, style, buffer_for(cx)};
    for (size_t i = 0; options->header != HEADER_ABSENT && i < columns.count; i++) {
        put_field(cx, csv, string_of(columns.items[i].name), true);
        end_field(cx, csv, i);
    }
    return failed(cx) ? NULL : &csv->writer;
}
