#include "source/parquet/thrift.h"

enum {
    MAX_DEPTH = 32,
    LONG_LIST = 15
};

typedef struct Reader {
    Context *cx;
    Arena *arena;
    Decoder *in;
} Reader;

static uint8_t read_byte(Decoder *in)
{
    in->is_damaged |= in->rest.length == 0;
    if (in->is_damaged)
        return 0;
    in->rest = (String){in->rest.data + 1, in->rest.length - 1};
    return (uint8_t)in->rest.data[-1];
}

static void read_value(const Reader *reader, ThriftKind kind, size_t depth, ThriftValue *value);

static bool is_sound(const Reader *reader)
{
    return !reader->in->is_damaged && !failed(reader->cx);
}

/* Appends a child to the chain that ends at *link. */
static void read_child(const Reader *reader, ThriftKind kind, int64_t id, size_t depth, const ThriftValue ***link)
{
    ThriftValue *child = scratch_array(reader->cx, reader->arena, ThriftValue, 1);
    if (!child)
        return;
    *child = (ThriftValue){id};
    **link = child;
    *link = &child->next;
    read_value(reader, kind, depth + 1, child);
}

static void read_struct(const Reader *reader, size_t depth, ThriftValue *value)
{
    const ThriftValue **link = &value->children;
    uint16_t id = 0;
    for (uint8_t header; is_sound(reader) && (header = read_byte(reader->in)) != THRIFT_STOP;) {
        id = (uint16_t)(header >> 4 ? id + (header >> 4) : decode_signed(reader->in));
        read_child(reader, header & 15, id, depth, &link);
    }
}

static void read_list(const Reader *reader, size_t depth, ThriftValue *value)
{
    const ThriftValue **link = &value->children;
    uint8_t header = read_byte(reader->in);
    size_t count = header >> 4 == LONG_LIST ? decode_count(reader->in) : header >> 4;
    for (; (size_t)value->integer < count && is_sound(reader); value->integer++)
        read_child(reader, MAX(header & 15, THRIFT_BYTE), 0, depth, &link);
}

static void read_value(const Reader *reader, ThriftKind kind, size_t depth, ThriftValue *value)
{
    Decoder *in = reader->in;
    switch (depth > MAX_DEPTH ? THRIFT_STOP : kind) {
    case THRIFT_TRUE:
    case THRIFT_FALSE:
        value->integer = kind == THRIFT_TRUE;
        break;
    case THRIFT_BYTE:
        value->integer = (int8_t)read_byte(in);
        break;
    case THRIFT_I16:
    case THRIFT_I32:
    case THRIFT_I64:
        value->integer = decode_signed(in);
        break;
    case THRIFT_DOUBLE:
        for (size_t i = 0; i < sizeof(double); i++)
            read_byte(in);
        break;
    case THRIFT_BINARY:
        value->bytes = decode_bytes(in);
        break;
    case THRIFT_LIST:
    case THRIFT_SET:
        read_list(reader, depth, value);
        break;
    case THRIFT_STRUCT:
        read_struct(reader, depth, value);
        break;
    default:
        in->is_damaged = true; /* Parquet has no maps */
    }
}

const ThriftValue *thrift_read(Context *cx, Arena *arena, Decoder *in)
{
    const ThriftValue *root = NULL, **link = &root;
    read_child(&(Reader){cx, arena, in}, THRIFT_STRUCT, 0, 0, &link);
    return failed(cx) ? NULL : root;
}

const ThriftValue *thrift_field(const ThriftValue *value, int id)
{
    const ThriftValue *field = value ? value->children : NULL;
    while (field && field->id != id)
        field = field->next;
    return field;
}

int64_t thrift_integer(const ThriftValue *value, int id, int64_t fallback)
{
    const ThriftValue *field = thrift_field(value, id);
    return field ? field->integer : fallback;
}

static void put_byte(ThriftWriter *writer, unsigned byte)
{
    buffer_append(writer->out->cx, writer->out->buffer, &(uint8_t){(uint8_t)byte}, 1);
}

static void put_header(ThriftWriter *writer, int id, ThriftKind kind)
{
    put_byte(writer, (unsigned)(id - writer->last_id) << 4 | kind);
    writer->last_id = id;
}

void thrift_put_integer(ThriftWriter *writer, int id, ThriftKind kind, int64_t number)
{
    put_header(writer, id, kind);
    encode_signed(writer->out, number);
}

void thrift_put_boolean(ThriftWriter *writer, int id, bool value)
{
    put_header(writer, id, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_put_bytes(ThriftWriter *writer, int id, String bytes)
{
    put_header(writer, id, THRIFT_BINARY);
    encode_bytes(writer->out, bytes);
}

ThriftWriter thrift_begin_struct(ThriftWriter *writer, int id)
{
    put_header(writer, id, THRIFT_STRUCT);
    return (ThriftWriter){writer->out};
}

void thrift_begin_list(ThriftWriter *writer, int id, ThriftKind kind, size_t count)
{
    put_header(writer, id, THRIFT_LIST);
    put_byte(writer, (unsigned)MIN(count, (size_t)LONG_LIST) << 4 | kind);
    if (count >= LONG_LIST)
        encode_number(writer->out, count);
}

void thrift_end(ThriftWriter *writer)
{
    put_byte(writer, THRIFT_STOP);
}
