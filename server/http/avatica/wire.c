#include "http/avatica/wire.h"

#include <stdio.h>

#include "shared/utf8.h"

#define JAVA_PACKAGE "org.apache.calcite.avatica.proto."
#define REQUEST_PREFIX JAVA_PACKAGE "Requests$"

enum {
    CLASS_NAME_SIZE = 128
};

static void *take_from_arena(void *cx, size_t size)
{
    return scratch_array(cx, &((Context *)cx)->arena, char, size);
}

static void leave_in_arena(void *cx, void *memory)
{
    (void)cx, (void)memory;
}

static void *unpack(Context *cx, const ProtobufCMessageDescriptor *descriptor, String packed)
{
    ProtobufCAllocator allocator = {take_from_arena, leave_in_arena, cx};
    void *message = protobuf_c_message_unpack(descriptor, &allocator, packed.length, (const uint8_t *)packed.data);
    return message ? message : fail(cx, SQLSTATE_BAD_ARGUMENT, "the request is not a valid %s", descriptor->short_name);
}

bool avatica_read_envelope(Context *cx, String body, bool is_json, Envelope *envelope)
{
    if (is_json) {
        envelope->json = avatica_parse_json(cx, body);
        envelope->name = json_text(cx, envelope->json, "request");
        return envelope->name || reject(cx, SQLSTATE_BAD_ARGUMENT, "the message has no \"request\"");
    }
    const Avatica__WireMessage *wire = unpack(cx, &avatica__wire_message__descriptor, body);
    if (!wire)
        return false;
    if (!text_starts_with(wire->name, REQUEST_PREFIX) || !utf8_is_valid(string_of(wire->name)))
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "the message is not an Avatica request");
    *envelope = (Envelope){wire->name + strlen(REQUEST_PREFIX), NULL, string_of_binary(wire->wrapped_message)};
    return true;
}

ProtobufCMessage *avatica_read_message(Context *cx, const Envelope *envelope,
                                       const ProtobufCMessageDescriptor *descriptor)
{
    return envelope->json ? avatica_message_of_json(cx, envelope->json, descriptor)
                          : unpack(cx, descriptor, envelope->packed);
}

void avatica_write_protobuf(Bytes *out, const char *name, const ProtobufCMessage *message)
{
    char class_name[CLASS_NAME_SIZE];
    snprintf(class_name, sizeof class_name, JAVA_PACKAGE "Responses$%sResponse", name);
    Avatica__WireMessage wire = AVATICA__WIRE_MESSAGE__INIT;
    wire.name = class_name;
    wire.wrapped_message.len = protobuf_c_message_get_packed_size(message);
    size_t size = avatica__wire_message__get_packed_size(&wire);
    /* The inner message is packed first, in the room after the outer. */
    uint8_t *packed = (uint8_t *)bytes_reserve(out, size + wire.wrapped_message.len);
    if (!packed)
        return;
    wire.wrapped_message.data = packed + size;
    protobuf_c_message_pack(message, wire.wrapped_message.data);
    out->length += avatica__wire_message__pack(&wire, packed);
}
