/* dialect.h: the SQL of other databases, as data. A dialect lists only what means the same there as here, and how it
 * is spelt there. Whatever it does not list is not sent. */
#pragma once
#include "catalog/source.h"
#include "expr/expr_text.h"
#include "plan/rel.h"

typedef struct Form Form;

typedef enum DialectFeature {
    DIALECT_BOOLEANS = 1 << 0, /* a condition is a value, and a BOOLEAN value a condition */
    DIALECT_SORT = 1 << 1,     /* with NULLS FIRST and LAST */
    DIALECT_LIMIT = 1 << 2,
    DIALECT_UNION = 1 << 3,
    DIALECT_WITH = 1 << 4,
    DIALECT_FULL_JOIN = 1 << 5,
    DIALECT_MARK_JOIN = 1 << 6, /* EXISTS and IN as values */
    DIALECT_GROUPING_SETS = 1 << 7,
    DIALECT_UNORDERED_RANKS = 1 << 8, /* ROW_NUMBER and the like without ORDER BY */
    DIALECT_HASHES_NULLS = 1 << 9,    /* a join on IS NOT DISTINCT FROM does not try every pair */
    DIALECT_OFFSET_FIRST = 1 << 10,
    DIALECT_BARE_NULLS = 1 << 11,     /* NULL is not cast, since the names of types are not known */
    DIALECT_SILENT_OVERFLOW = 1 << 12 /* a DOUBLE that overflows becomes infinite, so the SQL must test for that */
} DialectFeature;

/* What a backslash in a string literal means. */
typedef enum Backslash {
    BACKSLASH_PLAIN,
    BACKSLASH_ESCAPES,
    BACKSLASH_ESCAPES_AFTER_E, /* in E'...'; elsewhere a setting decides */
    BACKSLASH_UNKNOWN
} Backslash;

typedef struct Dialect {
    unsigned features; /* DialectFeatures */
    Backslash backslash;
    /* NULL for a type in which nothing is computed there. DECIMAL gets its precision and scale. */
    const char *type_names[TYPE_COUNT];
    /* For the types whose literals are not the standard's: %s stands for the value's text. */
    const char *literals[TYPE_COUNT];
    const char *unpadded; /* takes the blanks off the CHAR column that %s stands for */
    const char *in_utc;   /* for a column with time zones; NULL if its values arrive with their offsets */
    /* Lists that end with a zeroed entry. The first entry that fits decides. */
    const Form *forms[2];
} Dialect;

const Dialect *dialect_of(const Source *source);

static inline bool dialect_has(const Dialect *dialect, DialectFeature feature)
{
    return (dialect->features & feature) != 0;
}

/* These make a call of something that is not a scalar function, so that a dialect can list it like one. The result is
 * only for the functions below. FILTER is left out. */
const Expr *dialect_aggregate_call(Context *cx, const AggregateCall *call);
const Expr *dialect_window_call(Context *cx, const WindowCall *call, Type type);
const Expr *dialect_sort_key(Context *cx, const Expr *key);
const Expr *dialect_group_key(Context *cx, const Expr *key);

/* Whether the dialect has the expression, as a value and as a condition. The caller answers for its columns. */
bool dialect_has_value(const Dialect *dialect, const Expr *expr);
bool dialect_has_condition(const Dialect *dialect, const Expr *expr);

/* For a value that is not NULL. */
bool dialect_has_literal(const Dialect *dialect, Type type, Value value);

/* Whether a source can compare or unite values of these types. Here a boolean may meet a number with no cast. */
bool dialect_types_meet(Type a, Type b);

/* What the call of an aggregate or a window function has besides its arguments. */
typedef struct CallClauses {
    bool distinct;
    const char *over; /* may be NULL */
} CallClauses;

/* Writes a node that the dialect has. False, with nothing written, if it is spelt as it is here. */
bool dialect_write(const Dialect *dialect, const ExprWriter *writer, const Expr *expr, CallClauses clauses);

/* The column, under the table's alias, with the values that it has here. */
void source_write_column(const Source *source, const ExprWriter *writer, const char *alias, ExternalColumn column);

/* A name, and an external table's whole name, always in the source's quotes. */
MUST_USE const char *source_quote_name(Context *cx, const Source *source, const char *name);
MUST_USE const char *source_table_name(Context *cx, const Source *source, const Table *table);
