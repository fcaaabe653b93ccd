/* value_text.h: one value of any type to and from its text, for callers that learn the type as they run. */
#pragma once
#include "shared/number_text.h"
#include "shared/time_text.h"
#include "shared/type_table.h"

enum {
    VALUE_TEXT_SIZE = 48
};

/* One value, in the member that type_layout names. */
typedef union Cell {
    int64_t integer;
    Wide wide;
    double real;
    String string;
} Cell;

/* Writes a value whose layout is not LAYOUT_STRING and returns the length. `value` points to an int64_t, 128 bits or
 * a double. Booleans are true and false. `out` needs VALUE_TEXT_SIZE bytes. */
size_t format_value(Type type, const void *value, char *out);

/* Reads what format_value writes, and checks the type's range. Text and binary are returned as they are. */
ParseStatus parse_value(Type type, String text, Cell *value);

/* Two upper-case digits for each byte. */
void format_hex(String bytes, char *out);
/* Writes text.length / 2 bytes. `out` may be the text itself. */
ParseStatus parse_hex(String text, char *out);
