#include "function/cast.h"

#include <float.h>
#include <math.h>

#include "function/decimal.h"
#include "function/time/moment.h"
#include "function/time/time_zone.h"
#include "shared/utf8.h"
#include "shared/value_text.h"

static Type source_type(const Call *call)
{
    return call->arguments[0].type;
}

static Rounding rounding_into(Type type)
{
    return type.id == TYPE_DECIMAL ? ROUND_HALF_AWAY : ROUND_TOWARD_ZERO;
}

/* -0 is written as 0: groups, joins and indexes let either stand for the other. */
static size_t format_source(Type type, const void *value, char *out)
{
    static const double zero = 0;
    return format_value(type, type_is_floating(type) && *(const double *)value == 0 ? &zero : value, out);
}

static String source_as_text(const Call *call, size_t row, char room[VALUE_TEXT_SIZE])
{
    Value value = value_at(call, 0, row);
    if (physical_of(source_type(call)) == PHYSICAL_STRING)
        return value.string;
    return (String){room, format_source(source_type(call), &value, room)};
}

static bool refuse(Call *call, size_t row, const char *sqlstate, const char *problem)
{
    if (call->mode == CAST_TRY)
        return give_null(call, row);
    char room[VALUE_TEXT_SIZE];
    String text = source_as_text(call, row, room);
    return call_reject(call, row, sqlstate, "'%.*s' %s %s", EXCERPT(text), problem, TYPE_TEXT(call->type));
}

static bool refuse_range(Call *call, size_t row)
{
    const char *sqlstate = type_is_datetime(call->type) ? SQLSTATE_DATETIME_OVERFLOW : SQLSTATE_OUT_OF_RANGE;
    return refuse(call, row, sqlstate, "is out of range for");
}

static bool refuse_text(Call *call, size_t row, ParseStatus status)
{
    if (type_is_datetime(call->type))
        return refuse(call, row, SQLSTATE_BAD_DATETIME, "is not a valid");
    return status == PARSE_OVERFLOW ? refuse_range(call, row) : refuse(call, row, SQLSTATE_BAD_CAST, "is not a valid");
}

static bool give_converted(Call *call, size_t row, bool converted, Int128 value)
{
    if (!converted || !exact_fits(call->type, value))
        return refuse_range(call, row);
    exact_store(&call->result, row, value);
    return true;
}

static bool exact_to_exact(Call *call, size_t row)
{
    Int128 source = exact_at(call, 0, row), value = 0;
    bool converted =
        decimal_rescale(source, source_type(call).scale, call->type.scale, rounding_into(call->type), &value);
    if (call->mode == CAST_COMPARE && !(converted && exact_fits(call->type, value))) {
        exact_store(&call->result, row, power_of_ten(call->type.precision) * (source < 0 ? -1 : 1));
        return true;
    }
    return give_converted(call, row, converted, value);
}

/* The greatest magnitude that is sure to fit an exact type. */
static int64_t limit_of(Type type, int64_t factor)
{
    Int128 greatest = type.id == TYPE_DECIMAL ? power_of_ten(type.precision) - 1 : type_table[type.id].maximum;
    return (int64_t)MIN(greatest / factor, INT64_MAX);
}

static bool drop_places(Call *call, uint64_t divisor)
{
    const int64_t *restrict in = call->arguments[0].integers;
    uint64_t half = rounding_into(call->type) == ROUND_HALF_AWAY ? divisor / 2 : 0, greatest = 0;
    for (size_t row = 0, count = call->count; row < count; row++) {
        uint64_t size = ((uint64_t)magnitude_of(in[row]) + half) / divisor;
        greatest = MAX(greatest, size);
        exact_store(&call->result, row, in[row] < 0 ? -(int64_t)size : (int64_t)size);
    }
    return greatest <= (uint64_t)limit_of(call->type, 1);
}

static bool drop_wide_places(Call *call, uint64_t divisor)
{
    const Int128 *in = call->arguments[0].wides;
    uint64_t half = rounding_into(call->type) == ROUND_HALF_AWAY ? divisor / 2 : 0;
    UInt128 greatest = 0;
    for (size_t row = 0, count = call->count; row < count; row++) {
        UInt128 size = (magnitude_of(in[row]) + half) / divisor;
        greatest = MAX(greatest, size);
        exact_store(&call->result, row, in[row] < 0 ? -(Int128)size : (Int128)size);
    }
    return exact_fits(call->type, (Int128)greatest);
}

