/* Rounding, signs, and the functions of the C library. */
#include <float.h>
#include <math.h>

#include "function/call.h"
#include "function/decimal.h"
#include "function/registry.h"

typedef enum Direction {
    NEAREST,
    NEAREST_EVEN,
    TOWARD_ZERO,
    DOWNWARD,
    UPWARD
} Direction;

static bool absolute(Call *call, size_t row)
{
    if (type_is_floating(call->type))
        return give_real(call, row, fabs(real_at(call, 0, row)));
    return give_exact(call, row, (Int128)magnitude_of(exact_at(call, 0, row)));
}

VECTORISED static bool absolute_batch(Call *call)
{
    if (call->result.physical == PHYSICAL_INT128)
        return false;
    const uint64_t *restrict in = call->arguments[0].values;
    uint64_t *restrict out = call->result.values, too_large = 0;
    uint64_t greatest = type_is_integer(call->type) ? (uint64_t)type_table[call->type.id].maximum : INT64_MAX;
    bool is_double = call->result.physical == PHYSICAL_DOUBLE;
    for (size_t row = 0, count = call->count; row < count; row++) {
        out[row] = in[row] >> 63 ? (is_double ? in[row] & INT64_MAX : 0 - in[row]) : in[row];
        too_large |= out[row] & ~greatest;
    }
    return !too_large;
}

static bool sign(Call *call, size_t row)
{
    if (!type_is_floating(call->type))
        return give_integer(call, row, (exact_at(call, 0, row) > 0) - (exact_at(call, 0, row) < 0));
    double value = real_at(call, 0, row);
    return give_real(call, row, isnan(value) ? value : (value > 0) - (value < 0));
}

VECTORISED static bool sign_batch(Call *call)
{
    if (physical_of(call->arguments[0].type) != PHYSICAL_INT64)
        return false;
    const int64_t *restrict in = call->arguments[0].integers;
    int64_t *restrict out = call->result.integers;
    for (size_t row = 0, count = call->count; row < count; row++)
        out[row] = (in[row] > 0) - (in[row] < 0);
    return true;
}

static ALWAYS_INLINE int step_away(Direction direction, bool is_half_or_more, bool is_above, bool is_below)
{
    int away = is_above - is_below;
    return direction == NEAREST  ? away * is_half_or_more
           : direction == UPWARD ? is_above
                                 : -(direction == DOWNWARD && is_below);
}

static bool round_exact(Call *call, size_t row)
{
    int64_t scale = call->arguments[0].type.scale;
    int64_t places = MIN(MAX(integer_or(call, 1, row, 0), -DECIMAL_MAX_PRECISION - 1), scale);
    if (scale - places > DECIMAL_MAX_PRECISION)
        return give_exact(call, row, 0);
    Int128 value = exact_at(call, 0, row), unit = power_of_ten((unsigned)(scale - places)), result;
    Int128 units = fits_int64(value) && fits_int64(unit) ? (int64_t)value / (int64_t)unit : value / unit;
    Int128 rest = value - units * unit;
    Direction direction = call->function->variant;
    if (direction == NEAREST_EVEN)
        direction = 2 * magnitude_of(rest) == (UInt128)unit && units % 2 == 0 ? TOWARD_ZERO : NEAREST;
    units += step_away(direction, 2 * magnitude_of(rest) >= (UInt128)unit, rest > 0, rest < 0);
    bool wrapped = __builtin_mul_overflow(units, power_of_ten((unsigned)(call->type.scale - places)), &result);
    return wrapped ? call_overflow(call, row) : give_exact(call, row, result);
}

/* 64-bit decimals that lose the places that their result's type lacks. */
static bool round_exact_batch(Call *call)
{
    Type from = call->arguments[0].type;
    if (from.id != TYPE_DECIMAL || physical_of(from) != PHYSICAL_INT64 || call->result.physical != PHYSICAL_INT64 ||
        !(call->argument_count == 1 || (is_constant(call, 1) && integer_at(call, 1, 0) == call->type.scale)))
        return false;
    const int64_t *restrict in = call->arguments[0].integers;
    int64_t *restrict out = call->result.integers, unit = (int64_t)powers_of_ten[from.scale - call->type.scale];
    Direction direction = call->function->variant;
    for (size_t row = 0, count = call->count; row < count; row++) {
        int64_t rest = in[row] % unit;
        out[row] = in[row] / unit + step_away(direction, 2 * MAX(rest, -rest) >= unit, rest > 0, rest < 0);
    }
    return true;
}

