#include "driver/argument.h"
#include "driver/convert.h"
#include "shared/utf8.h"

enum {
    NANOS_PER_SECOND = 1000000000,
    GUID_TEXT_SIZE = 37
};

/* A C value, read into one of our types. */
typedef struct Value {
    Type type;
    Cell cell;
} Value;

typedef union CValue {
    SQLDOUBLE real;
    SQLREAL single;
    uint64_t bits;
    SQL_NUMERIC_STRUCT numeric;
    SQL_DATE_STRUCT date;
    SQL_TIME_STRUCT time;
    SQL_TIMESTAMP_STRUCT timestamp;
    SQL_INTERVAL_STRUCT interval;
    SQLGUID guid;
} CValue;

bool argument_resolve(Argument *argument, const Record *application, const Record *implementation, uint32_t text_size)
{
    SQLSMALLINT c_type = application->concise_type, sql_type = implementation->concise_type;
    *argument = (Argument){application, implementation,
                           c_type_of((SQLSMALLINT)(c_type == SQL_C_DEFAULT ? c_type_default(sql_type) : c_type)),
                           type_from_odbc(sql_type)};
    /* A size of TextSize only repeats what SQLDescribeParam says of text without a limit. */
    bool unlimited = sql_type == SQL_LONGVARCHAR || sql_type == SQL_WLONGVARCHAR || sql_type == SQL_LONGVARBINARY ||
                     sql_type == SQL_GUID || implementation->length == text_size;
    argument->size_limit = unlimited ? 0 : implementation->length;
    return argument->source.class != C_UNKNOWN && argument->target != TYPE_NULL;
}

Outcome argument_measure(const Argument *argument, const void *data, SQLLEN length, String *bytes)
{
    bool wide = argument->source.code == SQL_C_WCHAR;
    if (argument->source.size)
        length = argument->source.size;
    if (!data && length != 0)
        return FAILED_NULL_POINTER;
    if (length == SQL_NTS)
        length = (SQLLEN)(text_terminated_length(data, wide) * (wide ? sizeof(SQLWCHAR) : 1));
    *bytes = (String){data ? data : "", (size_t)length};
    return length < 0 ? FAILED_BAD_LENGTH : CONVERTED;
}

static Outcome read_text(Bytes *scratch, Value *value)
{
    *value = (Value){type_of(TYPE_VARCHAR), {.string = bytes_view(scratch)}};
    return scratch->failed ? FAILED_NO_MEMORY : CONVERTED;
}

static Outcome read_integer(CType source, uint64_t bits, Value *value)
{
    unsigned unused = 64 - 8 * (unsigned)source.size;
    *value = (Value){type_decimal(20, 0), {.wide = {bits, 0}}};
    if (source.is_signed)
        value->cell.wide = wide_of((int64_t)(bits << unused) >> unused);
    return source.class == C_BIT && bits > 1 ? FAILED_OUT_OF_RANGE : CONVERTED;
}

/* The structure's own scale counts, unless the application has set the descriptor's. */
static Outcome read_numeric(const SQL_NUMERIC_STRUCT *numeric, const Record *record, Value *value)
{
    Wide digits;
    int scale = record->precision_chosen ? record->scale : numeric->scale;
    memcpy(&digits, numeric->val, sizeof digits);
    for (; scale < 0 && wide_less(digits, wide_power_of_ten(DECIMAL_MAX_PRECISION - 1)); scale++)
        digits = wide_multiply_add(digits, 10, 0);
    if (scale < 0 || scale > DECIMAL_MAX_PRECISION || !wide_less(digits, wide_power_of_ten(DECIMAL_MAX_PRECISION)))
        return FAILED_OUT_OF_RANGE;
    *value = (Value){type_decimal(DECIMAL_MAX_PRECISION, (unsigned)scale),
                     {.wide = numeric->sign == 1 ? digits : wide_negate(digits)}};
    return CONVERTED;
}

static Outcome read_datetime(SQLSMALLINT code, const CValue *c, Value *value)
{
    SQL_TIMESTAMP_STRUCT parts = c->timestamp; /* a date is its first three members, and the rest are zero */
    if (code == SQL_C_TYPE_TIME)
        parts = (SQL_TIMESTAMP_STRUCT){1970, 1, 1, c->time.hour, c->time.minute, c->time.second};
    CivilDate date = {parts.year, parts.month, parts.day};
    if (!civil_date_is_valid(date) || parts.hour > 23 || parts.minute > 59 || parts.second > 59 ||
        parts.fraction >= NANOS_PER_SECOND)
        return FAILED_BAD_DATETIME;
    int64_t day = date_from_civil(date);
    int64_t time =
        time_from_civil((CivilTime){parts.hour, parts.minute, parts.second, (int32_t)(parts.fraction / 1000)});
    *value = (Value){type_of(type_from_odbc(code)),
                     {.integer = code == SQL_C_TYPE_DATE ? day : day * MICROS_PER_DAY + time}};
    return parts.fraction % 1000 ? FAILED_DATETIME_OVERFLOW : CONVERTED;
}

