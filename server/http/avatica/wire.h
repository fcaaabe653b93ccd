/* wire.h: Avatica's two serialisations. Both are read into, and written from, the types of messages.proto. */
#pragma once
#include "http/avatica/messages.pb-c.h"
#include "http/json_body.h"
#include "shared/bytes.h"

/* A message in cx's arena, from its type, the lower-case name that protobuf-c gives it, and its fields. */
#define message_new(cx, T, name, ...) \
    ((T *)arena_copy(cx, &(T){PROTOBUF_C_MESSAGE_INIT(&avatica__##name##__descriptor), __VA_ARGS__}, 1, sizeof(T)))

static inline String string_of_binary(ProtobufCBinaryData binary)
{
    return (String){binary.data ? (const char *)binary.data : "", binary.len};
}

static inline ProtobufCBinaryData binary_of_string(String text)
{
    return (ProtobufCBinaryData){text.length, (uint8_t *)text.data};
}

/* A request whose kind is known and whose fields are not yet read. */
typedef struct Envelope {
    const char *name;  /* as its serialisation spells it, without a Java package */
    const cJSON *json; /* NULL for protobuf */
    String packed;
} Envelope;

/* All that these return lives in cx. */
MUST_USE bool avatica_read_envelope(Context *cx, String body, bool is_json, Envelope *envelope);
MUST_USE ProtobufCMessage *avatica_read_message(Context *cx, const Envelope *envelope,
                                                const ProtobufCMessageDescriptor *descriptor);

/* `name` is the response's, as the serialisation spells it. The caller checks out->failed. */
void avatica_write_protobuf(Bytes *out, const char *name, const ProtobufCMessage *message);
void avatica_write_json(Bytes *out, const char *name, const ProtobufCMessage *message);

/* Every number in the tree is a string, so that none is rounded. */
MUST_USE const cJSON *avatica_parse_json(Context *cx, String body);
MUST_USE ProtobufCMessage *avatica_message_of_json(Context *cx, const cJSON *json,
                                                   const ProtobufCMessageDescriptor *descriptor);