static bool bind_round(Binding *binding)
{
    Type type = binding->types[0];
    if (type.id != TYPE_DECIMAL)
        return true;
    int64_t places = type.scale;
    if (binding->count == 1)
        places = 0;
    else if (binding->constants[1])
        places = MIN(MAX(binding->constants[1]->integer, 0), places);
    unsigned precision = type.precision - type.scale + 1 + (unsigned)places;
    binding->result = type_decimal(MIN(precision, DECIMAL_MAX_PRECISION), (unsigned)places);
    return true;
}

static ALWAYS_INLINE double round_whole(Direction direction, double value)
{
    return direction == DOWNWARD       ? floor(value)
           : direction == UPWARD       ? ceil(value)
           : direction == TOWARD_ZERO  ? trunc(value)
           : direction == NEAREST_EVEN ? rint(value)
                                       : trunc(value + copysign(0x1.fffffffffffffp-2, value));
}

/* Whether the number, as it is written, ends in a 5 that follows an even digit at this place. */
static bool is_half_past_even(double value, unsigned places)
{
    Int128 digits;
    return places < DECIMAL_MAX_PRECISION && decimal_from_double(fabs(value), places + 1, ROUND_HALF_AWAY, &digits) &&
           digits % 20 == 5 && decimal_to_double(wide_from(digits), places + 1) == fabs(value);
}

/* Rounds the number as it is written, so that 2.675 goes up although the nearest double is below it. */
static bool round_double(Call *call, size_t row)
{
    Direction direction = call->function->variant;
    double value = real_at(call, 0, row);
    int64_t places = integer_or(call, 1, row, 0);
    Int128 digits;
    if (places < -DBL_MAX_10_EXP)
        return give_real(call, row, isfinite(value) ? 0 : value);
    if (places <= 0) {
        double unit = places == 0 ? 1 : pow(10, (double)-places), units = value / unit;
        double rounded = fabs(units) < 0x1p53 ? round_whole(direction, units) * unit + 0.0 : value;
        return isinf(rounded) && isfinite(value) ? call_overflow(call, row) : give_real(call, row, rounded);
    }
    if (direction == NEAREST_EVEN && places <= DECIMAL_MAX_PRECISION)
        direction = is_half_past_even(value, (unsigned)places) ? TOWARD_ZERO : NEAREST;
    if (places > DECIMAL_MAX_PRECISION ||
        !decimal_from_double(value, (unsigned)places, direction == NEAREST ? ROUND_HALF_AWAY : ROUND_TOWARD_ZERO,
                             &digits))
        return give_real(call, row, value);
    return give_real(call, row, decimal_to_double(wide_from(digits), (unsigned)places));
}

static ALWAYS_INLINE bool round_to_places(Call *call, double unit, double half)
{
    const double *restrict in = call->arguments[0].reals;
    double *restrict out = call->result.reals;
    int64_t too_long = 0;
    for (size_t row = 0, count = call->count; row < count; row++) {
        too_long |= !(fabs(in[row]) * unit < SHORT_DOUBLE_LIMIT);
        out[row] = copysign(short_double_in_units(fabs(in[row]), unit, half) / unit, in[row]) + 0.0;
    }
    return !too_long;
}

VECTORISED static bool round_double_batch(Call *call)
{
    int64_t places = integer_or(call, 1, 0, 0);
    if (!is_constant(call, call->argument_count - 1) && call->argument_count > 1)
        return false;
    if (places != 0)
        return places > 0 && places <= DECIMAL_MAX_NARROW_PRECISION &&
               round_to_places(call, (double)powers_of_ten[places], call->function->variant == NEAREST ? 0.5 : 0);
    const double *restrict in = call->arguments[0].reals;
    double *restrict out = call->result.reals;
    Direction direction = call->function->variant;
    for (size_t row = 0, count = call->count; row < count; row++)
        out[row] = round_whole(direction, in[row]) + 0.0;
    return true;
}

