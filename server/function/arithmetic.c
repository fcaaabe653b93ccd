/* The operators on numbers. Each row function is the exact definition; each batch kernel is the common case, which
 * notes in a flag whether any row might be another. */
#include <float.h>
#include <math.h>

#include "function/arithmetic_type.h"
#include "function/call.h"
#include "function/decimal.h"
#include "function/registry.h"

typedef enum Operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    MODULO
} Operation;

/* Calls an inline loop with the call's operation known when compiling. */
#define WITH_SIGN(call, loop, ...)                                               \
    ((call)->function->variant == ADD ? WITH_STEPS(call, loop, __VA_ARGS__, ADD) \
                                      : WITH_STEPS(call, loop, __VA_ARGS__, SUBTRACT))
#define OPERANDS(call) (call)->arguments[0].values, (call)->arguments[1].values, (call)->result.values, (call)->count

/* Zero for a value that fits 32 bits. */
static ALWAYS_INLINE uint64_t beyond_int32(uint64_t value)
{
    return (value + (UINT64_C(1) << 31)) >> 32;
}

static bool add_exact(Call *call, size_t row)
{
    Int128 a = exact_at(call, 0, row), b = exact_at(call, 1, row), sum;
    bool wrapped = __builtin_add_overflow(a, call->function->variant == ADD ? b : -b, &sum);
    return wrapped ? call_overflow(call, row) : give_exact(call, row, sum);
}

static ALWAYS_INLINE bool add_narrow(const uint64_t *restrict a, const uint64_t *restrict b, uint64_t *restrict out,
                                     size_t count, bool is_int32, Operation operation, size_t a_step, size_t b_step)
{
    uint64_t wrapped = 0, spread = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t x = a[row * a_step], y = b[row * b_step], sum = operation == ADD ? x + y : x - y;
        wrapped |= (x ^ sum) & (operation == ADD ? y ^ sum : x ^ y);
        spread |= sum + (UINT64_C(1) << 31);
        out[row] = sum;
    }
    return !(wrapped >> 63) && !(is_int32 && spread >> 32);
}

/* How far to step, in words, from one row of an exact argument to the next. */
static size_t stride_of(const Call *call, size_t argument)
{
    return is_constant(call, argument) ? 0 : physical_width(physical_of(call->arguments[argument].type)) / 8;
}

/* Calls an inline loop over two exact arguments with whether each is wide known when compiling. */
#define WITH_WIDTHS(call, loop)                                                                  \
    (physical_of((call)->arguments[0].type) == PHYSICAL_INT128                                   \
         ? (physical_of((call)->arguments[1].type) == PHYSICAL_INT128 ? loop(call, true, true)   \
                                                                      : loop(call, true, false)) \
         : (physical_of((call)->arguments[1].type) == PHYSICAL_INT128 ? loop(call, false, true)  \
                                                                      : loop(call, false, false)))

/* Operands under 2^125 cannot reach 38 digits. */
static ALWAYS_INLINE bool add_to_wide(const Call *call, bool a_is_wide, bool b_is_wide)
{
    const uint64_t bias = UINT64_C(1) << 61;
    const int64_t *a = call->arguments[0].integers, *b = call->arguments[1].integers;
    size_t a_stride = stride_of(call, 0), b_stride = stride_of(call, 1), count = call->count;
    bool adds = call->function->variant == ADD;
    UInt128 *restrict out = call->result.values;
    uint64_t spread = 0;
    for (size_t row = 0; row < count; row++, a += a_stride, b += b_stride) {
        UInt128 x = a_is_wide ? *(const Int128 *)a : *a, y = b_is_wide ? *(const Int128 *)b : *b;
        spread |= (a_is_wide ? (uint64_t)(x >> 64) + bias : 0) | (b_is_wide ? (uint64_t)(y >> 64) + bias : 0);
        out[row] = adds ? x + y : x - y;
    }
    return !(spread >> 62);
}

