/* A server's reply, as the driver reads it. Each batch must also come back the same from the writer. */
#include "shared/frame_reader.h"
#include "shared/frame_writer.h"
#include "tests/fuzz/fuzz.h"

static void check_cell(Type type, const void *cell, const void *again)
{
    REQUIRE(!cell == !again);
    if (!cell)
        return;
    if (type_layout(type) == LAYOUT_STRING) {
        REQUIRE(string_equal(*(const String *)cell, *(const String *)again));
        return;
    }
    char text[VALUE_TEXT_SIZE];
    REQUIRE(format_value(type, cell, text) <= sizeof text);
    REQUIRE(memcmp(cell, again, layout_size(type_layout(type))) == 0);
}

static void check_batch(const Frame *batch)
{
    FrameWriter writer = {.compress = batch->row_count % 2};
    REQUIRE(frame_write_schema(&writer, batch->fields, batch->field_count) == FRAME_WRITTEN);
    FrameWriteStatus status =
        frame_write_batch(&writer, batch->fields, batch->columns, batch->field_count, batch->row_count);
    FrameReader reader = {0};
    String rest = bytes_view(&writer.out);
    size_t done = 0;
    for (Frame again; rest.length > 0;
         rest = (String){rest.data + again.bytes.length, rest.length - again.bytes.length}) {
        REQUIRE(frame_read(&reader, rest, &again) == FRAME_READ);
        for (size_t row = 0; again.kind == FRAME_BATCH && row < again.row_count; row++, done++)
            for (size_t i = 0; i < again.field_count; i++)
                check_cell(again.fields[i].type, frame_cell(batch, i, done), frame_cell(&again, i, row));
    }
    REQUIRE(status == FRAME_TOO_LARGE || done == batch->row_count);
    frame_reader_free(&reader);
    frame_writer_free(&writer);
}

static void check_frame(const Frame *frame)
{
    if (frame->kind == FRAME_SERVER) {
        touch(frame->server.version);
        touch(frame->server.project);
        touch(frame->server.user);
    } else if (frame->kind == FRAME_END) {
        touch(frame->end.message);
        touch(string_of(frame->end.sqlstate));
    } else if (frame->kind == FRAME_BATCH) {
        check_batch(frame);
    } else if (frame->kind != FRAME_DONE) {
        for (size_t i = 0; i < frame->field_count; i++) {
            touch(string_of(frame->fields[i].name.data));
            touch(string_of(frame->fields[i].column.data));
            touch(string_of(TYPE_TEXT(frame->fields[i].type)));
        }
    }
}

void fuzz_frames(String input)
{
    FrameReader reader = {0};
    for (Frame frame; frame_read(&reader, input, &frame) == FRAME_READ;) {
        REQUIRE(frame.bytes.length > 0 && frame.bytes.length <= input.length);
        check_frame(&frame);
        input = (String){input.data + frame.bytes.length, input.length - frame.bytes.length};
    }
    frame_reader_free(&reader);
}
