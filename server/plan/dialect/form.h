/* form.h: one entry of a dialect: the calls that it fits, and their text there. In the text,
 *   $1  is an operand              %1  the same, cast to the result's type    $*  all the operands, with commas
 *   #1  a constant, bare           $N  the name      $T  the result's type    $|  the same, with ||
 *   $D  DISTINCT, if it is there   $O  the OVER clause, if any                $Q  a DECIMAL for $1 at the result's
 * scale
 *   $+  the operands after the first, with commas
 * The text of a call that is no operator here must bind as tightly as a name.
 *
 * A source may hold an integer in a narrower type than the plan's, so arithmetic starts with %1. */
#pragma once
#include "plan/dialect/dialect.h"

/* Sets of types, and demands on an operand. */
enum {
    BOOLEANS = 1 << TYPE_BOOLEAN,
    BIGINTS = 1 << TYPE_BIGINT,
    WIDE_INTEGERS = 1 << TYPE_SMALLINT | 1 << TYPE_INTEGER | BIGINTS, /* not every source has TINYINT */
    INTEGERS = 1 << TYPE_TINYINT | WIDE_INTEGERS,
    DECIMALS = 1 << TYPE_DECIMAL,
    EXACTS = INTEGERS | DECIMALS,
    DOUBLES = 1 << TYPE_DOUBLE,
    FLOATS = 1 << TYPE_REAL | DOUBLES,
    NUMBERS = EXACTS | FLOATS,
    TEXTS = 1 << TYPE_CHAR | 1 << TYPE_VARCHAR,
    BINARIES = 1 << TYPE_VARBINARY,
    DATES = 1 << TYPE_DATE,
    TIMES = 1 << TYPE_TIME,
    TIMESTAMPS = 1 << TYPE_TIMESTAMP,
    MOMENTS = DATES | TIMESTAMPS,
    SCALARS = EXACTS | MOMENTS | TIMES, /* ordered alike everywhere */
    ANYTHING = BOOLEANS | NUMBERS | TEXTS | BINARIES | MOMENTS | TIMES,

    CONSTANT = 1 << TYPE_COUNT,                        /* and not NULL */
    NATURAL = CONSTANT | INTEGERS | 2 << TYPE_COUNT,   /* from 0, and small */
    POSITIVE = NATURAL | 4 << TYPE_COUNT,              /* from 1 */
    REPEATS = 8 << TYPE_COUNT,                         /* the last operand stands for any number */
    UNIT = CONSTANT | TEXTS,                           /* one of the form's `units` */
    MONTHS = CONSTANT | 1 << TYPE_INTERVAL_YEAR_MONTH, /* these two are only written bare */
    MICROSECONDS = CONSTANT | 1 << TYPE_INTERVAL_DAY_SECOND
};

struct Form {
    const char *names; /* separated by commas: functions, comparisons, CAST, IN, $SORT and $GROUP */
    uint32_t operands[3];
    const char *text;  /* NULL if such a call must not be sent */
    uint32_t result;   /* 0 for any */
    const char *units; /* separated by commas */
    bool (*holds)(const Expr *call);
};

/* What Trino, Spark and PostgreSQL share. Each lists its exceptions first. */
extern const Form standard_forms[];
extern const Dialect trino_dialect, spark_dialect, postgresql_dialect, generic_dialect;

/* The name under which forms list the node; NULL for the nodes that are the same in every dialect. */
const char *form_name(const Expr *expr);
/* NULL if there is none, or it has no text. */
const Form *dialect_form(const Dialect *dialect, const Expr *expr);

/* Whether the source would compute the call as infinite, or NaN, where it fails here. */
bool overflows_silently(const Dialect *dialect, const Expr *expr);
/* Whether that operand does, and the call then does too. One test of the call serves both. */
bool overflow_passes_up(const Dialect *dialect, const Expr *call, size_t place);

/* The type of $Q. It may have more digits than any DECIMAL. */
Type rescaled_dividend(const Expr *call);

/* Conditions that several dialects set. */
bool has_spare_digits(const Expr *call);
bool is_lossless(const Expr *cast);
bool is_unbounded(const Expr *cast);
