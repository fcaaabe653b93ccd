#include "function/coercion.h"

#include "shared/type_table.h"
#include "vector/value.h"

enum {
    REAL_EXACT_DIGITS = 6,
    DOUBLE_EXACT_DIGITS = 15
};

Type type_as_decimal(Type type)
{
    if (type.id == TYPE_DECIMAL)
        return type;
    return type_with_nullable(type_decimal(type_table[type.id].size, 0), type.nullable);
}

static unsigned whole_digits(Type type)
{
    return type_as_decimal(type).precision - type.scale;
}

static bool is_day_or_moment(Type type)
{
    return type.id == TYPE_DATE || type.id == TYPE_TIMESTAMP;
}

/* Past 38 digits the fraction is kept: a value that then does not fit is an error, not another value. */
static Type common_number(Type a, Type b)
{
    if (type_is_floating(a) || type_is_floating(b))
        return type_of(TYPE_DOUBLE);
    if (type_is_integer(a) && type_is_integer(b))
        return type_of(MAX(a.id, b.id));
    unsigned scale = MAX(a.scale, b.scale);
    return type_decimal(MIN(MAX(whole_digits(a), whole_digits(b)) + scale, DECIMAL_MAX_PRECISION), scale);
}

static Type common_string(Type a, Type b)
{
    Type common = type_of(MAX(a.id, b.id));
    if (a.precision != LENGTH_UNBOUNDED && b.precision != LENGTH_UNBOUNDED)
        common.precision = MAX(a.precision, b.precision);
    return common;
}

bool type_common(Type a, Type b, Type *common)
{
    if (a.id > b.id)
        return type_common(b, a, common);
    if (a.id == TYPE_NULL || (a.id == TYPE_BOOLEAN && type_is_numeric(b)) || type_equal(a, b) ||
        (is_day_or_moment(a) && is_day_or_moment(b)))
        *common = b;
    else if (type_is_numeric(a) && type_is_numeric(b))
        *common = common_number(a, b);
    else if ((type_is_text(a) && type_is_text(b)) || (a.id == TYPE_VARBINARY && b.id == TYPE_VARBINARY))
        *common = common_string(a, b);
    else if (type_is_text(a) && type_is_datetime(b))
        *common = b;
    else if (type_is_text(b))
        *common = type_of(TYPE_VARCHAR);
    else
        return false;
    common->nullable = a.nullable || b.nullable;
    return true;
}

static bool is_number_or_boolean(Type type)
{
    return type_is_numeric(type) || type.id == TYPE_BOOLEAN;
}

bool cast_exists(Type from, Type to)
{
    if (from.id == TYPE_NULL || from.id == to.id)
        return true;
    if (to.id == TYPE_NULL)
        return false;
    if (type_is_text(from) || type_is_text(to) || (is_number_or_boolean(from) && is_number_or_boolean(to)))
        return true;
    return type_is_datetime(from) && type_is_datetime(to) && !(from.id == TYPE_TIME && to.id == TYPE_DATE);
}

static bool is_longer(Type to, Type from)
{
    return to.precision == LENGTH_UNBOUNDED || (from.precision != LENGTH_UNBOUNDED && to.precision >= from.precision);
}

static bool is_same_kind_of_string(Type a, Type b)
{
    return (type_is_text(a) && type_is_text(b)) || (a.id == TYPE_VARBINARY && b.id == TYPE_VARBINARY);
}

/* Rounding may carry into one more digit. */
static bool holds_whole_part(Type to, Type from)
{
    if (type_is_integer(to))
        return type_is_integer(from) ? to.id >= from.id : whole_digits(from) < whole_digits(to);
    return whole_digits(to) >= whole_digits(from) + (to.scale < from.scale);
}

bool cast_is_lossless(Type from, Type to)
{
    if (from.id == TYPE_NULL || type_equal(from, to))
        return true;
    if (type_is_exact_numeric(from) && type_is_exact_numeric(to))
        return to.scale >= from.scale && holds_whole_part(to, from);
    if (type_is_exact_numeric(from) && type_is_floating(to))
        return type_as_decimal(from).precision <= (to.id == TYPE_REAL ? REAL_EXACT_DIGITS : DOUBLE_EXACT_DIGITS);
    if (is_same_kind_of_string(from, to))
        return is_longer(to, from);
    return (from.id == TYPE_REAL && to.id == TYPE_DOUBLE) || (from.id == TYPE_BOOLEAN && type_is_integer(to)) ||
           (type_is_datetime(from) && to.id == TYPE_TIMESTAMP);
}

bool cast_can_fail(Type from, Type to, CastMode mode)
{
    if (mode == CAST_TRY || cast_is_lossless(from, to))
        return false;
    if (type_is_exact_numeric(from) && type_is_exact_numeric(to))
        return mode != CAST_COMPARE && !holds_whole_part(to, from);
    if (is_same_kind_of_string(from, to) || (type_is_datetime(from) && type_is_datetime(to)))
        return mode == CAST_ASSIGN;
    if (type_is_text(to))
        return from.id == TYPE_VARBINARY || to.precision != LENGTH_UNBOUNDED;
    return !(type_is_exact_numeric(from) && type_is_floating(to)) && !(type_is_numeric(from) && to.id == TYPE_BOOLEAN);
}

bool cast_is_free(Type from, Type to)
{
    return cast_is_lossless(from, to) && physical_of(from) == physical_of(to) && from.scale == to.scale &&
           !(from.id == TYPE_DATE && to.id == TYPE_TIMESTAMP);
}