VECTORISED static bool add_narrow_batch(Call *call)
{
    return WITH_SIGN(call, add_narrow, OPERANDS(call), call->type.id == TYPE_INTEGER);
}

static bool add_exact_batch(Call *call)
{
    return call->result.physical == PHYSICAL_INT128 ? WITH_WIDTHS(call, add_to_wide) : add_narrow_batch(call);
}

static unsigned dropped_scale(const Call *call)
{
    return call->arguments[0].type.scale + call->arguments[1].type.scale - call->type.scale;
}

static bool multiply_exact(Call *call, size_t row)
{
    Int128 product, divisor = power_of_ten(dropped_scale(call));
    bool fits = decimal_multiply_divide(exact_at(call, 0, row), exact_at(call, 1, row), divisor, &product);
    return fits ? give_exact(call, row, product) : call_overflow(call, row);
}

static ALWAYS_INLINE bool multiply_int32(const int64_t *restrict a, const int64_t *restrict b, int64_t *restrict out,
                                         size_t count, bool is_int32, size_t a_step, size_t b_step)
{
    uint64_t operands = 0, products = 0;
    for (size_t row = 0; row < count; row++) {
        int64_t x = a[row * a_step], y = b[row * b_step], product = (int64_t)((uint64_t)x * (uint64_t)y);
        operands |= beyond_int32((uint64_t)x) | beyond_int32((uint64_t)y);
        products |= beyond_int32((uint64_t)product);
        out[row] = product;
    }
    return !operands && !(is_int32 && products);
}

static ALWAYS_INLINE bool multiply_int64(const int64_t *restrict a, const int64_t *restrict b, int64_t *restrict out,
                                         size_t count, size_t a_step, size_t b_step)
{
    bool wrapped = false;
    for (size_t row = 0; row < count; row++)
        wrapped |= __builtin_mul_overflow(a[row * a_step], b[row * b_step], &out[row]);
    return !wrapped;
}

/* Wide values nearly always fit 64 bits, and the product of two such has fewer than 38 digits. */
static ALWAYS_INLINE bool multiply_to_wide(const Call *call, bool a_is_wide, bool b_is_wide)
{
    const int64_t *a = call->arguments[0].integers, *b = call->arguments[1].integers;
    size_t a_stride = stride_of(call, 0), b_stride = stride_of(call, 1), count = call->count;
    Int128 *restrict out = call->result.wides;
    int64_t large = 0;
    for (size_t row = 0; row < count; row++, a += a_stride, b += b_stride) {
        large |= (a_is_wide ? a[1] ^ a[0] >> 63 : 0) | (b_is_wide ? b[1] ^ b[0] >> 63 : 0);
        out[row] = (Int128)a[0] * b[0];
    }
    return !large;
}

enum {
    BITS_WITHIN_38_DIGITS = 126
};

static int bit_length(UInt128 value)
{
    return value >> 64 ? 128 - __builtin_clzll((uint64_t)(value >> 64)) : 64 - __builtin_clzll((uint64_t)value | 1);
}

static bool multiply_wide(const Call *call)
{
    UInt128 a_bits = 0, b_bits = 0;
    for (size_t row = 0; row < call->count; row++) {
        Int128 a = exact_at(call, 0, row), b = exact_at(call, 1, row);
        a_bits |= magnitude_of(a);
        b_bits |= magnitude_of(b);
        call->result.wides[row] = (Int128)((UInt128)a * (UInt128)b);
    }
    return bit_length(a_bits) + bit_length(b_bits) <= BITS_WITHIN_38_DIGITS;
}

VECTORISED static bool multiply_narrow_batch(Call *call)
{
    bool is_int32 = call->type.id == TYPE_INTEGER;
    return WITH_STEPS(call, multiply_int32, OPERANDS(call), is_int32) ||
           (!is_int32 && WITH_STEPS(call, multiply_int64, OPERANDS(call)));
}