static Outcome read_interval(SQLSMALLINT code, SQL_INTERVAL_STRUCT interval, const Record *record, Value *value)
{
    IntervalFields fields = interval_fields(code);
    int64_t total = 0;
    for (IntervalField field = fields.first; field <= fields.last; field++) {
        int64_t amount;
        if (__builtin_mul_overflow(*interval_member(&interval, field), interval_field_units[field], &amount) ||
            (field > fields.first && amount >= interval_field_units[field - 1]) ||
            __builtin_add_overflow(total, amount, &total))
            return FAILED_INTERVAL_OVERFLOW;
    }
    if (fields.last == INTERVAL_FIELD_SECOND) {
        int precision = record->precision_chosen ? MIN(MAX(record->precision, 0), 9) : TIME_FRACTION_DIGITS;
        uint64_t nanoseconds = interval.intval.day_second.fraction * powers_of_ten[9 - precision];
        if (nanoseconds >= NANOS_PER_SECOND || nanoseconds % 1000 ||
            __builtin_add_overflow(total, nanoseconds / 1000, &total))
            return FAILED_INTERVAL_OVERFLOW;
    }
    *value = (Value){type_of(interval_type(fields)), {.integer = interval.interval_sign ? -total : total}};
    return CONVERTED;
}

static Outcome read_guid(const SQLGUID *guid, Bytes *scratch, Value *value)
{
    char text[GUID_TEXT_SIZE];
    const unsigned char *tail = guid->Data4;
    (void)snprintf(text, sizeof text, "%08x-%04x-%04x-%02x%02x-%02x%02x%02x%02x%02x%02x", (unsigned)guid->Data1,
                   guid->Data2, guid->Data3, tail[0], tail[1], tail[2], tail[3], tail[4], tail[5], tail[6], tail[7]);
    bytes_append_text(scratch, text);
    return read_text(scratch, value);
}

static Outcome read_value(CType source, const Record *record, String bytes, Bytes *scratch, Value *value)
{
    CValue c;
    memset(&c, 0, sizeof c);
    memcpy(&c, bytes.data, source.size);
    bytes_clear(scratch);
    switch (source.class) {
    case C_TEXT: {
        bool wide = source.code == SQL_C_WCHAR;
        if (wide && bytes.length % sizeof(SQLWCHAR))
            return FAILED_BAD_LENGTH;
        if (!text_decode(bytes.data, bytes.length / (wide ? sizeof(SQLWCHAR) : 1), wide, scratch))
            return FAILED_BAD_ENCODING;
        return read_text(scratch, value);
    }
    case C_BIT:
    case C_INTEGER:
        return read_integer(source, c.bits, value);
    case C_FLOATING:
        *value = source.code == SQL_C_FLOAT ? (Value){type_of(TYPE_REAL), {.real = c.single}}
                                            : (Value){type_of(TYPE_DOUBLE), {.real = c.real}};
        return CONVERTED;
    case C_NUMERIC:
        return read_numeric(&c.numeric, record, value);
    case C_DATETIME:
        return read_datetime(source.code, &c, value);
    case C_INTERVAL:
        return read_interval(source.code, c.interval, record, value);
    case C_GUID:
        return read_guid(&c.guid, scratch, value);
    default:
        *value = (Value){type_of(TYPE_VARBINARY), {.string = bytes}};
        return CONVERTED;
    }
}

static Outcome append_value(TypeId type, const void *value, Outcome outcome, Bytes *out)
{
    char *text = bytes_reserve(out, VALUE_TEXT_SIZE);
    if (text && !outcome_is_error(outcome))
        out->length += format_value(type_of(type), value, text);
    return outcome;
}

static Outcome append_string(const Argument *argument, const Value *value, Bytes *out)
{
    char room[VALUE_TEXT_SIZE];
    String text = value_as_text(value->type, &value->cell, room);
    size_t start = out->length;
    if (argument->target == TYPE_VARCHAR) {
        if (value->type.id == TYPE_VARBINARY && !utf8_is_valid(text))
            return FAILED_BAD_ENCODING;
        bytes_append(out, text.data, text.length);
    } else if (argument->source.class == C_TEXT) {
        char *decoded = bytes_extend(out, text.length / 2);
        if (decoded && parse_hex(text, decoded) != PARSE_OK)
            return FAILED_BAD_TEXT;
    } else if (argument->source.class == C_BINARY) {
        bytes_append(out, text.data, text.length);
    } else {
        return FAILED_RESTRICTED;
    }
    size_t size = argument->target == TYPE_VARCHAR ? utf8_length(text) : out->length - start;
    return argument->size_limit && size > argument->size_limit ? FAILED_TOO_LONG : CONVERTED;
}

/* A decimal goes with all its digits, whatever precision and scale were declared. */
static Outcome append_decimal(const Value *value, Bytes *out)
{
    Conversion conversion;
    SQL_NUMERIC_STRUCT numeric = {0};
    conversion_resolve(&conversion, value->type, SQL_C_NUMERIC, NULL);
    Outcome outcome = conversion.convert(&conversion, &value->cell, &(Slot){(char *)&numeric});
    Wide digits;
    memcpy(&digits, numeric.val, sizeof digits);
    char *text = bytes_reserve(out, NUMBER_TEXT_SIZE);
    if (text)
        out->length += format_decimal(numeric.sign ? digits : wide_negate(digits), (unsigned)numeric.scale, text);
    return outcome;
}

