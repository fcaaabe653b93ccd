/* json_lines.h: splits JSON objects, one a line, into a field for each key. Strings lose their quotes and escapes;
 * numbers, booleans, objects and arrays stay as they were written, so that no digit is lost; null is absent. */
#pragma once
#include "base/list.h"
#include "source/fields.h"

/* Says which column a key's values go to. */
typedef struct JsonKeys {
    /* The column, or one of the two below. `expected` follows the column of the key before. */
    ptrdiff_t (*find)(void *argument, String key, size_t expected);
    void *argument;
} JsonKeys;

enum {
    JSON_KEY_UNKNOWN = -1,
    JSON_KEY_IGNORED = -2
};

/* Fills the table with the next lines that are not blank. */
void json_lines_split(JsonKeys keys, TextCursor *cursor, FieldTable *table);
