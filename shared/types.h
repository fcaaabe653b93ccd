/* types.h: the SQL types, and the one table that describes them to the validator and to every protocol. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These numbers are stored on disk and sent in frames: only append. */
typedef enum TypeId {
    TYPE_NULL, /* a bare NULL or parameter whose type nothing has settled */
    TYPE_BOOLEAN,
    TYPE_TINYINT,
    TYPE_SMALLINT,
    TYPE_INTEGER,
    TYPE_BIGINT,
    TYPE_DECIMAL, /* an integer times 10^-scale */
    TYPE_REAL,
    TYPE_DOUBLE,
    TYPE_CHAR,
    TYPE_VARCHAR,
    TYPE_VARBINARY,
    TYPE_DATE,                /* days since 1970-01-01 */
    TYPE_TIME,                /* microseconds since midnight */
    TYPE_TIMESTAMP,           /* microseconds since 1970-01-01 00:00, in no zone */
    TYPE_INTERVAL_YEAR_MONTH, /* months */
    TYPE_INTERVAL_DAY_SECOND, /* microseconds */
    TYPE_COUNT
} TypeId;

enum {
    DECIMAL_MAX_PRECISION = 38,
    DECIMAL_MAX_NARROW_PRECISION = 18, /* the most digits that always fit 64 bits */
    LENGTH_UNBOUNDED = 0
};

typedef struct Type {
    uint8_t id;    /* a TypeId */
    uint8_t scale; /* DECIMAL only */
    bool nullable;
    uint32_t precision; /* digits of a DECIMAL; characters of text; bytes of VARBINARY; else 0 */
} Type;

static inline Type type_of(TypeId id)
{
    return (Type){.id = (uint8_t)id, .nullable = true};
}

static inline Type type_decimal(unsigned precision, unsigned scale)
{
    return (Type){.id = TYPE_DECIMAL, .scale = (uint8_t)scale, .nullable = true, .precision = precision};
}

static inline Type type_with_nullable(Type type, bool nullable)
{
    type.nullable = nullable;
    return type;
}

/* Ignores nullability. */
static inline bool type_equal(Type a, Type b)
{
    return a.id == b.id && a.scale == b.scale && a.precision == b.precision;
}

static inline bool type_is_integer(Type type)
{
    return type.id >= TYPE_TINYINT && type.id <= TYPE_BIGINT;
}

static inline bool type_is_exact_numeric(Type type)
{
    return type.id >= TYPE_TINYINT && type.id <= TYPE_DECIMAL;
}

static inline bool type_is_floating(Type type)
{
    return type.id == TYPE_REAL || type.id == TYPE_DOUBLE;
}

static inline bool type_is_numeric(Type type)
{
    return type.id >= TYPE_TINYINT && type.id <= TYPE_DOUBLE;
}

static inline bool type_is_text(Type type)
{
    return type.id == TYPE_CHAR || type.id == TYPE_VARCHAR;
}

static inline bool type_is_datetime(Type type)
{
    return type.id >= TYPE_DATE && type.id <= TYPE_TIMESTAMP;
}

static inline bool type_is_interval(Type type)
{
    return type.id == TYPE_INTERVAL_YEAR_MONTH || type.id == TYPE_INTERVAL_DAY_SECOND;
}