static bool multiply_exact_batch(Call *call)
{
    if (dropped_scale(call) > 0)
        return false;
    if (call->result.physical != PHYSICAL_INT128)
        return multiply_narrow_batch(call);
    return WITH_WIDTHS(call, multiply_to_wide) || multiply_wide(call);
}

/* Truncates. With operands of one scale it also gives the remainder of decimals. */
static bool divide_whole(Call *call, size_t row)
{
    Int128 a = exact_at(call, 0, row), b = exact_at(call, 1, row);
    if (b == 0)
        return call_divide_by_zero(call, row);
    return give_exact(call, row, call->function->variant == DIVIDE ? a / b : a % b);
}

/* A double holds the quotient of two 32-bit integers closely enough to truncate it, and divides several at once. */
static ALWAYS_INLINE bool divide_int32(const int64_t *restrict a, const int64_t *restrict b, int64_t *restrict out,
                                       size_t count, const uint8_t *restrict nulls, Operation operation, size_t a_step,
                                       size_t b_step)
{
    uint64_t unfit = 0;
    for (size_t row = 0; row < count; row++) {
        int64_t x = a[row * a_step], y = b[row * b_step];
        int32_t dividend = (int32_t)x | ((int32_t)x == INT32_MIN), divisor = (int32_t)y | ((int32_t)y == 0);
        unfit |= (uint64_t)((x ^ dividend) | (y ^ divisor)) & ((uint64_t)nulls[row] - 1);
        int32_t quotient = (int32_t)((double)dividend / divisor);
        out[row] = operation == DIVIDE ? quotient : dividend - quotient * divisor;
    }
    return !unfit;
}

/* Multiplying by the reciprocal gives the quotient, or one less. */
static bool divide_by_constant(Call *call, uint64_t divisor, bool wants_quotient)
{
    const int64_t *restrict in = call->arguments[0].integers;
    uint64_t *restrict out = call->result.values, reciprocal = UINT64_MAX / divisor;
    for (size_t row = 0, count = call->count; row < count; row++) {
        uint64_t sign = (uint64_t)(in[row] >> 63), size = ((uint64_t)in[row] ^ sign) - sign;
        uint64_t quotient = (uint64_t)((UInt128)size * reciprocal >> 64);
        quotient += size - quotient * divisor >= divisor;
        out[row] = ((wants_quotient ? quotient : size - quotient * divisor) ^ sign) - sign;
    }
    return true;
}

static bool divide_int64(Call *call)
{
    const uint8_t *nulls = vector_nulls(&call->result);
    bool quotient = call->function->variant == DIVIDE;
    if (is_constant(call, 1) && integer_at(call, 1, 0) > 0)
        return divide_by_constant(call, (uint64_t)integer_at(call, 1, 0), quotient);
    for (size_t row = 0; row < call->count; row++) {
        int64_t a = integer_at(call, 0, row), b = nulls[row] ? 1 : integer_at(call, 1, row);
        if (b == 0 || b == -1)
            return false;
        call->result.integers[row] = quotient ? a / b : a % b;
    }
    return true;
}

VECTORISED static bool divide_whole_batch(Call *call)
{
    if (call->result.physical == PHYSICAL_INT128)
        return false;
    const uint8_t *nulls = vector_nulls(&call->result);
    if (!nulls[0] && beyond_int32((uint64_t)integer_at(call, 0, 0)))
        return divide_int64(call);
    bool done = call->function->variant == DIVIDE ? WITH_STEPS(call, divide_int32, OPERANDS(call), nulls, DIVIDE)
                                                  : WITH_STEPS(call, divide_int32, OPERANDS(call), nulls, MODULO);
    return done || divide_int64(call);
}

static unsigned quotient_shift(const Call *call)
{
    return call->type.scale - call->arguments[0].type.scale + call->arguments[1].type.scale;
}

static bool divide_decimal(Call *call, size_t row)
{
    Int128 divisor = exact_at(call, 1, row), quotient;
    if (divisor == 0)
        return call_divide_by_zero(call, row);
    bool fits = decimal_multiply_divide(exact_at(call, 0, row), power_of_ten(quotient_shift(call)), divisor, &quotient);
    return fits ? give_exact(call, row, quotient) : call_overflow(call, row);
}

