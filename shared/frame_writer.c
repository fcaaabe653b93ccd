#include "shared/frame_writer.h"
#include "shared/frame_batch.h"
#include "shared/macros.h"
#include <lz4.h>

enum {
    SMALLEST_TO_COMPRESS = 1024,
    CODEC_OFFSET = 2,
    LENGTH_OFFSET = 4
};

static void put_string(Bytes *out, String text)
{
    frame_put(out, text.length, 4);
    bytes_append(out, text.data, text.length);
}

static size_t begin_frame(FrameWriter *writer, FrameKind kind)
{
    size_t start = writer->out.length;
    frame_put(&writer->out, (uint64_t)kind | FRAME_VERSION << 8, FRAME_HEADER_BYTES);
    return start;
}

static FrameWriteStatus undo(FrameWriter *writer, size_t start, FrameWriteStatus status)
{
    writer->out.length = start;
    writer->out.failed = false;
    return status;
}

static void compress_payload(FrameWriter *writer, size_t start)
{
    char *payload = writer->out.data + start + FRAME_HEADER_BYTES;
    uint32_t length = (uint32_t)(writer->out.length - start - FRAME_HEADER_BYTES), worthwhile = length - length / 8;
    bytes_clear(&writer->scratch);
    char *block = length >= SMALLEST_TO_COMPRESS ? bytes_reserve(&writer->scratch, worthwhile) : NULL;
    int compressed = block ? LZ4_compress_default(payload, block, (int)length, (int)worthwhile) : 0;
    if (compressed <= 0)
        return;
    writer->out.data[start + CODEC_OFFSET] = FRAME_CODEC_LZ4;
    writer->out.length = start + FRAME_HEADER_BYTES;
    frame_put(&writer->out, length, 4);
    bytes_append(&writer->out, block, (size_t)compressed);
}

static FrameWriteStatus finish_frame(FrameWriter *writer, size_t start)
{
    if (writer->out.failed)
        return undo(writer, start, FRAME_NO_MEMORY);
    if (writer->out.length - start - FRAME_HEADER_BYTES > FRAME_MAX_BYTES)
        return undo(writer, start, FRAME_TOO_LARGE);
    if (writer->compress)
        compress_payload(writer, start);
    uint32_t length = (uint32_t)(writer->out.length - start - FRAME_HEADER_BYTES);
    memcpy(writer->out.data + start + LENGTH_OFFSET, &length, sizeof length);
    return FRAME_WRITTEN;
}

FrameWriteStatus frame_write_server(FrameWriter *writer, const FrameServer *server)
{
    size_t start = begin_frame(writer, FRAME_SERVER);
    put_string(&writer->out, server->version);
    put_string(&writer->out, server->project);
    put_string(&writer->out, server->user);
    frame_put(&writer->out, server->nulls_sort_low, 1);
    return finish_frame(writer, start);
}

static FrameWriteStatus write_fields(FrameWriter *writer, FrameKind kind, const FrameField *fields, size_t count)
{
    if (count > FRAME_MAX_COLUMNS)
        return FRAME_TOO_LARGE;
    Bytes *out = &writer->out;
    size_t start = begin_frame(writer, kind);
    frame_put(out, count, 4);
    for (size_t i = 0; i < count; i++) {
        frame_put(out, fields[i].type.id, 1);
        frame_put(out, fields[i].type.scale, 1);
        frame_put(out, fields[i].type.nullable, 1);
        frame_put(out, fields[i].type.precision, 4);
        put_string(out, fields[i].name);
        put_string(out, fields[i].schema);
        put_string(out, fields[i].table);
        put_string(out, fields[i].column);
    }
    return finish_frame(writer, start);
}

FrameWriteStatus frame_write_parameters(FrameWriter *writer, const FrameField *fields, size_t count)
{
    return write_fields(writer, FRAME_PARAMETERS, fields, count);
}

FrameWriteStatus frame_write_schema(FrameWriter *writer, const FrameField *fields, size_t count)
{
    return write_fields(writer, FRAME_SCHEMA, fields, count);
}

FrameWriteStatus frame_write_batch(FrameWriter *writer, const FrameField *fields, const FrameColumn *columns,
                                   size_t column_count, size_t row_count)
{
    if (column_count == 0 || column_count > FRAME_MAX_COLUMNS)
        return FRAME_TOO_LARGE;
    size_t first_start = writer->out.length, most_rows = MIN((size_t)FRAME_MAX_ROWS, FRAME_MAX_CELLS / column_count);
    BatchSlice slice = {fields, columns, column_count};
    while (slice.first_row < row_count) {
        slice.row_count = MIN(most_rows, row_count - slice.first_row);
        size_t start = begin_frame(writer, FRAME_BATCH);
        if (frame_pack_batch(&slice, slice.row_count > 1 ? FRAME_TARGET_BYTES : FRAME_MAX_BYTES, &writer->scratch,
                             &writer->out)) {
            FrameWriteStatus status = finish_frame(writer, start);
            if (status != FRAME_WRITTEN)
                return undo(writer, first_start, status);
            slice.first_row += slice.row_count;
        } else if (slice.row_count == 1) {
            return undo(writer, first_start, FRAME_TOO_LARGE);
        } else {
            writer->out.length = start;
            most_rows = slice.row_count / 2;
        }
    }
    return FRAME_WRITTEN;
}

FrameWriteStatus frame_write_done(FrameWriter *writer, const FrameDone *done)
{
    size_t start = begin_frame(writer, FRAME_DONE);
    frame_put(&writer->out, (uint64_t)done->affected_rows, 8);
    return finish_frame(writer, start);
}

FrameWriteStatus frame_write_end(FrameWriter *writer, const FrameEnd *end)
{
    Bytes *out = &writer->out;
    size_t start = begin_frame(writer, FRAME_END);
    bytes_append(out, end->sqlstate[0] ? end->sqlstate : "\0\0\0\0", 5);
    put_string(out, end->message);
    frame_put(out, end->line, 4);
    frame_put(out, end->column, 4);
    frame_put(out,
              (end->has_session ? END_HAS_SESSION : 0U) | (end->in_transaction ? END_IN_TRANSACTION : 0U) |
                  (end->from_cache ? END_FROM_CACHE : 0U) | (end->is_pushed_down ? END_PUSHED_DOWN : 0U) |
                  (end->as_of ? END_HAS_AS_OF : 0U),
              1);
    frame_put(out, end->elapsed_microseconds, 8);
    frame_put(out, end->scanned_rows, 8);
    if (end->as_of)
        frame_put(out, end->as_of, 8);
    return finish_frame(writer, start);
}

void frame_writer_free(FrameWriter *writer)
{
    bytes_free(&writer->out);
    bytes_free(&writer->scratch);
}
