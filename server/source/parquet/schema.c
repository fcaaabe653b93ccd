#include "function/time/time_zone.h"
#include "shared/type_table.h"
#include "shared/utf8.h"
#include "shared/value_text.h"
#include "source/parquet/column.h"

enum {
    UUID_BYTES = 16,
    UUID_LENGTH = 36,
    UINT64_DIGITS = 20,
    JULIAN_DAY_OF_1970 = 2440588
};

/* What a logical type, or else the older converted type, says. */
typedef struct Annotation {
    int64_t logical;
    int64_t precision, scale, bits;
} Annotation;

static Annotation read_converted(const ThriftValue *element, ParquetColumn *column)
{
    int64_t converted = thrift_integer(element, ELEMENT_CONVERTED, CONVERTED_NONE);
    if (converted == CONVERTED_UTF8 || converted == CONVERTED_ENUM || converted == CONVERTED_JSON)
        return (Annotation){LOGICAL_STRING};
    if (converted == CONVERTED_DECIMAL)
        return (Annotation){LOGICAL_DECIMAL, thrift_integer(element, ELEMENT_PRECISION, 0),
                            thrift_integer(element, ELEMENT_SCALE, 0)};
    if (converted >= CONVERTED_TIME_MILLIS && converted <= CONVERTED_TIMESTAMP_MICROS) {
        column->time_unit = TIME_UNIT_MILLIS + (int)(converted - CONVERTED_TIME_MILLIS) % 2;
        column->is_instant = true;
        return (Annotation){converted <= CONVERTED_TIME_MICROS ? LOGICAL_TIME : LOGICAL_TIMESTAMP};
    }
    if (converted >= CONVERTED_UINT_8 && converted <= CONVERTED_INT_64) {
        column->is_unsigned = converted <= CONVERTED_UINT_64;
        return (Annotation){LOGICAL_INTEGER, .bits = 8 << (converted - CONVERTED_UINT_8) % 4};
    }
    return (Annotation){converted == CONVERTED_DATE ? LOGICAL_DATE : converted == CONVERTED_INTERVAL ? -1 : 0};
}

static Annotation read_annotation(const ThriftValue *element, ParquetColumn *column)
{
    const ThriftValue *choice = thrift_field(element, ELEMENT_LOGICAL), *logical = choice ? choice->children : NULL;
    if (!logical)
        return read_converted(element, column);
    const ThriftValue *unit = thrift_field(logical, TIME_FIELD_UNIT);
    column->time_unit = unit && unit->children ? (int)unit->children->id : TIME_UNIT_MICROS;
    column->is_instant = thrift_integer(logical, TIME_FIELD_IS_UTC, 0);
    column->is_unsigned = logical->id == LOGICAL_INTEGER && !thrift_integer(logical, INTEGER_FIELD_IS_SIGNED, 1);
    column->is_uuid = logical->id == LOGICAL_UUID && column->stored == STORED_FIXED && column->width == UUID_BYTES;
    return (Annotation){logical->id, thrift_integer(logical, DECIMAL_FIELD_PRECISION, 0),
                        thrift_integer(logical, DECIMAL_FIELD_SCALE, 0),
                        thrift_integer(logical, INTEGER_FIELD_BITS, 0)};
}

static Type integer_type(const ParquetColumn *column, Annotation annotation)
{
    if (annotation.logical == LOGICAL_DATE)
        return type_of(TYPE_DATE);
    if (annotation.logical == LOGICAL_TIME || annotation.logical == LOGICAL_TIMESTAMP)
        return type_of(annotation.logical == LOGICAL_TIME ? TYPE_TIME : TYPE_TIMESTAMP);
    int64_t bits = (annotation.logical == LOGICAL_INTEGER ? MIN(annotation.bits, 64) : 8 * (int64_t)column->width) +
                   column->is_unsigned;
    if (bits > 64)
        return type_decimal(UINT64_DIGITS, 0);
    return type_of(bits <= 8 ? TYPE_TINYINT : bits <= 16 ? TYPE_SMALLINT : bits <= 32 ? TYPE_INTEGER : TYPE_BIGINT);
}