/* Converts as a fetch would, into the C type that matches the target. */
static Outcome append_number(TypeId target, const Value *value, Bytes *out)
{
    Conversion conversion;
    CValue c = {.bits = 0};
    Value converted = {0};
    conversion_resolve(&conversion, value->type, c_type_default(type_table[target].odbc_code), NULL);
    Outcome outcome = conversion.convert(&conversion, &value->cell, &(Slot){(char *)&c});
    if (conversion.target.class == C_FLOATING)
        converted.cell.real = target == TYPE_REAL ? c.single : c.real;
    else
        read_integer(conversion.target, c.bits, &converted);
    if (outcome == CONVERTED_WITHOUT_FRACTION && (type_is_text(value->type) || target == TYPE_BOOLEAN))
        return FAILED_TOO_LONG;
    return append_value(target, &converted.cell, outcome, out);
}

static Outcome append_moment(TypeId target, const Value *value, Bytes *out)
{
    TypeId type = value->type.id;
    int64_t moment = value->cell.integer;
    if (type_is_text(value->type)) {
        Outcome outcome = text_as_moment(value->cell.string, &type, &moment);
        if (outcome != CONVERTED)
            return outcome == CONVERTED_WITHOUT_FRACTION ? FAILED_DATETIME_OVERFLOW : outcome;
        if (type == TYPE_TIME && target == TYPE_DATE)
            return FAILED_BAD_TEXT;
    } else if (!type_is_datetime(value->type) ||
               (type != target && type != TYPE_TIMESTAMP && target != TYPE_TIMESTAMP)) {
        return FAILED_RESTRICTED;
    }
    if (type == TYPE_DATE)
        moment *= MICROS_PER_DAY;
    else if (type == TYPE_TIME && target == TYPE_TIMESTAMP)
        moment += local_date() * MICROS_PER_DAY;
    if (target == TYPE_DATE && timestamp_time(moment))
        return FAILED_DATETIME_OVERFLOW;
    if (target != TYPE_TIMESTAMP)
        moment = target == TYPE_DATE ? timestamp_date(moment) : timestamp_time(moment);
    return append_value(target, &moment, CONVERTED, out);
}

static Outcome append_interval(const Argument *argument, const Value *value, Bytes *out)
{
    IntervalFields fields = interval_fields(argument->implementation->concise_type);
    int64_t total = value->cell.integer;
    Outcome outcome = value->type.id == argument->target ? CONVERTED : FAILED_RESTRICTED;
    if (type_is_text(value->type))
        outcome = text_as_interval(value->cell.string, fields, &total);
    else if (type_is_exact_numeric(value->type) && fields.first == fields.last)
        outcome = number_as_interval(value->type, &value->cell, fields.first, &total);
    bool has_finer_field = fields.last != INTERVAL_FIELD_SECOND && total % interval_field_units[fields.last];
    if (outcome == CONVERTED_WITHOUT_FRACTION || (outcome == CONVERTED && has_finer_field))
        return FAILED_INTERVAL_OVERFLOW;
    return append_value(argument->target, &total, outcome, out);
}

/* An interval of one field is also a number of that field. */
static void interval_as_number(CType source, Value *value)
{
    IntervalFields fields = interval_fields(source.code);
    if (fields.first != fields.last)
        return;
    bool seconds = fields.first == INTERVAL_FIELD_SECOND;
    value->type = type_decimal(DECIMAL_MAX_NARROW_PRECISION, seconds ? TIME_FRACTION_DIGITS : 0);
    value->cell.integer /= seconds ? 1 : interval_field_units[fields.first];
}

Outcome argument_append(const Argument *argument, String bytes, Bytes *scratch, Bytes *out)
{
    Type target = type_of(argument->target);
    CType source = argument->source;
    if (source.class == C_BINARY && type_layout(target) != LAYOUT_STRING) {
        source = c_type_of((SQLSMALLINT)(target.id == TYPE_DECIMAL
                                             ? SQL_C_NUMERIC
                                             : c_type_default(argument->implementation->concise_type)));
        if (bytes.length != source.size)
            return FAILED_OUT_OF_RANGE;
    }
    Value value;
    Outcome outcome = read_value(source, argument->application, bytes, scratch, &value);
    if (outcome != CONVERTED)
        return outcome;
    if (type_layout(target) == LAYOUT_STRING)
        return append_string(argument, &value, out);
    if (type_is_datetime(target))
        return append_moment(argument->target, &value, out);
    if (type_is_interval(target))
        return append_interval(argument, &value, out);
    if (source.class == C_INTERVAL && type_is_exact_numeric(target))
        interval_as_number(source, &value);
    return target.id == TYPE_DECIMAL ? append_decimal(&value, out) : append_number(argument->target, &value, out);
}
