#include "shared/value_text.h"
#include "shared/ascii.h"

static size_t format_integer_layout(Type type, int64_t value, char *out)
{
    switch (type.id) {
    case TYPE_BOOLEAN: {
        String word = value ? STRING("true") : STRING("false");
        memcpy(out, word.data, word.length);
        return word.length;
    }
    case TYPE_DECIMAL:
        return format_decimal(wide_of(value), type.scale, out);
    case TYPE_DATE:
        return format_date(value, out);
    case TYPE_TIME:
        return format_time(value, out);
    case TYPE_TIMESTAMP:
        return format_timestamp(value, out);
    case TYPE_INTERVAL_YEAR_MONTH:
        return format_year_month(value, out);
    case TYPE_INTERVAL_DAY_SECOND:
        return format_day_second(value, out);
    default:
        return format_integer(value, out);
    }
}

size_t format_value(Type type, const void *value, char *out)
{
    Cell cell;
    if (type_layout(type) == LAYOUT_WIDE) {
        memcpy(&cell.wide, value, sizeof cell.wide);
        return format_decimal(cell.wide, type.scale, out);
    }
    memcpy(&cell, value, sizeof cell.integer);
    if (type_is_floating(type))
        return type.id == TYPE_REAL ? format_real((float)cell.real, out) : format_double(cell.real, out);
    return format_integer_layout(type, cell.integer, out);
}

static ParseStatus parse_ranged_integer(Type type, String text, int64_t *value)
{
    ParseStatus status = parse_integer(text, value);
    if (status == PARSE_OK && (*value < type_table[type.id].minimum || *value > type_table[type.id].maximum))
        return PARSE_OVERFLOW;
    return status;
}

ParseStatus parse_value(Type type, String text, Cell *value)
{
    switch (type.id) {
    case TYPE_NULL:
        return PARSE_MALFORMED;
    case TYPE_BOOLEAN: {
        bool truth = false;
        ParseStatus status = parse_boolean(text, &truth);
        value->integer = truth;
        return status;
    }
    case TYPE_DECIMAL:
        if (type_layout(type) == LAYOUT_WIDE)
            return parse_decimal(text, type.precision, type.scale, ROUND_HALF_AWAY, &value->wide);
        return parse_narrow_decimal(text, type.precision, type.scale, &value->integer);
    case TYPE_REAL:
        return parse_real(text, &value->real);
    case TYPE_DOUBLE:
        return parse_double(text, &value->real);
    case TYPE_CHAR:
    case TYPE_VARCHAR:
    case TYPE_VARBINARY:
        value->string = text;
        return PARSE_OK;
    case TYPE_DATE:
        return parse_date(text, &value->integer);
    case TYPE_TIME:
        return parse_time(text, &value->integer);
    case TYPE_TIMESTAMP:
        return parse_timestamp(text, &value->integer, NULL);
    case TYPE_INTERVAL_YEAR_MONTH:
        return parse_interval(text, INTERVAL_FIELD_YEAR, INTERVAL_FIELD_MONTH, &value->integer);
    case TYPE_INTERVAL_DAY_SECOND:
        return parse_interval(text, INTERVAL_FIELD_DAY, INTERVAL_FIELD_SECOND, &value->integer);
    default:
        return parse_ranged_integer(type, text, &value->integer);
    }
}

void format_hex(String bytes, char *out)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t i = 0; i < bytes.length; i++) {
        out[2 * i] = digits[(unsigned char)bytes.data[i] >> 4];
        out[2 * i + 1] = digits[bytes.data[i] & 0xF];
    }
}

static int hex_digit_value(char digit)
{
    if (ascii_is_digit(digit))
        return digit - '0';
    char letter = ascii_upper(digit);
    return letter >= 'A' && letter <= 'F' ? letter - 'A' + 10 : -1;
}

ParseStatus parse_hex(String text, char *out)
{
    if (text.length % 2)
        return PARSE_MALFORMED;
    for (size_t i = 0; i < text.length / 2; i++) {
        int high = hex_digit_value(text.data[2 * i]), low = hex_digit_value(text.data[2 * i + 1]);
        if (high < 0 || low < 0)
            return PARSE_MALFORMED;
        out[i] = (char)(high << 4 | low);
    }
    return PARSE_OK;
}
