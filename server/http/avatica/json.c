/* Avatica's JSON, to and from the types of messages.proto, by their descriptors. A field has_x is not in the JSON: it
 * says that x was there and not null. */
#include "http/avatica/wire.h"
#include "shared/json_text.h"
#include "shared/number_text.h"

#define PRESENCE_PREFIX "has_"

enum {
    NAME_SIZE = 32
};

static const char *camel_case(const char *name, char out[NAME_SIZE])
{
    char *next = out;
    for (; *name; name++)
        *next++ = (char)(*name == '_' ? *++name - 'a' + 'A' : *name);
    *next = '\0';
    return out;
}

static bool is_presence(const ProtobufCFieldDescriptor *field)
{
    return text_starts_with(field->name, PRESENCE_PREFIX);
}

static size_t item_size(const ProtobufCFieldDescriptor *field)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_INT64:
        return sizeof(int64_t);
    default:
        return sizeof(int32_t);
    }
}

static size_t string_end(String text, size_t quote)
{
    size_t at = quote + 1;
    while (at < text.length && text.data[at] != '"')
        at += text.data[at] == '\\' ? 2 : 1;
    return MIN(at + 1, text.length);
}

static size_t number_end(String text, size_t at)
{
    while (at < text.length && text.data[at] && strchr("0123456789+-.eE", text.data[at]))
        at++;
    return at;
}

const cJSON *avatica_parse_json(Context *cx, String body)
{
    char *quoted = scratch_array(cx, &cx->arena, char, 2 * body.length + 2), *next = quoted;
    if (!quoted)
        return NULL;
    for (size_t at = 0, end; at < body.length; at = end) {
        char first = body.data[at];
        bool is_number = first == '-' || (first >= '0' && first <= '9');
        end = first == '"' ? string_end(body, at) : MAX(at + 1, is_number ? number_end(body, at) : 0);
        next = mempcpy(next, "\"", is_number);
        next = mempcpy(next, body.data + at, end - at);
        next = mempcpy(next, "\"", is_number);
    }
    return json_body_read(cx, (String){quoted, (size_t)(next - quoted)});
}

static bool read_scalar(const ProtobufCFieldDescriptor *field, const cJSON *json, void *place)
{
    char *text = cJSON_GetStringValue(json);
    if (cJSON_IsBool(json))
        text = cJSON_IsTrue(json) ? "true" : "false";
    if (!text)
        return false;
    int64_t number = 0;
    const ProtobufCEnumValue *constant;
    switch (field->type) {
    case PROTOBUF_C_TYPE_STRING:
        *(char **)place = text;
        return true;
    case PROTOBUF_C_TYPE_BYTES:
        *(ProtobufCBinaryData *)place = binary_of_string(string_of(text));
        return true;
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)place = cJSON_IsTrue(json);
        return cJSON_IsBool(json);
    case PROTOBUF_C_TYPE_ENUM:
        constant = protobuf_c_enum_descriptor_get_value_by_name(field->descriptor, text);
        *(int *)place = constant ? constant->value : 0;
        return constant != NULL;
    case PROTOBUF_C_TYPE_INT64:
        return parse_integer(string_of(text), place) == PARSE_OK;
    case PROTOBUF_C_TYPE_INT32:
        if (parse_integer(string_of(text), &number) != PARSE_OK)
            return false;
        *(int32_t *)place = (int32_t)number;
        return number == (int32_t)number;
    default:
        return false;
    }
}

static bool read_item(Context *cx, const ProtobufCFieldDescriptor *field, const cJSON *json, void *place)
{
    if (field->type != PROTOBUF_C_TYPE_MESSAGE)
        return read_scalar(field, json, place);
    *(ProtobufCMessage **)place = avatica_message_of_json(cx, json, field->descriptor);
    return !failed(cx);
}

static bool read_entry(Context *cx, const cJSON *json, Avatica__OpenConnectionRequest__Entry **place)
{
    *place = message_new(cx, Avatica__OpenConnectionRequest__Entry, open_connection_request__entry, json->string,
                         cJSON_IsString(json) ? json->valuestring : "");
    return *place != NULL;
}

static bool read_field(Context *cx, const ProtobufCFieldDescriptor *field, const cJSON *json, char *message)
{
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        return read_item(cx, field, json, message + field->offset);
    bool is_map = field->descriptor == &avatica__open_connection_request__entry__descriptor;
    if (!(is_map ? cJSON_IsObject(json) : cJSON_IsArray(json)))
        return false;
    size_t count = (size_t)cJSON_GetArraySize(json), size = item_size(field);
    char *place = allocate_zeroed_in(cx, &cx->arena, count, size);
    *(void **)(message + field->offset) = place;
    *(size_t *)(message + field->quantifier_offset) = count;
    for (const cJSON *item = json->child; place && item; item = item->next, place += size)
        if (!(is_map ? read_entry(cx, item, (void *)place) : read_item(cx, field, item, place)))
            return false;
    return place != NULL;
}