/* Takes 64-bit values, and wider ones that lose a few places. */
VECTORISED static bool exact_to_exact_batch(Call *call)
{
    Type from = source_type(call), to = call->type;
    if (physical_of(from) == PHYSICAL_INT128 && to.scale < from.scale &&
        from.scale - to.scale <= DECIMAL_MAX_NARROW_PRECISION)
        return drop_wide_places(call, powers_of_ten[from.scale - to.scale]);
    if (physical_of(from) != PHYSICAL_INT64 || to.scale - from.scale > DECIMAL_MAX_NARROW_PRECISION)
        return false;
    if (to.scale < from.scale)
        return drop_places(call, powers_of_ten[from.scale - to.scale]);
    const int64_t *restrict in = call->arguments[0].integers;
    int64_t factor = (int64_t)powers_of_ten[to.scale - from.scale];
    size_t count = call->count;
    if (!cast_is_lossless(from, to)) {
        int64_t limit = limit_of(to, factor), outside = 0;
        for (size_t row = 0; row < count; row++)
            outside |= (in[row] > limit) | (in[row] < -limit);
        if (outside)
            return false;
    }
    if (call->result.physical == PHYSICAL_INT128) {
        Int128 *restrict out = call->result.wides;
        for (size_t row = 0; row < count; row++)
            out[row] = (Int128)in[row] * factor;
    } else {
        uint64_t *restrict out = call->result.values;
        for (size_t row = 0; row < count; row++)
            out[row] = (uint64_t)in[row] * (uint64_t)factor;
    }
    return true;
}

static bool give_floating(Call *call, size_t row, double value)
{
    if (call->type.id == TYPE_DOUBLE)
        return give_real(call, row, value);
    return isinf((float)value) && !isinf(value) ? refuse_range(call, row) : give_real(call, row, (float)value);
}

/* The quotient gets at least 64 bits, the last of which notes a remainder, so that it is rounded only once. */
static double wide_to_double(Int128 value, uint64_t divisor)
{
    UInt128 size = magnitude_of(value);
    int shift = __builtin_clzll((uint64_t)(size >> 64));
    UInt128 quotient = (size << shift) / divisor;
    double result = (double)(quotient | (quotient * divisor != size << shift)) / (double)(UINT64_C(1) << shift);
    return value < 0 ? -result : result;
}

static bool exact_to_floating(Call *call, size_t row)
{
    Int128 value = exact_at(call, 0, row);
    unsigned scale = source_type(call).scale;
    if (magnitude_of(value) >> 64 && scale < COUNT_OF(powers_of_ten))
        return give_floating(call, row, wide_to_double(value, powers_of_ten[scale]));
    return give_floating(call, row, decimal_to_double(wide_from(value), scale));
}

/* A small integer that is added to the bits of 1.5 * 2^52 lands in the mantissa. AVX2 has no other conversion. */
static ALWAYS_INLINE double small_integer_to_double(uint64_t value)
{
    uint64_t bits = value + UINT64_C(0x4338000000000000);
    double shifted;
    memcpy(&shifted, &bits, sizeof shifted);
    return shifted - 0x1.8p52;
}

static ALWAYS_INLINE bool small_exacts_to_doubles(const uint64_t *restrict words, size_t width, double divisor,
                                                  double *restrict out, size_t count)
{
    uint64_t outside = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t low = words[row * width];
        outside |= (low + (UINT64_C(1) << 51)) >> 52;
        if (width == 2)
            outside |= words[row * width + 1] + (low >> 63);
        out[row] = small_integer_to_double(low) / divisor;
    }
    return !outside;
}

/* Both operands of the division are exact, so it rounds once. */
VECTORISED static bool exact_to_floating_batch(Call *call)
{
    Type from = source_type(call);
    if (call->type.id != TYPE_DOUBLE || from.scale >= COUNT_OF(powers_of_ten))
        return false;
    const uint64_t *words = call->arguments[0].values;
    double divisor = (double)powers_of_ten[from.scale];
    if (physical_of(from) == PHYSICAL_INT128)
        return small_exacts_to_doubles(words, 2, divisor, call->result.reals, call->count);
    if (from.scale > 0)
        return small_exacts_to_doubles(words, 1, divisor, call->result.reals, call->count);
    double *restrict out = call->result.reals;
    if (!small_exacts_to_doubles(words, 1, 1, out, call->count))
        for (size_t row = 0, count = call->count; row < count; row++)
            out[row] = (double)(int64_t)words[row];
    return true;
}

static bool floating_to_floating(Call *call, size_t row)
{
    return give_floating(call, row, real_at(call, 0, row));
}

static bool floating_to_integer(Call *call, size_t row)
{
    double value = real_at(call, 0, row);
    bool fits = value >= -0x1p63 && value < 0x1p63;
    return give_converted(call, row, fits, fits ? (int64_t)value : 0);
}