/* Takes divisors of 63 bits, and dividends that are still under 38 digits when shifted. */
static bool divide_decimal_batch(Call *call)
{
    if (quotient_shift(call) > DECIMAL_MAX_NARROW_PRECISION)
        return false;
    const uint8_t *nulls = vector_nulls(&call->result);
    uint64_t factor = powers_of_ten[quotient_shift(call)];
    UInt128 limit = ((UInt128)1 << BITS_WITHIN_38_DIGITS) / factor;
    for (size_t row = 0; row < call->count; row++) {
        Int128 a = nulls[row] ? 0 : exact_at(call, 0, row), b = nulls[row] ? 1 : exact_at(call, 1, row);
        if (b == 0 || magnitude_of(a) >= limit || magnitude_of(b) >> 63)
            return false;
        uint64_t divisor = (uint64_t)magnitude_of(b);
        UInt128 dividend = magnitude_of(a) * factor + divisor / 2;
        Int128 quotient = (Int128)(dividend >> 64 ? dividend / divisor : (uint64_t)dividend / divisor);
        exact_store(&call->result, row, (a < 0) != (b < 0) ? -quotient : quotient);
    }
    return true;
}

static ALWAYS_INLINE double operate(Operation operation, double a, double b)
{
    switch (operation) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE:
        return a / b;
    default:
        return fmod(a, b);
    }
}

static bool operate_double(Call *call, size_t row)
{
    Operation operation = call->function->variant;
    double a = real_at(call, 0, row), b = real_at(call, 1, row), result = operate(operation, a, b);
    if (operation >= DIVIDE && b == 0)
        return call_divide_by_zero(call, row);
    return isinf(result) && isfinite(a) && isfinite(b) ? call_overflow(call, row) : give_real(call, row, result);
}

static ALWAYS_INLINE bool operate_doubles(const double *restrict a, const double *restrict b, double *restrict out,
                                          size_t count, Operation operation, size_t a_step, size_t b_step)
{
    int64_t unusual = 0;
    for (size_t row = 0; row < count; row++) {
        out[row] = operate(operation, a[row * a_step], b[row * b_step]);
        unusual |= !(fabs(out[row]) <= DBL_MAX);
    }
    return !unusual;
}

static bool is_finite_but_for_nulls(const Call *call)
{
    bool finite = call->result.nulls != NULL;
    for (size_t row = 0; finite && row < call->count; row++)
        finite = call->result.nulls[row] | (isfinite(call->result.reals[row]) != 0);
    return finite;
}

VECTORISED static bool operate_double_batch(Call *call)
{
    switch (call->function->variant) {
    case MULTIPLY:
        return WITH_STEPS(call, operate_doubles, OPERANDS(call), MULTIPLY);
    case DIVIDE:
        return WITH_STEPS(call, operate_doubles, OPERANDS(call), DIVIDE) || is_finite_but_for_nulls(call);
    default:
        return WITH_SIGN(call, operate_doubles, OPERANDS(call));
    }
}

static bool negate(Call *call, size_t row)
{
    if (type_is_floating(call->type))
        return give_real(call, row, -real_at(call, 0, row));
    return give_exact(call, row, -exact_at(call, 0, row));
}

VECTORISED static bool negate_batch(Call *call)
{
    if (call->result.physical != PHYSICAL_INT64)
        return false;
    const uint64_t *restrict in = call->arguments[0].values;
    uint64_t *restrict out = call->result.values;
    uint64_t least = (uint64_t)(call->type.id == TYPE_DECIMAL ? INT64_MIN : type_table[call->type.id].minimum);
    uint64_t has_least = 0;
    for (size_t row = 0, count = call->count; row < count; row++) {
        has_least |= in[row] == least;
        out[row] = 0 - in[row];
    }
    return !has_least;
}