static double cotangent(double x)
{
    return 1 / tan(x);
}

static double secant(double x)
{
    return 1 / cos(x);
}

static double cosecant(double x)
{
    return 1 / sin(x);
}

static double degrees(double x)
{
    return x * (180 / M_PI);
}

static double radians(double x)
{
    return x * (M_PI / 180);
}

static double hyperbolic_cotangent(double x)
{
    return 1 / tanh(x);
}

static double hyperbolic_secant(double x)
{
    return 1 / cosh(x);
}

static double hyperbolic_cosecant(double x)
{
    return 1 / sinh(x);
}

#define UNARY_FUNCTIONS(X)                                                          \
    X(SQRT, sqrt, "The square root.")                                               \
    X(CBRT, cbrt, "The cube root.")                                                 \
    X(EXP, exp, "e to this power.")                                                 \
    X(LN, log, "The natural logarithm.")                                            \
    X(LOG, log, "The natural logarithm; with two arguments, the base comes first.") \
    X(LOG10, log10, "The logarithm to base 10.")                                    \
    X(LOG2, log2, "The logarithm to base 2.")                                       \
    X(EXPM1, expm1, "EXP(x) - 1, exact near 0.")                                    \
    X(LOG1P, log1p, "LN(1 + x), exact near 0.")                                     \
    X(RINT, rint, "The nearest whole number, with halves to even.")                 \
    X(SIN, sin, "The sine. Angles are in radians.")                                 \
    X(COS, cos, "The cosine.")                                                      \
    X(TAN, tan, "The tangent.")                                                     \
    X(COT, cotangent, "The cotangent.")                                             \
    X(SEC, secant, "The secant.")                                                   \
    X(CSC, cosecant, "The cosecant.")                                               \
    X(ASIN, asin, "The arc sine.")                                                  \
    X(ACOS, acos, "The arc cosine.")                                                \
    X(ATAN, atan, "The arc tangent.")                                               \
    X(SINH, sinh, "The hyperbolic sine.")                                           \
    X(COSH, cosh, "The hyperbolic cosine.")                                         \
    X(TANH, tanh, "The hyperbolic tangent.")                                        \
    X(COTH, hyperbolic_cotangent, "The hyperbolic cotangent.")                      \
    X(SECH, hyperbolic_secant, "The hyperbolic secant.")                            \
    X(CSCH, hyperbolic_cosecant, "The hyperbolic cosecant.")                        \
    X(ASINH, asinh, "The inverse hyperbolic sine.")                                 \
    X(ACOSH, acosh, "The inverse hyperbolic cosine.")                               \
    X(ATANH, atanh, "The inverse hyperbolic tangent.")                              \
    X(DEGREES, degrees, "Radians as degrees.")                                      \
    X(RADIANS, radians, "Degrees as radians.")

#define UNARY_NUMBER(name, compute, doc) UNARY_##name,
#define UNARY_ADDRESS(name, compute, doc) compute,
enum {
    UNARY_FUNCTIONS(UNARY_NUMBER)
};
static double (*const unary_functions[])(double) = {UNARY_FUNCTIONS(UNARY_ADDRESS)};

/* Finite arguments must give a finite result. */
static bool give_finite(Call *call, size_t row, double result)
{
    double first = real_at(call, 0, row), last = real_at(call, call->argument_count - 1, row);
    if (LIKELY(isfinite(result)) || !isfinite(first) || !isfinite(last))
        return give_real(call, row, result);
    bool is_pole = first == 0 || fabs(first) == 1; /* as of LN and ATANH */
    if (isnan(result) || is_pole)
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "%s is not defined for %g", call->function->name, first);
    return call_overflow(call, row);
}

static bool unary(Call *call, size_t row)
{
    return give_finite(call, row, unary_functions[call->function->variant](real_at(call, 0, row)));
}