static bool floating_to_integer_batch(Call *call)
{
    const double *restrict in = call->arguments[0].reals;
    int64_t *restrict out = call->result.integers;
    double limit = (double)limit_of(call->type, 1);
    for (size_t row = 0, count = call->count; row < count; row++) {
        if (!(fabs(in[row]) < limit))
            return false;
        out[row] = (int64_t)in[row];
    }
    return true;
}

static bool text_to_exact(Call *call, size_t row, String text)
{
    Wide wide;
    ParseStatus status = parse_decimal(text, DECIMAL_MAX_PRECISION, call->type.scale, rounding_into(call->type), &wide);
    return parse_gave_value(status) ? give_converted(call, row, true, wide_value(wide))
                                    : refuse_text(call, row, status);
}

static bool floating_to_decimal(Call *call, size_t row)
{
    double real = real_at(call, 0, row);
    char room[VALUE_TEXT_SIZE];
    if (source_type(call).id == TYPE_REAL && isfinite(real))
        return text_to_exact(call, row, source_as_text(call, row, room));
    Int128 value;
    bool converted = decimal_from_double(real, call->type.scale, ROUND_HALF_AWAY, &value);
    return give_converted(call, row, converted, value);
}

VECTORISED static bool floating_to_decimal_batch(Call *call)
{
    if (source_type(call).id != TYPE_DOUBLE || call->result.physical != PHYSICAL_INT64)
        return false;
    /* Added to a small whole number, this leaves it in the low bits, as AVX2 cannot convert doubles to 64 bits. */
    const double shifter = 0x1.8p52;
    const uint64_t shifter_bits = UINT64_C(0x4338000000000000);
    const double *restrict in = call->arguments[0].reals;
    uint64_t *restrict out = call->result.values;
    double unit = (double)powers_of_ten[call->type.scale];
    double limit = MIN((double)limit_of(call->type, 1), SHORT_DOUBLE_LIMIT);
    int64_t too_long = 0;
    for (size_t row = 0, count = call->count; row < count; row++) {
        too_long |= !(fabs(in[row]) * unit < limit);
        double shifted = copysign(short_double_in_units(fabs(in[row]), unit, 0.5), in[row]) + shifter;
        memcpy(&out[row], &shifted, sizeof shifted);
        out[row] -= shifter_bits;
    }
    return !too_long;
}

static bool number_to_boolean(Call *call, size_t row)
{
    bool floating = type_is_floating(source_type(call));
    return give_integer(call, row, floating ? real_at(call, 0, row) != 0 : exact_at(call, 0, row) != 0);
}

static bool give_from_timestamp(Call *call, size_t row, int64_t timestamp)
{
    if (call->type.id != TYPE_DATE)
        return give_converted(call, row, true, call->type.id == TYPE_TIME ? timestamp_time(timestamp) : timestamp);
    if (call->mode == CAST_ASSIGN && timestamp_time(timestamp) != 0)
        return refuse(call, row, SQLSTATE_DATETIME_OVERFLOW, "has a time of day, which does not fit");
    return give_converted(call, row, true, timestamp_date(timestamp));
}

static bool datetime_to_datetime(Call *call, size_t row)
{
    int64_t value = integer_at(call, 0, row);
    return give_from_timestamp(call, row, source_type(call).id == TYPE_DATE ? value * MICROS_PER_DAY : value);
}

VECTORISED static bool date_to_timestamp_batch(Call *call)
{
    const uint64_t *restrict in = call->arguments[0].values;
    uint64_t *restrict out = call->result.values;
    for (size_t row = 0, count = call->count; row < count; row++)
        out[row] = in[row] * (uint64_t)MICROS_PER_DAY;
    return true;
}

static bool timestamp_to_date_batch(Call *call)
{
    if (call->mode != CAST_ASSIGN)
        dates_of_timestamps(call->arguments[0].integers, call->count, call->result.integers);
    return call->mode != CAST_ASSIGN;
}

static bool text_to_datetime(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    int64_t value;
    if (call->type.id == TYPE_TIME && parse_gave_value(parse_time(text, &value)))
        return give_integer(call, row, value);
    ZoneOffset offset = {0};
    ParseStatus status = parse_timestamp(text, &value, &offset);
    if (!parse_gave_value(status))
        return refuse_text(call, row, status);
    if (offset.present)
        value = time_zone_to_local(context_zone(call->cx), value - offset.seconds * MICROS_PER_SECOND);
    return give_from_timestamp(call, row, value);
}

