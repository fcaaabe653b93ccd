/* type_table.h: how each SQL type is named, numbered and sized, for the validator and for every protocol. */
#pragma once
#include "shared/string_view.h"
#include "shared/types.h"

enum {
    TYPE_TEXT_SIZE = 32,        /* room for the longest result of type_to_text */
    VALUE_MAX_BYTES = 64 << 20, /* the longest text or binary value */
    TIME_FRACTION_DIGITS = 6
};

typedef struct TypeInfo {
    const char *name;  /* without length, precision or scale */
    int16_t jdbc_code; /* java.sql.Types */
    int16_t odbc_code; /* the concise ODBC 3 type; text has its wide code */
    /* Digits of a number, characters of anything else. The largest allowed, where the type takes a precision. */
    uint32_t size;
    uint32_t display_size;                       /* characters of the longest value; 0 if the precision decides */
    const char *literal_prefix, *literal_suffix; /* NULL if a literal has none */
    const char *create_parameters;               /* NULL if the type takes none */
    int64_t minimum, maximum;                    /* of the types that are held as one integer, DECIMAL apart */
} TypeInfo;

extern const TypeInfo type_table[TYPE_COUNT];

static inline const char *type_name(Type type)
{
    return type_table[type.id].name;
}

/* Finds a type by its name in the table, ignoring case. */
bool type_find(String name, TypeId *id);

/* Writes the type as SQL spells it, such as DECIMAL(19,4), terminated. Returns `text`. */
const char *type_to_text(Type type, char text[TYPE_TEXT_SIZE]);
/* The same, in storage that lasts to the end of the enclosing block: for messages. */
#define TYPE_TEXT(type) type_to_text(type, (char[TYPE_TEXT_SIZE]){0})

/* These three are ODBC's and JDBC's column attributes. `unbounded` is the length reported for text without one. */
uint32_t type_column_size(Type type, uint32_t unbounded);
uint32_t type_display_size(Type type, uint32_t unbounded);
/* -1 where the type has no digits after a point. */
int type_decimal_digits(Type type);

/* How a value is held in memory. */
typedef enum Layout {
    LAYOUT_INTEGER, /* int64_t */
    LAYOUT_WIDE,    /* 128 bits: a DECIMAL of more than 18 digits */
    LAYOUT_DOUBLE,  /* REAL too */
    LAYOUT_STRING
} Layout;

static inline Layout type_layout(Type type)
{
    if (type_is_floating(type))
        return LAYOUT_DOUBLE;
    if (type_is_text(type) || type.id == TYPE_VARBINARY)
        return LAYOUT_STRING;
    return type.id == TYPE_DECIMAL && type.precision > DECIMAL_MAX_NARROW_PRECISION ? LAYOUT_WIDE : LAYOUT_INTEGER;
}

static inline size_t layout_size(Layout layout)
{
    if (layout == LAYOUT_STRING)
        return sizeof(String);
    return layout == LAYOUT_WIDE ? 2 * sizeof(uint64_t) : sizeof(uint64_t);
}
