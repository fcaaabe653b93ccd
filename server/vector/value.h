/* value.h: one SQL value, in the form that vectors hold it. Its type is kept by whoever holds the value. */
#pragma once
#include <math.h>

#include "base/context.h"
#include "shared/types.h"

/* Execution knows only four forms, which keeps kernels few. Narrow forms exist in parts, where the scanner
 * filters them before it widens the surviving rows. */
typedef enum Physical {
    PHYSICAL_INT64,  /* BOOLEAN (0 or 1), integers, DECIMAL to 18 digits, dates, times, intervals, NULL */
    PHYSICAL_INT128, /* wider DECIMAL */
    PHYSICAL_DOUBLE, /* REAL (rounded to float) and DOUBLE */
    PHYSICAL_STRING, /* text and VARBINARY */
    PHYSICAL_COUNT
} Physical;

static inline Physical physical_of(Type type)
{
    if (type.id == TYPE_DECIMAL && type.precision > DECIMAL_MAX_NARROW_PRECISION)
        return PHYSICAL_INT128;
    if (type_is_floating(type))
        return PHYSICAL_DOUBLE;
    return type_is_text(type) || type.id == TYPE_VARBINARY ? PHYSICAL_STRING : PHYSICAL_INT64;
}

static inline size_t physical_width(Physical physical)
{
    return physical == PHYSICAL_INT128 || physical == PHYSICAL_STRING ? 16 : 8;
}

typedef struct Value {
    union {
        int64_t integer;
        Int128 wide;
        double real;
        String string;
    };
    bool is_null;
} Value;

#define NULL_VALUE ((Value){.is_null = true})

/* The order of doubles everywhere: -0 equals 0, and NaN equals itself and is above every number. */
static inline int double_compare(double a, double b)
{
    if (a == b)
        return 0;
    if (a < b || a > b)
        return a < b ? -1 : 1;
    return (a != a) - (b != b);
}

/* One NaN and one zero, so that equal values have equal bits. */
static inline double canonical_double(double value)
{
    return isnan(value) ? NAN : value + 0.0;
}

/* NULL equals NULL and is above every other value. */
int value_compare(Physical physical, Value a, Value b);
/* Equal values hash alike, and as vector_hash does. */
uint64_t value_hash(Physical physical, Value value);
/* Makes the value own its bytes, in the arena. */
MUST_USE bool value_keep(Context *cx, Arena *arena, Physical physical, Value *value);