static bool text_to_value(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    Cell cell;
    ParseStatus status = parse_value(call->type, text, &cell);
    if (status == PARSE_OK || (status == PARSE_INEXACT && !type_is_integer(call->type))) {
        Value value = {0};
        memcpy(&value, &cell, sizeof cell);
        vector_set(&call->result, row, value);
        return true;
    }
    return type_is_integer(call->type) ? text_to_exact(call, row, text) : refuse_text(call, row, status);
}

/* The bytes of the text that the result's length has room for. */
static size_t fitting_bytes(const Call *call, String text)
{
    size_t limit = call->type.precision;
    if (limit == LENGTH_UNBOUNDED || text.length <= limit)
        return text.length;
    return call->type.id == TYPE_VARBINARY ? limit : utf8_offset(text, limit);
}

static bool string_to_string(Call *call, size_t row)
{
    String text = text_at(call, 0, row);
    bool binary = source_type(call).id == TYPE_VARBINARY;
    if (binary && type_is_text(call->type) && !utf8_is_valid(text))
        return call_reject(call, row, SQLSTATE_BAD_ENCODING, "the bytes are not valid UTF-8");
    size_t length = fitting_bytes(call, text);
    if (length == text.length || call->mode != CAST_ASSIGN)
        return give_text(call, row, (String){text.data, length});
    if (binary)
        return call_reject(call, row, SQLSTATE_STRING_TOO_LONG, "the value is too long for %s", TYPE_TEXT(call->type));
    return refuse(call, row, SQLSTATE_STRING_TOO_LONG, "is too long for");
}

/* The start of a date is of some use; the start of a number is another number. */
static bool value_to_text(Call *call, size_t row)
{
    char room[VALUE_TEXT_SIZE];
    String text = source_as_text(call, row, room);
    size_t length = fitting_bytes(call, text);
    if (length < text.length && (call->mode == CAST_ASSIGN || !type_is_datetime(source_type(call))))
        return refuse(call, row, SQLSTATE_STRING_TOO_LONG, "is too long for");
    return give_copy(call, row, (String){text.data, length});
}

/* Writes each text straight after the last. */
static bool value_to_text_batch(Call *call)
{
    char *out = scratch_array(call->cx, call->arena, char, call->count *VALUE_TEXT_SIZE);
    const char *in = call->arguments[0].values;
    const uint8_t *nulls = vector_nulls(&call->result);
    size_t width = physical_width(physical_of(source_type(call))), longest = 0;
    for (size_t row = 0; out && row < call->count; row++) {
        size_t length = nulls[row] ? 0 : format_source(source_type(call), in + row * width, out);
        call->result.strings[row] = (String){out, length};
        longest = MAX(longest, length);
        out += length;
    }
    return out && (call->type.precision == LENGTH_UNBOUNDED || longest <= call->type.precision);
}

#define CAST_FUNCTION(row_function, batch_function)                                              \
    __extension__({                                                                              \
        static const Function function = {"CAST", .row = row_function, .batch = batch_function}; \
        &function;                                                                               \
    })

const Function *cast_function(Type from, Type to)
{
    if (physical_of(to) == PHYSICAL_STRING)
        return physical_of(from) == PHYSICAL_STRING ? CAST_FUNCTION(string_to_string, NULL)
                                                    : CAST_FUNCTION(value_to_text, value_to_text_batch);
    if (type_is_text(from))
        return type_is_datetime(to) ? CAST_FUNCTION(text_to_datetime, NULL) : CAST_FUNCTION(text_to_value, NULL);
    if (from.id == TYPE_DATE && to.id == TYPE_TIMESTAMP)
        return CAST_FUNCTION(datetime_to_datetime, date_to_timestamp_batch);
    if (from.id == TYPE_TIMESTAMP && to.id == TYPE_DATE)
        return CAST_FUNCTION(datetime_to_datetime, timestamp_to_date_batch);
    if (type_is_datetime(from))
        return CAST_FUNCTION(datetime_to_datetime, NULL);
    if (to.id == TYPE_BOOLEAN)
        return CAST_FUNCTION(number_to_boolean, NULL);
    if (!type_is_floating(from))
        return type_is_floating(to) ? CAST_FUNCTION(exact_to_floating, exact_to_floating_batch)
                                    : CAST_FUNCTION(exact_to_exact, exact_to_exact_batch);
    if (type_is_floating(to))
        return CAST_FUNCTION(floating_to_floating, NULL);
    return to.id == TYPE_DECIMAL ? CAST_FUNCTION(floating_to_decimal, floating_to_decimal_batch)
                                 : CAST_FUNCTION(floating_to_integer, floating_to_integer_batch);
}
