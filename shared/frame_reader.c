#include "shared/frame_reader.h"
#include "shared/frame_batch.h"
#include <lz4.h>

enum {
    LZ4_BEST_RATIO = 256
};

static String take_string(FrameInput *input)
{
    uint64_t length = frame_take(input, 4);
    const char *data = frame_take_bytes(input, length);
    return data ? (String){data, (size_t)length} : STRING("");
}

/* The caller has made room, so nothing in `memory` moves. */
static String keep_string(FrameInput *input, Bytes *memory)
{
    String text = take_string(input);
    const char *kept = memory->data + memory->length;
    bytes_append(memory, text.data, text.length);
    bytes_append(memory, "", 1);
    return (String){kept, text.length};
}

static Type take_type(FrameInput *input)
{
    Type type;
    type.id = (uint8_t)frame_take(input, 1);
    type.scale = (uint8_t)frame_take(input, 1);
    type.nullable = frame_take(input, 1);
    type.precision = (uint32_t)frame_take(input, 4);
    if (type.id == TYPE_DECIMAL)
        input->bad |=
            type.precision == 0 || type.precision > DECIMAL_MAX_PRECISION || type.scale > DECIMAL_MAX_PRECISION;
    else
        input->bad |= type.id >= TYPE_COUNT || type.scale != 0;
    return type;
}

static FrameReadStatus read_fields(FrameInput *input, Bytes *memory, Frame *frame)
{
    size_t count = (size_t)frame_take(input, 4);
    if (count > FRAME_MAX_COLUMNS)
        return FRAME_MALFORMED;
    bytes_clear(memory);
    if (!bytes_reserve(memory, count * sizeof(FrameField) + input->rest.length + 8))
        return FRAME_READ_NO_MEMORY;
    FrameField *fields = (FrameField *)bytes_extend(memory, count * sizeof(FrameField));
    for (size_t i = 0; i < count && !input->bad; i++) {
        fields[i].type = take_type(input);
        fields[i].name = keep_string(input, memory);
        fields[i].schema = keep_string(input, memory);
        fields[i].table = keep_string(input, memory);
        fields[i].column = keep_string(input, memory);
    }
    frame->fields = fields;
    frame->field_count = count;
    return FRAME_READ;
}

static FrameReadStatus read_schema(FrameReader *reader, FrameInput *input, Frame *frame)
{
    reader->column_count = 0;
    FrameReadStatus status = read_fields(input, &reader->schema, frame);
    if (status == FRAME_READ && !input->bad)
        reader->column_count = frame->field_count;
    input->bad |= frame->field_count == 0;
    return status;
}

static FrameReadStatus read_batch(FrameReader *reader, FrameInput *input, Frame *frame)
{
    frame->fields = (const FrameField *)reader->schema.data;
    frame->field_count = reader->column_count;
    frame->columns = frame_unpack_batch(input, frame->fields, frame->field_count, &frame->row_count, &reader->unpacked);
    if (frame->columns)
        return FRAME_READ;
    return reader->unpacked.failed ? FRAME_READ_NO_MEMORY : FRAME_MALFORMED;
}

static void read_server(FrameInput *input, FrameServer *server)
{
    server->version = take_string(input);
    server->project = take_string(input);
    server->user = take_string(input);
    server->nulls_sort_low = frame_take(input, 1);
}

static void read_end(FrameInput *input, FrameEnd *end)
{
    uint64_t sqlstate = frame_take(input, 5);
    memcpy(end->sqlstate, &sqlstate, sizeof end->sqlstate);
    input->bad |= sqlstate != 0 && strspn(end->sqlstate, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") != 5;
    end->message = take_string(input);
    end->line = (uint32_t)frame_take(input, 4);
    end->column = (uint32_t)frame_take(input, 4);
    uint64_t flags = frame_take(input, 1);
    end->has_session = flags & END_HAS_SESSION;
    end->in_transaction = flags & END_IN_TRANSACTION;
    end->from_cache = flags & END_FROM_CACHE;
    end->is_pushed_down = flags & END_PUSHED_DOWN;
    end->elapsed_microseconds = frame_take(input, 8);
    end->scanned_rows = frame_take(input, 8);
    end->as_of = flags & END_HAS_AS_OF ? frame_take(input, 8) : 0;
}

static FrameReadStatus read_payload(FrameReader *reader, FrameInput *input, Frame *frame)
{
    switch (frame->kind) {
    case FRAME_PARAMETERS:
        return read_fields(input, &reader->parameters, frame);
    case FRAME_SCHEMA:
        return read_schema(reader, input, frame);
    case FRAME_BATCH:
        return read_batch(reader, input, frame);
    case FRAME_SERVER:
        read_server(input, &frame->server);
        break;
    case FRAME_DONE:
        frame->done.affected_rows = (int64_t)frame_take(input, 8);
        break;
    case FRAME_END:
        read_end(input, &frame->end);
        break;
    }
    return FRAME_READ;
}

static FrameReadStatus inflate_payload(FrameReader *reader, FrameInput *input)
{
    size_t length = (size_t)frame_take(input, 4);
    if (input->bad || length > FRAME_MAX_BYTES || length / LZ4_BEST_RATIO > input->rest.length)
        return FRAME_MALFORMED;
    char *plain = bytes_reserve(&reader->inflated, length);
    if (!plain)
        return FRAME_READ_NO_MEMORY;
    if (LZ4_decompress_safe(input->rest.data, plain, (int)input->rest.length, (int)length) != (int)length)
        return FRAME_MALFORMED;
    input->rest = (String){plain, length};
    return FRAME_READ;
}

FrameReadStatus frame_read(FrameReader *reader, String input, Frame *frame)
{
    if (input.length < FRAME_HEADER_BYTES)
        return FRAME_INCOMPLETE;
    FrameInput header = {input};
    uint64_t kind = frame_take(&header, 1), version = frame_take(&header, 1), codec = frame_take(&header, 2);
    size_t length = (size_t)frame_take(&header, 4);
    if (kind < FRAME_SERVER || kind > FRAME_END || version != FRAME_VERSION || codec > FRAME_CODEC_LZ4 ||
        length > FRAME_MAX_BYTES)
        return FRAME_MALFORMED;
    if (length > header.rest.length)
        return FRAME_INCOMPLETE;

    *frame = (Frame){.kind = (FrameKind)kind, .bytes = {input.data, FRAME_HEADER_BYTES + length}};
    FrameInput payload = {{header.rest.data, length}};
    FrameReadStatus status = codec == FRAME_CODEC_LZ4 ? inflate_payload(reader, &payload) : FRAME_READ;
    if (status == FRAME_READ)
        status = read_payload(reader, &payload, frame);
    return status == FRAME_READ && (payload.bad || payload.rest.length) ? FRAME_MALFORMED : status;
}

void frame_reader_free(FrameReader *reader)
{
    bytes_free(&reader->schema);
    bytes_free(&reader->parameters);
    bytes_free(&reader->inflated);
    bytes_free(&reader->unpacked);
    reader->column_count = 0;
}