/* A bare array stands for a message whose only field is that list. */
static const cJSON *member_for(const cJSON *json, const ProtobufCMessageDescriptor *descriptor, const char *name)
{
    return cJSON_IsArray(json) && descriptor->n_fields == 1 ? json
                                                            : json_member(json, camel_case(name, (char[NAME_SIZE]){0}));
}

ProtobufCMessage *avatica_message_of_json(Context *cx, const cJSON *json, const ProtobufCMessageDescriptor *descriptor)
{
    if (cJSON_IsNull(json) && descriptor == &avatica__typed_value__descriptor)
        return (ProtobufCMessage *)message_new(cx, Avatica__TypedValue, typed_value, .is_unset = true);
    if (!cJSON_IsObject(json) && !(cJSON_IsArray(json) && descriptor->n_fields == 1))
        return fail(cx, SQLSTATE_BAD_ARGUMENT, "the request has a %s of the wrong form", descriptor->short_name);
    char *message = scratch_array(cx, &cx->arena, char, descriptor->sizeof_message);
    if (!message)
        return NULL;
    protobuf_c_message_init(descriptor, message);
    for (size_t i = 0; i < descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &descriptor->fields[i];
        const char *name = field->name + (is_presence(field) ? strlen(PRESENCE_PREFIX) : 0);
        const cJSON *member = member_for(json, descriptor, name);
        if (is_presence(field))
            *(protobuf_c_boolean *)(message + field->offset) = member != NULL;
        else if (member && !read_field(cx, field, member, message))
            return fail(cx, SQLSTATE_BAD_ARGUMENT, "\"%s\" in the request has a form or value that is not supported",
                        camel_case(name, (char[NAME_SIZE]){0}));
    }
    return (ProtobufCMessage *)message;
}

static void put_fields(Bytes *out, const ProtobufCMessage *message);

/* Java picks the class of some objects by a member. */
static void put_message(Bytes *out, const char *name, const ProtobufCMessage *message)
{
    if (!message) {
        json_put_raw(out, name, "null");
        return;
    }
    json_begin(out, name, '{');
    if (message->descriptor == &avatica__result_set_response__descriptor)
        json_put_text(out, "response", "resultSet");
    else if (message->descriptor == &avatica__connection_properties__descriptor)
        json_put_text(out, "connProps", "connPropsImpl");
    else if (message->descriptor == &avatica__scalar_type__descriptor)
        json_put_text(out, "type", "scalar");
    put_fields(out, message);
}

static void put_item(Bytes *out, const char *name, const ProtobufCFieldDescriptor *field, const void *place)
{
    const ProtobufCBinaryData *encoded = place;
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        put_message(out, name, *(ProtobufCMessage *const *)place);
        break;
    case PROTOBUF_C_TYPE_STRING:
        json_put_text(out, name, *(char *const *)place);
        break;
    case PROTOBUF_C_TYPE_BYTES:
        json_put_raw(out, name, encoded->len ? "" : "null");
        bytes_append(out, string_of_binary(*encoded).data, encoded->len);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        json_put_flag(out, name, *(const protobuf_c_boolean *)place);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        json_put_text(out, name, protobuf_c_enum_descriptor_get_value(field->descriptor, *(const int *)place)->name);
        break;
    case PROTOBUF_C_TYPE_INT64:
        json_put_integer(out, name, *(const int64_t *)place);
        break;
    default:
        json_put_integer(out, name, *(const int32_t *)place);
    }
}

/* Closes the object too. */
static void put_fields(Bytes *out, const ProtobufCMessage *message)
{
    const char *base = (const char *)message;
    for (size_t i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        char name[NAME_SIZE];
        camel_case(field->name, name);
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            const char *items = *(char *const *)(base + field->offset);
            json_begin(out, name, '[');
            for (size_t item = 0; item < *(const size_t *)(base + field->quantifier_offset); item++)
                put_item(out, NULL, field, items + item * item_size(field));
            bytes_append_text(out, "]");
        } else if (!is_presence(field)) {
            put_item(out, name, field, base + field->offset);
        }
    }
    bytes_append_text(out, "}");
}

void avatica_write_json(Bytes *out, const char *name, const ProtobufCMessage *message)
{
    json_begin(out, NULL, '{');
    json_put_text(out, "response", name);
    put_fields(out, message);
}