static Type type_of_element(const ThriftValue *element, ParquetColumn *column)
{
    Annotation annotation = read_annotation(element, column);
    switch (column->stored) {
    case STORED_BOOLEAN:
        return type_of(TYPE_BOOLEAN);
    case STORED_FLOAT:
        return type_of(TYPE_REAL);
    case STORED_DOUBLE:
        return type_of(TYPE_DOUBLE);
    case STORED_INT96:
        column->is_instant = true;
        return type_of(TYPE_TIMESTAMP);
    default:
        break;
    }
    if (annotation.logical == LOGICAL_DECIMAL) {
        bool fits = annotation.scale >= 0 && annotation.precision >= MAX(annotation.scale, 1) &&
                    annotation.precision <= DECIMAL_MAX_PRECISION;
        return fits ? type_decimal((unsigned)annotation.precision, (unsigned)annotation.scale) : type_of(TYPE_NULL);
    }
    if (column->stored == STORED_INT32 || column->stored == STORED_INT64)
        return integer_type(column, annotation);
    if (annotation.logical < 0 || annotation.logical == LOGICAL_FLOAT16)
        return type_of(TYPE_NULL);
    bool is_text = annotation.logical == LOGICAL_STRING || annotation.logical == LOGICAL_ENUM ||
                   annotation.logical == LOGICAL_JSON;
    return type_of(is_text || column->is_uuid ? TYPE_VARCHAR : TYPE_VARBINARY);
}

static void describe_leaf(const ThriftValue *element, ParquetColumn *column)
{
    static const uint8_t widths[] = {[STORED_INT32] = 4, [STORED_INT64] = 8,  [STORED_INT96] = 12,
                                     [STORED_FLOAT] = 4, [STORED_DOUBLE] = 8, [STORED_FIXED] = 0};
    int64_t stored = thrift_integer(element, ELEMENT_TYPE, -1), length = thrift_integer(element, ELEMENT_LENGTH, 0);
    int64_t repetition = thrift_integer(element, ELEMENT_REPETITION, REPETITION_REQUIRED);
    if (stored < 0 || stored > STORED_FIXED || repetition == REPETITION_REPEATED ||
        (stored == STORED_FIXED && (length < 1 || length > VALUE_MAX_BYTES)))
        return;
    column->stored = (StoredType)stored;
    column->width = stored == STORED_FIXED ? (size_t)length : widths[stored];
    column->is_optional = repetition == REPETITION_OPTIONAL;
    column->type = type_of_element(element, column);
}

bool parquet_read_schema(Context *cx, const ThriftValue *schema, ParquetColumnList *columns)
{
    if (!schema || !schema->children)
        return false;
    size_t leaves = 0;
    uint64_t nested = 0; /* elements yet to come within the current column */
    for (const ThriftValue *element = schema->children->next; element; element = element->next) {
        const ThriftValue *name = thrift_field(element, ELEMENT_NAME);
        uint32_t children = (uint32_t)thrift_integer(element, ELEMENT_CHILDREN, 0);
        if (!name || !utf8_is_valid(name->bytes))
            return false;
        if (nested == 0) {
            ParquetColumn column = {arena_text(cx, name->bytes), .chunk = leaves};
            if (children == 0)
                describe_leaf(element, &column);
            if (!column.name || !list_push(cx, columns, column))
                return false;
        }
        nested += (uint64_t)children - (nested > 0);
        leaves += children == 0;
    }
    return nested == 0;
}

/* Big-endian two's complement. */
static bool read_big_integer(String bytes, Int128 *value)
{
    *value = bytes.length > 0 && (signed char)bytes.data[0] < 0 ? -1 : 0;
    for (size_t i = 0; i < bytes.length; i++) {
        if (__builtin_mul_overflow(*value, 256, value))
            return false;
        *value += (unsigned char)bytes.data[i];
    }
    return true;
}

