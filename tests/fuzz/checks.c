/* What must be true of anything that a target gets back. */
#include <stdio.h>

#include "base/hash.h"
#include "shared/utf8.h"
#include "shared/value_text.h"
#include "tests/fuzz/fuzz.h"

void touch(String bytes)
{
    static volatile uint64_t sink;
    sink += hash_bytes(bytes.data, bytes.length);
}

void touch_column(Type type, const Vector *column, size_t count)
{
    char text[VALUE_TEXT_SIZE];
    for (size_t row = 0; row < count; row++) {
        Value value = vector_get(column, row);
        if (!value.is_null)
            touch(column->physical == PHYSICAL_STRING ? value.string
                                                      : (String){text, format_value(type, &value, text)});
    }
}

static bool is_of_type(Type type, Value value)
{
    if (value.is_null)
        return type.nullable;
    if (type_is_text(type))
        return utf8_is_valid(value.string);
    if (type.id == TYPE_VARBINARY) {
        touch(value.string);
        return true;
    }
    if (type_layout(type) == LAYOUT_INTEGER && type.id != TYPE_DECIMAL)
        return value.integer >= type_table[type.id].minimum && value.integer <= type_table[type.id].maximum;
    char text[VALUE_TEXT_SIZE];
    Cell read_back;
    return parse_value(type, (String){text, format_value(type, &value, text)}, &read_back) == PARSE_OK;
}

static void check_value(Type type, Value value)
{
    if (is_of_type(type, value))
        return;
    fprintf(stderr, "a bad %s: %s\n", TYPE_TEXT(type), value.is_null ? "NULL" : "outside the type");
    fuzz_abort(__FILE__, __LINE__, "the value is of its type");
}

void check_column(Type type, const Vector *column, size_t count)
{
    REQUIRE(count == 0 || column->physical == physical_of(type));
    for (size_t row = 0; row < count; row++)
        check_value(type, vector_get(column, row));
}

void check_error(const Error *error)
{
    if (!error || !error->sqlstate[0])
        return;
    REQUIRE(strlen(error->sqlstate) == 5 && error->message[0]);
    REQUIRE(utf8_is_valid(string_of(error->message)));
}
