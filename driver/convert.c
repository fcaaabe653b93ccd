/* ODBC's table of which SQL types convert to which C types. */
#include "driver/convert.h"

static Outcome refuse(const Conversion *conversion, const void *value, Slot *slot)
{
    (void)conversion, (void)value, (void)slot;
    return FAILED_RESTRICTED;
}

static bool is_allowed(Type source, CType target)
{
    if (type_is_text(source) || source.id == TYPE_NULL)
        return true;
    switch (target.class) {
    case C_TEXT:
    case C_BINARY:
        return true;
    case C_DATETIME:
        return type_is_datetime(source) && !(source.id == TYPE_DATE && target.code == SQL_C_TYPE_TIME) &&
               !(source.id == TYPE_TIME && target.code == SQL_C_TYPE_DATE);
    case C_INTERVAL: {
        IntervalFields fields = interval_fields(target.code);
        return source.id == interval_type(fields) || (type_is_exact_numeric(source) && fields.first == fields.last);
    }
    case C_GUID:
        return false;
    default:
        return type_is_numeric(source) || source.id == TYPE_BOOLEAN;
    }
}

static Shortcut find_shortcut(Type source, CType target)
{
    bool wide = target.code == SQL_C_WCHAR;
    bool whole = type_is_exact_numeric(source) && source.scale == 0 && type_layout(source) == LAYOUT_INTEGER;
    if (target.class == C_TEXT && type_is_text(source))
        return wide ? SHORTCUT_WIDE_TEXT : SHORTCUT_TEXT;
    if (target.class == C_TEXT && whole)
        return wide ? SHORTCUT_WIDE_DIGITS : SHORTCUT_DIGITS;
    if (target.class == C_INTEGER && target.is_signed && target.size >= 4 && whole)
        return target.size == 4 ? SHORTCUT_INT32 : SHORTCUT_COPY_64;
    if (target.code == SQL_C_DOUBLE && type_is_floating(source))
        return SHORTCUT_COPY_64;
    return target.code == SQL_C_TYPE_DATE && source.id == TYPE_DATE ? SHORTCUT_DATE : SHORTCUT_NONE;
}

bool conversion_resolve(Conversion *conversion, Type source, SQLSMALLINT c_type, const Record *record)
{
    static Converter *const converters[] = {
        [C_TEXT] = convert_to_text,         [C_BINARY] = convert_to_binary,     [C_BIT] = convert_to_bit,
        [C_INTEGER] = convert_to_integer,   [C_FLOATING] = convert_to_floating, [C_NUMERIC] = convert_to_numeric,
        [C_DATETIME] = convert_to_datetime, [C_INTERVAL] = convert_to_interval, [C_GUID] = convert_to_guid};
    CType target =
        c_type_of((SQLSMALLINT)(c_type == SQL_C_DEFAULT ? c_type_default(type_table[source.id].odbc_code) : c_type));
    if (target.class == C_UNKNOWN)
        return false;
    *conversion = (Conversion){find_shortcut(source, target), c_type, target,
                               is_allowed(source, target) ? converters[target.class] : refuse, source};

    /* Unless the application says otherwise, a number keeps all its digits. */
    bool chosen = record && record->precision_chosen;
    if (target.class == C_NUMERIC && chosen) {
        conversion->precision = (unsigned)MIN(MAX(record->precision, 1), DECIMAL_MAX_PRECISION);
        conversion->scale = (unsigned)MIN(MAX(record->scale, 0), DECIMAL_MAX_PRECISION);
    } else if (target.class == C_INTERVAL) {
        conversion->precision = chosen ? (unsigned)MIN(MAX(record->precision, 0), 9) : TIME_FRACTION_DIGITS;
        conversion->leading_precision = record ? (unsigned)MIN(MAX(record->datetime_interval_precision, 1), 9) : 9;
    }
    return true;
}
