/* Values as C numbers. An exact number never passes through a double. */
#include "driver/convert.h"
#include <math.h>

/* The value without its fraction. `negative` is set even if that leaves zero. */
static Outcome whole_part(Type type, const void *value, Wide *whole, bool *negative)
{
    if (type_layout(type) == LAYOUT_INTEGER) {
        int64_t scaled = *(const int64_t *)value;
        *negative = scaled < 0;
        *whole = wide_of(scaled);
        if (type.scale == 0)
            return CONVERTED;
    } else if (type_is_floating(type)) {
        double real = *(const double *)value, magnitude = trunc(fabs(real));
        if (!(magnitude < 0x1p64))
            return FAILED_OUT_OF_RANGE;
        *negative = real < 0;
        *whole = *negative ? wide_negate((Wide){(uint64_t)magnitude, 0}) : (Wide){(uint64_t)magnitude, 0};
        return magnitude == fabs(real) ? CONVERTED : CONVERTED_WITHOUT_FRACTION;
    }
    char room[VALUE_TEXT_SIZE];
    String text = value_as_text(type, value, room);
    ParseStatus status = parse_decimal(text, DECIMAL_MAX_PRECISION, 0, ROUND_TOWARD_ZERO, whole);
    double real = 0;
    *negative =
        status == PARSE_INEXACT ? parse_double(text, &real) == PARSE_OK && signbit(real) : wide_is_negative(*whole);
    return outcome_of_parse(status, FAILED_OUT_OF_RANGE);
}

static bool fits(Wide value, CType target)
{
    unsigned unused = 64 - 8 * (unsigned)target.size;
    if (!target.is_signed)
        return value.high == 0 && value.low <= UINT64_MAX >> unused;
    return wide_fits_int64(value) && (int64_t)(value.low << unused) >> unused == (int64_t)value.low;
}

Outcome convert_to_integer(const Conversion *conversion, const void *value, Slot *slot)
{
    Wide whole = {0};
    bool negative;
    Outcome outcome = whole_part(conversion->source, value, &whole, &negative);
    if (!outcome_is_error(outcome) && !fits(whole, conversion->target))
        return FAILED_OUT_OF_RANGE;
    return slot_put(slot, &whole.low, conversion->target.size, outcome);
}

Outcome convert_to_bit(const Conversion *conversion, const void *value, Slot *slot)
{
    Wide whole = {0};
    bool negative;
    Outcome outcome = whole_part(conversion->source, value, &whole, &negative);
    if (!outcome_is_error(outcome) && (negative || whole.high || whole.low > 1))
        return FAILED_OUT_OF_RANGE;
    return slot_put(slot, &whole.low, 1, outcome);
}

static Outcome as_double(Type type, const void *value, double *real)
{
    switch (type_layout(type)) {
    case LAYOUT_STRING:
        return outcome_of_parse(parse_double(*(const String *)value, real), FAILED_OUT_OF_RANGE);
    case LAYOUT_DOUBLE:
        *real = *(const double *)value;
        break;
    case LAYOUT_WIDE:
        *real = decimal_to_double(*(const Wide *)value, type.scale);
        break;
    case LAYOUT_INTEGER:
        *real = type.scale ? decimal_to_double(wide_of(*(const int64_t *)value), type.scale)
                           : (double)*(const int64_t *)value;
        break;
    }
    return CONVERTED;
}

Outcome convert_to_floating(const Conversion *conversion, const void *value, Slot *slot)
{
    double real = 0;
    Outcome outcome = as_double(conversion->source, value, &real);
    if (conversion->target.code == SQL_C_DOUBLE)
        return slot_put(slot, &real, sizeof real, outcome);
    float narrow = (float)real;
    return slot_put(slot, &narrow, sizeof narrow, isinf(narrow) && !isinf(real) ? FAILED_OUT_OF_RANGE : outcome);
}

static Outcome as_decimal(const Conversion *conversion, const void *value, unsigned *precision, unsigned *scale,
                          Wide *digits)
{
    Type type = conversion->source;
    if (type_is_floating(type) && !isfinite(*(const double *)value))
        return FAILED_OUT_OF_RANGE;
    if (*precision == 0 && type_is_exact_numeric(type)) {
        *digits = type_layout(type) == LAYOUT_WIDE ? *(const Wide *)value : wide_of(*(const int64_t *)value);
        *precision = type_column_size(type, 0);
        *scale = type.scale;
        return CONVERTED;
    }
    char room[VALUE_TEXT_SIZE];
    String text = value_as_text(type, value, room);
    ParseStatus status = *precision ? PARSE_OK : measure_decimal(text, precision, scale);
    if (parse_gave_value(status))
        status = parse_decimal(text, *precision, *scale, ROUND_TOWARD_ZERO, digits);
    return outcome_of_parse(status, FAILED_OUT_OF_RANGE);
}

Outcome convert_to_numeric(const Conversion *conversion, const void *value, Slot *slot)
{
    unsigned precision = conversion->precision, scale = conversion->scale;
    Wide digits = {0};
    Outcome outcome = as_decimal(conversion, value, &precision, &scale, &digits);
    SQL_NUMERIC_STRUCT numeric = {(SQLCHAR)precision, (SQLSCHAR)scale, !wide_is_negative(digits)};
    digits = wide_magnitude(digits);
    memcpy(numeric.val, &digits, sizeof numeric.val);
    return slot_put(slot, &numeric, sizeof numeric, outcome);
}
