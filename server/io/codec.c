#include "io/codec.h"

#include "shared/utf8.h"

enum {
    NUMBER_MAX_BYTES = 10,
    MORE_FOLLOWS = 0x80
};

void encode_number(Encoder *out, uint64_t number)
{
    Buffer *buffer = out->buffer;
    if (!buffer_reserve(out->cx, buffer, NUMBER_MAX_BYTES))
        return;
    for (; number >= MORE_FOLLOWS; number >>= 7)
        buffer->data[buffer->length++] = (char)(number | MORE_FOLLOWS);
    buffer->data[buffer->length++] = (char)number;
}

void encode_signed(Encoder *out, int64_t number)
{
    encode_number(out, ((uint64_t)number << 1) ^ (uint64_t)(number >> 63));
}

void encode_bytes(Encoder *out, String bytes)
{
    encode_number(out, bytes.length);
    if (bytes.length)
        buffer_append(out->cx, out->buffer, bytes.data, bytes.length);
}

/* With its terminator, so that it can be used in place. */
void encode_text(Encoder *out, const char *text)
{
    encode_bytes(out, (String){text, text ? strlen(text) + 1 : 0});
}

void encode_type(Encoder *out, Type type)
{
    encode_number(out, type.id);
    encode_number(out, type.scale);
    encode_number(out, type.nullable);
    encode_number(out, type.precision);
}

void encode_value(Encoder *out, Type type, Value value)
{
    Physical physical = physical_of(type);
    encode_number(out, value.is_null);
    if (value.is_null)
        return;
    if (physical == PHYSICAL_STRING)
        encode_bytes(out, value.string);
    else if (physical == PHYSICAL_INT128)
        encode_bytes(out, (String){(const char *)&value.wide, sizeof value.wide});
    else
        encode_signed(out, value.integer);
}

static void give_up(Decoder *in)
{
    in->is_damaged = true;
    in->rest.length = 0;
}

uint64_t decode_number(Decoder *in)
{
    uint64_t number = 0;
    for (size_t i = 0; i < MIN(in->rest.length, NUMBER_MAX_BYTES); i++) {
        uint8_t byte = (uint8_t)in->rest.data[i];
        number |= (uint64_t)(byte & ~MORE_FOLLOWS) << (7 * i);
        if (!(byte & MORE_FOLLOWS)) {
            in->rest = (String){in->rest.data + i + 1, in->rest.length - i - 1};
            return number;
        }
    }
    give_up(in);
    return 0;
}

int64_t decode_signed(Decoder *in)
{
    uint64_t number = decode_number(in);
    return (int64_t)((number >> 1) ^ -(number & 1));
}

size_t decode_count(Decoder *in)
{
    uint64_t count = decode_number(in);
    if (count <= in->rest.length)
        return count;
    give_up(in);
    return 0;
}

unsigned decode_choice(Decoder *in, unsigned limit)
{
    uint64_t choice = decode_number(in);
    if (choice < limit)
        return (unsigned)choice;
    give_up(in);
    return 0;
}

String decode_bytes(Decoder *in)
{
    size_t length = decode_count(in);
    String bytes = {in->rest.data, length};
    in->rest = (String){in->rest.data + length, in->rest.length - length};
    return bytes;
}

const char *decode_text(Decoder *in)
{
    String bytes = decode_bytes(in);
    if (bytes.length && bytes.data[bytes.length - 1] != '\0')
        give_up(in);
    return bytes.length && !in->is_damaged ? bytes.data : NULL;
}

const char *decode_required_text(Decoder *in)
{
    const char *text = decode_text(in);
    if (text && utf8_is_valid(string_of(text)))
        return text;
    give_up(in);
    return "";
}

Type decode_type(Decoder *in)
{
    Type type = {.id = (uint8_t)decode_choice(in, TYPE_COUNT)};
    type.scale = (uint8_t)decode_choice(in, type.id == TYPE_DECIMAL ? DECIMAL_MAX_PRECISION + 1 : 1);
    type.nullable = decode_number(in);
    type.precision = (uint32_t)decode_number(in);
    if (type.id != TYPE_DECIMAL || type.precision <= DECIMAL_MAX_PRECISION)
        return type;
    give_up(in);
    return (Type){0};
}

Value decode_value(Decoder *in, Type type)
{
    Physical physical = physical_of(type);
    Value value = {.is_null = decode_number(in)};
    if (value.is_null)
        return value;
    if (type.id == TYPE_NULL) {
        give_up(in);
        value.is_null = true;
    } else if (physical == PHYSICAL_STRING) {
        value.string = decode_bytes(in);
    } else if (physical == PHYSICAL_INT128) {
        String bytes = decode_bytes(in);
        memcpy(&value.wide, bytes.data, MIN(bytes.length, sizeof value.wide));
    } else {
        value.integer = decode_signed(in);
    }
    return value;
}
