/* json_lines.h: splits JSON objects, one a line, into a field for each key. Strings lose their quotes and escapes;
 * numbers, booleans, objects and arrays stay as they were written, so that no digit is lost; null is absent. */
#pragma once
#include "base/list.h"
#include "source/text/fields.h"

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

/* The object or array that a line holds, as it was written; empty if the line is malformed. */
String json_container(char *line);

/* Steps through such a container, or one inside it. `*at` starts at its bracket. `key` is NULL for an array. False at
 * the end. */
bool json_next_item(char **at, String *key, String *value);