static bool is_safe_divisor(Type type, Value divisor, Type result)
{
    bool has_room = result.id != TYPE_DECIMAL || result.precision < DECIMAL_MAX_PRECISION;
    if (type_is_floating(type))
        return fabs(divisor.real) >= 1;
    return has_room && exact_of(type, divisor) > 0;
}

#define INTEGERS "integer, integer -> integer"
#define DECIMALS "exact, exact -> decimal"
#define DOUBLES "double, double -> double"

enum {
    CHECKED = FUNCTION_FAILS | FUNCTION_CHEAP,
    SIZED = CHECKED | FUNCTION_FITS
};

static const Function functions[] = {
    {"+", INTEGERS, add_exact, CHECKED, "The sum. Integers give INTEGER, or BIGINT if either is one.", add_exact_batch,
     bind_integers, .syntax = "$1 + $2"},
    {"+", DECIMALS, add_exact, SIZED, NULL, add_exact_batch, bind_decimal_sum, .syntax = "$1 + $2"},
    {"+", DOUBLES, operate_double, CHECKED, NULL, operate_double_batch, .syntax = "$1 + $2"},
    {"-", INTEGERS, add_exact, CHECKED, "The difference.", add_exact_batch, bind_integers, .syntax = "$1 - $2",
     .variant = SUBTRACT},
    {"-", DECIMALS, add_exact, SIZED, NULL, add_exact_batch, bind_decimal_sum, .syntax = "$1 - $2",
     .variant = SUBTRACT},
    {"-", DOUBLES, operate_double, CHECKED, NULL, operate_double_batch, .syntax = "$1 - $2", .variant = SUBTRACT},
    {"*", INTEGERS, multiply_exact, CHECKED,
     "The product. Decimals add their scales; one that would pass 38 digits is rounded, to no fewer than 18 places.",
     multiply_exact_batch, bind_integers, .syntax = "$1 * $2"},
    {"*", DECIMALS, multiply_exact, SIZED, NULL, multiply_exact_batch, bind_decimal_product, .syntax = "$1 * $2"},
    {"*", DOUBLES, operate_double, CHECKED, NULL, operate_double_batch, .syntax = "$1 * $2", .variant = MULTIPLY},
    {"/", INTEGERS, divide_whole, FUNCTION_FAILS,
     "The quotient. Integers truncate toward zero; decimals round to 12 places, or to the dividend's if it has more.",
     divide_whole_batch, bind_integers, .syntax = "$1 / $2", .is_safe_with = is_safe_divisor, .variant = DIVIDE},
    {"/", DECIMALS, divide_decimal, FUNCTION_FAILS, NULL, divide_decimal_batch, bind_decimal_quotient,
     .syntax = "$1 / $2", .is_safe_with = is_safe_divisor},
    {"/", DOUBLES, operate_double, FUNCTION_FAILS, NULL, operate_double_batch, .syntax = "$1 / $2",
     .is_safe_with = is_safe_divisor, .variant = DIVIDE},
    {"MOD", INTEGERS, divide_whole, FUNCTION_FAILS, "The remainder, with the sign of the dividend.", divide_whole_batch,
     bind_integers, .aliases = "%", .variant = MODULO, .is_safe_with = is_safe_divisor},
    {"MOD", DECIMALS, divide_whole, FUNCTION_FAILS, NULL, divide_whole_batch, bind_decimal_remainder, .variant = MODULO,
     .is_safe_with = is_safe_divisor},
    {"MOD", DOUBLES, operate_double, FUNCTION_FAILS, .variant = MODULO, .is_safe_with = is_safe_divisor},
    {"NEGATE", "exact -> first", negate, SIZED, "The value with the other sign.", negate_batch, .syntax = "-$1"},
    {"NEGATE", "double -> first", negate, FUNCTION_CHEAP, .syntax = "-$1"},
};

const Family arithmetic_family = {"Arithmetic", SCALARS(functions)};
