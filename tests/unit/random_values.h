/* random_values.h: seeded types, values and vectors for property tests. Values crowd around the edges of their types.
 */
#pragma once
#include <math.h>

#include "base/hash.h"
#include "expr/evaluator.h"
#include "function/decimal.h"
#include "shared/calendar.h"
#include "shared/utf8.h"

static uint64_t random_state;

static inline uint64_t random_bits(void)
{
    return hash_word(random_state += UINT64_C(0x9E3779B97F4A7C15));
}

static inline size_t random_below(size_t bound)
{
    return random_bits() % bound;
}

#define RANDOM_OF(array) ((array)[random_below(COUNT_OF(array))])

static inline Type random_type(void)
{
    static const TypeId ids[] = {TYPE_BOOLEAN,
                                 TYPE_TINYINT,
                                 TYPE_INTEGER,
                                 TYPE_INTEGER,
                                 TYPE_BIGINT,
                                 TYPE_DECIMAL,
                                 TYPE_DECIMAL,
                                 TYPE_DECIMAL,
                                 TYPE_REAL,
                                 TYPE_DOUBLE,
                                 TYPE_VARCHAR,
                                 TYPE_VARCHAR,
                                 TYPE_VARBINARY,
                                 TYPE_DATE,
                                 TYPE_TIME,
                                 TYPE_TIMESTAMP,
                                 TYPE_INTERVAL_YEAR_MONTH,
                                 TYPE_INTERVAL_DAY_SECOND};
    static const unsigned precisions[] = {1, 4, 9, 15, 18, 19, 28, 29, 38};
    Type type = type_of(RANDOM_OF(ids));
    if (type.id != TYPE_DECIMAL)
        return type;
    unsigned precision = RANDOM_OF(precisions);
    return type_decimal(precision, (unsigned)random_below(random_below(4) ? MIN(precision, 4) + 1 : precision + 1));
}

static inline Int128 random_exact(Type type, bool extreme)
{
    bool is_decimal = type.id == TYPE_DECIMAL;
    Int128 greatest = is_decimal ? power_of_ten(type.precision) - 1 : type_table[type.id].maximum;
    Int128 least = is_decimal ? -greatest : type_table[type.id].minimum;
    Int128 value = (Int128)random_below(41) - 8;
    if (type_is_datetime(type))
        value = (Int128)random_below(20000) * (type.id == TYPE_DATE ? 1 : MICROS_PER_DAY / 7);
    if (type.id == TYPE_TIME)
        value %= MICROS_PER_DAY;
    if (extreme && random_below(4) == 0)
        value = random_below(2) ? greatest - (Int128)random_below(2) : least + (Int128)random_below(2);
    else if (extreme)
        value = (Int128)((UInt128)random_bits() << 64 | random_bits()) >> random_below(128);
    return MIN(MAX(value, least), greatest);
}

static inline Value random_value(Type type, bool extreme)
{
    static const char *const texts[] = {
        "",           "a",      "A b",     " abc ",  "abcabc",
        "%b_",        "%abc%",  "a%ca%c",  "1",      "-2.50",
        "2020-02-29", "(a|b)+", "yyyy-MM", "Été",    "日本",
        "UTC",        "true",   "b",       "+08:00", "a quick brown fox jumps over the abc",
    };
    static const double reals[] = {NAN, INFINITY, -INFINITY, -0.0, 1e308, -1e300, 1e-300, 0x1p63, 2147483648.5};
    if (physical_of(type) == PHYSICAL_STRING)
        return (Value){.string = string_of(RANDOM_OF(texts))};
    if (type_is_floating(type)) {
        double real = extreme && random_below(2) ? RANDOM_OF(reals) : ((double)random_below(400) - 80) / 8;
        return (Value){.real = type.id == TYPE_REAL ? (float)real : real};
    }
    Int128 exact = random_exact(type, extreme);
    return physical_of(type) == PHYSICAL_INT128 ? (Value){.wide = exact} : (Value){.integer = (int64_t)exact};
}

/* Flat. What lies under a NULL may be extreme, and texts may lie one after another. */
static inline Vector random_vector(Context *cx, Type type, size_t count, bool extreme)
{
    Vector vector = {0};
    bool has_nulls = type.nullable && random_below(2);
    if (!vector_new(cx, &cx->arena, physical_of(type), count, has_nulls, &vector))
        return vector;
    for (size_t row = 0; row < count; row++) {
        bool is_null = has_nulls && random_below(4) == 0;
        Value value = random_value(type, extreme || (is_null && random_below(8) == 0));
        value.is_null = is_null;
        vector_set(&vector, row, value);
    }
    if (vector.physical == PHYSICAL_STRING && random_below(2) && !vector_keep_strings(cx, &cx->arena, &vector, count))
        return (Vector){0};
    return vector;
}

static inline bool value_fits_type(Type type, Value value)
{
    if (value.is_null)
        return type.nullable;
    if (type_is_text(type))
        return utf8_is_valid(value.string) && (!type.precision || utf8_length(value.string) <= type.precision);
    return physical_of(type) == PHYSICAL_STRING || type_is_floating(type) || exact_fits(type, exact_of(type, value));
}