static bool interpret_decimals(Context *cx, Arena *arena, const ParquetColumn *column, size_t count, Vector *values)
{
    Vector stored = *values;
    Int128 limit = 1;
    for (size_t i = 0; i < column->type.precision; i++)
        limit *= 10;
    if (stored.physical != physical_of(column->type) &&
        !vector_new(cx, arena, physical_of(column->type), count, false, values))
        return false;
    for (size_t i = 0; i < count; i++) {
        Int128 value;
        if (stored.physical == PHYSICAL_INT64)
            value = column->is_unsigned ? (Int128)(uint64_t)stored.integers[i] : stored.integers[i];
        else if (!read_big_integer(stored.strings[i], &value))
            return false;
        if (value >= limit || value <= -limit)
            return false;
        if (values->physical == PHYSICAL_INT128)
            values->wides[i] = value;
        else
            values->integers[i] = (int64_t)value;
    }
    return true;
}

/* Nanoseconds of the day, then the Julian day. The result takes the place of the strings. */
static bool interpret_int96(size_t count, Vector *values)
{
    for (size_t i = 0; i < count; i++) {
        int64_t nanos;
        int32_t day;
        memcpy(&nanos, values->strings[i].data, sizeof nanos);
        memcpy(&day, values->strings[i].data + sizeof nanos, sizeof day);
        if (day < JULIAN_DAY_OF_1970 + DATE_MIN || day > JULIAN_DAY_OF_1970 + DATE_MAX)
            return false;
        int64_t micros = (day - JULIAN_DAY_OF_1970) * MICROS_PER_DAY + floor_divide(nanos, 1000);
        memcpy(&values->integers[i], &micros, sizeof micros);
    }
    values->physical = PHYSICAL_INT64;
    return true;
}

static bool are_in_range(Type type, const int64_t *values, size_t count)
{
    int64_t min = type_table[type.id].minimum, max = type_table[type.id].maximum;
    bool is_outside = false;
    for (size_t i = 0; i < count; i++)
        is_outside |= (values[i] < min) | (values[i] > max);
    return !is_outside;
}

static bool interpret_integers(Context *cx, const ParquetColumn *column, size_t count, int64_t *values)
{
    bool has_unit =
        column->stored != STORED_INT96 && (column->type.id == TYPE_TIME || column->type.id == TYPE_TIMESTAMP);
    for (size_t i = 0; has_unit && column->time_unit != TIME_UNIT_MICROS && i < count; i++) {
        if (column->time_unit == TIME_UNIT_NANOS)
            values[i] = floor_divide(values[i], 1000);
        else if (__builtin_mul_overflow(values[i], 1000, &values[i]))
            return false;
    }
    for (size_t i = 0; column->is_unsigned && column->stored == STORED_INT32 && i < count; i++)
        values[i] = (uint32_t)values[i];
    if (!are_in_range(column->type, values, count))
        return false;
    if (column->type.id != TYPE_TIMESTAMP || !column->is_instant || !context_zone(cx))
        return true;
    for (size_t i = 0; i < count; i++)
        values[i] = time_zone_to_local(context_zone(cx), values[i]);
    return are_in_range(column->type, values, count);
}

static bool interpret_uuids(Context *cx, Arena *arena, size_t count, String *values)
{
    char *next = scratch_array(cx, arena, char, count *UUID_LENGTH);
    for (size_t i = 0; next && i < count; i++) {
        for (size_t at = 0; at < UUID_BYTES; at++) {
            if (at == 4 || at == 6 || at == 8 || at == 10)
                *next++ = '-';
            *next++ = "0123456789abcdef"[(unsigned char)values[i].data[at] >> 4];
            *next++ = "0123456789abcdef"[values[i].data[at] & 15];
        }
        values[i] = (String){next - UUID_LENGTH, UUID_LENGTH};
    }
    return next != NULL;
}

bool parquet_interpret(Context *cx, Arena *arena, const ParquetColumn *column, size_t count, Vector *values)
{
    if (column->type.id == TYPE_DECIMAL)
        return interpret_decimals(cx, arena, column, count, values);
    if (column->stored == STORED_INT96 && !interpret_int96(count, values))
        return false;
    if (values->physical == PHYSICAL_INT64)
        return interpret_integers(cx, column, count, values->integers);
    if (column->is_uuid)
        return interpret_uuids(cx, arena, count, values->strings);
    for (size_t i = 0; values->physical == PHYSICAL_STRING && i < count; i++) {
        if (values->strings[i].length > VALUE_MAX_BYTES ||
            (type_is_text(column->type) && !utf8_is_valid(values->strings[i])))
            return false;
    }
    return true;
}
