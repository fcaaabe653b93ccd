#include "shared/type_table.h"
#include "shared/ascii.h"
#include "shared/calendar.h"
#include <stdio.h>

const TypeInfo type_table[TYPE_COUNT] = {
    [TYPE_NULL] = {"NULL", 0, -9, 1, 1},
    [TYPE_BOOLEAN] = {"BOOLEAN", 16, -7, 1, 1, .maximum = 1},
    [TYPE_TINYINT] = {"TINYINT", -6, -6, 3, 4, .minimum = INT8_MIN, .maximum = INT8_MAX},
    [TYPE_SMALLINT] = {"SMALLINT", 5, 5, 5, 6, .minimum = INT16_MIN, .maximum = INT16_MAX},
    [TYPE_INTEGER] = {"INTEGER", 4, 4, 10, 11, .minimum = INT32_MIN, .maximum = INT32_MAX},
    [TYPE_BIGINT] = {"BIGINT", -5, -5, 19, 20, .minimum = INT64_MIN, .maximum = INT64_MAX},
    /* SQL_NUMERIC, which Power Query converts more reliably than SQL_DECIMAL. */
    [TYPE_DECIMAL] = {"DECIMAL", 3, 2, DECIMAL_MAX_PRECISION, 0, .create_parameters = "precision,scale"},
    [TYPE_REAL] = {"REAL", 7, 7, 7, 18},
    [TYPE_DOUBLE] = {"DOUBLE", 8, 8, 15, 24},
    [TYPE_CHAR] = {"CHAR", 1, -8, VALUE_MAX_BYTES, 0, "'", "'", "length"},
    [TYPE_VARCHAR] = {"VARCHAR", 12, -9, VALUE_MAX_BYTES, 0, "'", "'", "max length"},
    [TYPE_VARBINARY] = {"VARBINARY", -3, -3, VALUE_MAX_BYTES, 0, "X'", "'", "max length"},
    [TYPE_DATE] = {"DATE", 91, 91, 10, 10, "DATE '", "'", NULL, DATE_MIN, DATE_MAX},
    [TYPE_TIME] = {"TIME", 92, 92, 15, 15, "TIME '", "'", NULL, 0, MICROS_PER_DAY - 1},
    [TYPE_TIMESTAMP] = {"TIMESTAMP", 93, 93, 26, 26, "TIMESTAMP '", "'", NULL, TIMESTAMP_MIN, TIMESTAMP_MAX},
    [TYPE_INTERVAL_YEAR_MONTH] = {"INTERVAL YEAR TO MONTH", 1111, 107, 12, 13, "INTERVAL '", "' YEAR TO MONTH", NULL,
                                  INT64_MIN, INT64_MAX},
    [TYPE_INTERVAL_DAY_SECOND] = {"INTERVAL DAY TO SECOND", 1111, 110, 25, 26, "INTERVAL '", "' DAY TO SECOND", NULL,
                                  INT64_MIN, INT64_MAX},
};

bool type_find(String name, TypeId *id)
{
    for (int candidate = 0; candidate < TYPE_COUNT; candidate++) {
        if (ascii_equal_ignoring_case(name, string_of(type_table[candidate].name))) {
            *id = (TypeId)candidate;
            return true;
        }
    }
    return false;
}

const char *type_to_text(Type type, char text[TYPE_TEXT_SIZE])
{
    if (type.id == TYPE_DECIMAL)
        (void)snprintf(text, TYPE_TEXT_SIZE, "%s(%u,%u)", type_name(type), type.precision, type.scale);
    else if (type_layout(type) == LAYOUT_STRING && type.precision != LENGTH_UNBOUNDED)
        (void)snprintf(text, TYPE_TEXT_SIZE, "%s(%u)", type_name(type), type.precision);
    else
        (void)snprintf(text, TYPE_TEXT_SIZE, "%s", type_name(type));
    return text;
}

uint32_t type_column_size(Type type, uint32_t unbounded)
{
    if (!type_table[type.id].create_parameters)
        return type_table[type.id].size;
    return type.precision == LENGTH_UNBOUNDED ? unbounded : type.precision;
}

uint32_t type_display_size(Type type, uint32_t unbounded)
{
    if (type.id == TYPE_DECIMAL) /* a sign, a point, and a zero before it if no digit stands there */
        return type.precision + 2 + (type.scale == type.precision);
    if (type_layout(type) == LAYOUT_STRING)
        return type_column_size(type, unbounded) * (type.id == TYPE_VARBINARY ? 2 : 1);
    return type_table[type.id].display_size;
}

int type_decimal_digits(Type type)
{
    if (type_is_exact_numeric(type))
        return type.scale;
    if (type.id == TYPE_TIME || type.id == TYPE_TIMESTAMP || type.id == TYPE_INTERVAL_DAY_SECOND)
        return TIME_FRACTION_DIGITS;
    return -1;
}