static bool unary_batch(Call *call)
{
    double (*compute)(double) = unary_functions[call->function->variant];
    const double *restrict in = call->arguments[0].reals;
    double *restrict out = call->result.reals;
    const uint8_t *nulls = vector_nulls(&call->result);
    bool finite = true;
    for (size_t row = 0, count = call->count; row < count; row++) {
        out[row] = nulls[row] ? 0 : compute(in[row]);
        finite &= isfinite(out[row]) != 0;
    }
    return finite;
}

VECTORISED static bool square_root_batch(Call *call)
{
    const double *restrict in = call->arguments[0].reals;
    double *restrict out = call->result.reals;
    int64_t negative = 0;
    for (size_t row = 0, count = call->count; row < count; row++) {
        negative |= in[row] < 0;
        out[row] = sqrt(in[row]);
    }
    return !negative;
}

static bool power(Call *call, size_t row)
{
    double base = real_at(call, 0, row), exponent = real_at(call, 1, row);
    return give_finite(call, row, exponent == 2 ? base * base : pow(base, exponent));
}

/* The extra digits of a long double make the logarithm of an exact power whole. */
static bool logarithm(Call *call, size_t row)
{
    double base = real_at(call, 0, row), value = real_at(call, 1, row);
    if (base <= 0 || base == 1 || value <= 0)
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "LOG is not defined for %g to base %g", value, base);
    return give_real(call, row, (double)(logl(value) / logl(base)));
}

/* Adding 0 turns -0 into 0, which it equals. */
static bool arc_tangent(Call *call, size_t row)
{
    return give_real(call, row, atan2(real_at(call, 0, row) + 0.0, real_at(call, 1, row) + 0.0));
}

static bool hypotenuse(Call *call, size_t row)
{
    return give_finite(call, row, hypot(real_at(call, 0, row), real_at(call, 1, row)));
}

static bool factorial(Call *call, size_t row)
{
    int64_t number = integer_at(call, 0, row);
    if (number < 0)
        return call_reject(call, row, SQLSTATE_BAD_ARGUMENT, "FACTORIAL is not defined for negative numbers");
    Int128 product = 1;
    for (int64_t factor = 2; factor <= number && fits_int64(product); factor++)
        product *= factor;
    return give_exact(call, row, product);
}

static bool positive_remainder(Call *call, size_t row)
{
    Int128 divisor = (Int128)magnitude_of(integer_at(call, 1, row));
    if (divisor == 0)
        return call_divide_by_zero(call, row);
    return give_exact(call, row, (integer_at(call, 0, row) % divisor + divisor) % divisor);
}

static bool whole_quotient(Call *call, size_t row)
{
    Int128 divisor = exact_at(call, 1, row), quotient;
    if (divisor == 0)
        return call_divide_by_zero(call, row);
    int shift = call->arguments[1].type.scale - call->arguments[0].type.scale;
    Huge dividend = huge_multiply(huge_of(exact_at(call, 0, row)), power_of_ten((unsigned)MAX(shift, 0)));
    bool fits = huge_divide(dividend, divisor, ROUND_TOWARD_ZERO, &quotient);
    return fits ? give_exact(call, row, quotient / power_of_ten((unsigned)MAX(-shift, 0))) : call_overflow(call, row);
}

