#include "vector/value.h"

int value_compare(Physical physical, Value a, Value b)
{
    if (a.is_null || b.is_null)
        return a.is_null - b.is_null;
    switch (physical) {
    case PHYSICAL_INT128:
        return (a.wide > b.wide) - (a.wide < b.wide);
    case PHYSICAL_DOUBLE:
        return double_compare(a.real, b.real);
    case PHYSICAL_STRING:
        return string_compare(a.string, b.string);
    default:
        return (a.integer > b.integer) - (a.integer < b.integer);
    }
}

bool value_keep(Context *cx, Arena *arena, Physical physical, Value *value)
{
    if (physical != PHYSICAL_STRING)
        return true;
    if (value->is_null || value->string.length == 0) {
        value->string = STRING("");
        return true;
    }
    char *copy = scratch_array(cx, arena, char, value->string.length);
    if (!copy)
        return false;
    value->string.data = memcpy(copy, value->string.data, value->string.length);
    return true;
}
