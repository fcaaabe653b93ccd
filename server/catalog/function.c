#include "catalog/function.h"

#include "catalog/entry.h"

const SqlFunction *sql_function_of(const Object *object)
{
    return &entry_of(object)->definition->function;
}

void sql_function_encode(Encoder *out, const SqlFunction *function)
{
    encode_number(out, function->parameters.count);
    for (size_t i = 0; i < function->parameters.count; i++) {
        encode_text(out, function->parameters.items[i].name);
        encode_type(out, function->parameters.items[i].type);
    }
    encode_type(out, function->result);
    encode_text(out, function->body);
}

void sql_function_decode(Context *cx, Decoder *in, const Object *object, SqlFunction *function)
{
    *function = (SqlFunction){.name = object->name};
    for (size_t count = decode_count(in); count > 0; count--) {
        SqlParameter parameter = {.name = decode_required_text(in)};
        parameter.type = decode_type(in);
        list_push(cx, &function->parameters, parameter);
    }
    function->result = decode_type(in);
    function->body = decode_required_text(in);
}