static Int128 common_divisor(int64_t first, int64_t second)
{
    uint64_t a = (uint64_t)magnitude_of(first), b = (uint64_t)magnitude_of(second);
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool greatest_divisor(Call *call, size_t row)
{
    return give_exact(call, row, common_divisor(integer_at(call, 0, row), integer_at(call, 1, row)));
}

static bool least_multiple(Call *call, size_t row)
{
    int64_t a = integer_at(call, 0, row), b = integer_at(call, 1, row);
    return give_exact(call, row, a && b ? (Int128)magnitude_of((Int128)a * b) / common_divisor(a, b) : 0);
}

static bool is_infinite(Call *call, size_t row)
{
    return give_integer(call, row, isinf(real_at(call, 0, row)) != 0);
}

static bool pi(Call *call, size_t row)
{
    return give_real(call, row, M_PI);
}

static bool is_nan(Call *call, size_t row)
{
    return give_integer(call, row, isnan(real_at(call, 0, row)) != 0);
}

#define EXACT_ROUNDING(direction, doc) \
    round_exact, FUNCTION_FAILS | FUNCTION_FITS, doc, round_exact_batch, bind_round, .variant = (direction)
#define DOUBLE_ROUNDING(direction, flags) round_double, flags, NULL, round_double_batch, .variant = (direction)
#define UNARY_ENTRY(name, compute, doc)                            \
    {#name,                                                        \
     "double -> double",                                           \
     unary,                                                        \
     FUNCTION_FAILS,                                               \
     doc,                                                          \
     UNARY_##name == UNARY_SQRT ? square_root_batch : unary_batch, \
     .variant = UNARY_##name},

static const Function functions[] = {
    {"ABS", "exact -> first", absolute, FUNCTION_FAILS | FUNCTION_FITS, "The absolute value.", absolute_batch},
    {"ABS", "double -> first", absolute, FUNCTION_CHEAP, NULL, absolute_batch},
    {"SIGN", "exact -> integer", sign, 0, "-1, 0 or 1.", sign_batch},
    {"SIGN", "double -> double", sign},
    {"FLOOR", "exact -> first", EXACT_ROUNDING(DOWNWARD, "Rounds down to a whole number.")},
    {"FLOOR", "double -> double", DOUBLE_ROUNDING(DOWNWARD, 0)},
    {"CEIL", "exact -> first", EXACT_ROUNDING(UPWARD, "Rounds up to a whole number."), .aliases = "CEILING"},
    {"CEIL", "double -> double", DOUBLE_ROUNDING(UPWARD, 0)},
    {"ROUND", "exact, integer? -> first",
     EXACT_ROUNDING(NEAREST, "Rounds to so many places, with halves away from zero. Negative places are tens.")},
    {"ROUND", "double, integer? -> double", DOUBLE_ROUNDING(NEAREST, FUNCTION_FAILS)},
    {"BROUND", "exact, integer? -> first", round_exact, FUNCTION_FAILS | FUNCTION_FITS,
     "ROUND, but with halves to even.", .bind = bind_round, .variant = NEAREST_EVEN},
    {"BROUND", "double, integer? -> double", round_double, FUNCTION_FAILS, .variant = NEAREST_EVEN},
    {"TRUNCATE", "exact, integer? -> first", EXACT_ROUNDING(TOWARD_ZERO, "Cuts to so many places."),
     .aliases = "TRUNC"},
    {"TRUNCATE", "double, integer? -> double", DOUBLE_ROUNDING(TOWARD_ZERO, 0)},
    {"POWER", "double, double -> double", power, FUNCTION_FAILS, "The first number to the power of the second.",
     .aliases = "POW"},
    UNARY_FUNCTIONS(UNARY_ENTRY) //
    {"LOG", "double, double -> double", logarithm, FUNCTION_FAILS},
    {"ATAN2", "double, double -> double", arc_tangent, 0, "The angle of the point whose y and x these are."},
    {"HYPOT", "double, double -> double", hypotenuse, FUNCTION_FAILS, "The square root of the sum of their squares."},
    {"FACTORIAL", "integer -> bigint", factorial, FUNCTION_FAILS, "The product of the numbers from 1 to this."},
    {"PMOD", "integer, integer -> bigint", positive_remainder, FUNCTION_FAILS, "The remainder that is not negative."},
    {"DIV", "exact, exact -> bigint", whole_quotient, FUNCTION_FAILS, "The quotient without its fraction."},
    {"GCD", "bigint, bigint -> bigint", greatest_divisor, FUNCTION_FAILS, "The greatest common divisor."},
    {"LCM", "bigint, bigint -> bigint", least_multiple, FUNCTION_FAILS, "The least common multiple."},
    {"PI", "-> double", pi, 0, "The number pi."},
    {"IS_NAN", "double -> boolean", is_nan, 0, "Whether the value is NaN.", .aliases = "ISNAN"},
    {"IS_INF", "double -> boolean", is_infinite, 0, "Whether the value is infinite.", .aliases = "ISINF"},
};

const Family math_family = {"Numbers", SCALARS(functions)};
