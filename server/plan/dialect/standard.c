/* What Trino, Spark and PostgreSQL share. Left out on purpose: UPPER, LOWER and ILIKE, since case mapping depends on
 * the locale; regular expressions; casts from text, and from floating point, which parse and round in other ways. */
#include "plan/dialect/form.h"

enum {
    SURE_SCALE = 6 /* to make room for whole digits, a source may cut a 38-digit result to so many places */
};

Type rescaled_dividend(const Expr *call)
{
    Type dividend = type_as_decimal(call->operands[0]->type);
    return type_decimal(dividend.precision - dividend.scale + call->type.scale, call->type.scale);
}

static bool keeps_its_scale(const Expr *call)
{
    bool is_rounded =
        expr_is_call(call, "*") && call->operands[0]->type.scale + call->operands[1]->type.scale != call->type.scale;
    return !is_rounded && (has_spare_digits(call) || call->type.scale <= SURE_SCALE);
}

/* Sources differ over an escape that comes before anything but a wildcard or itself. */
static bool has_plain_escapes(const Expr *like)
{
    String pattern = like->operands[1]->constant.string, escape = like->operands[2]->constant.string;
    if (escape.length != 1 || strchr("%_", escape.data[0]))
        return false;
    const char escapable[] = {'%', '_', escape.data[0], '\0'};
    for (size_t i = 0; i < pattern.length; i++)
        if (pattern.data[i] == escape.data[0] && (++i == pattern.length || !strchr(escapable, pattern.data[i])))
            return false;
    return true;
}

static bool second_is_not_empty(const Expr *call)
{
    return call->operands[1]->constant.string.length > 0;
}

bool has_spare_digits(const Expr *call)
{
    return call->type.precision < DECIMAL_MAX_PRECISION;
}

bool is_lossless(const Expr *cast)
{
    return cast_is_lossless(cast->operands[0]->type, cast->type);
}

static bool is_explicit(const Expr *cast)
{
    return cast->cast == CAST_EXPLICIT;
}

bool is_unbounded(const Expr *cast)
{
    return cast->type.precision == LENGTH_UNBOUNDED;
}

static bool has_fixed_default(const Expr *call)
{
    return call->operands[2]->kind == EXPR_CONSTANT;
}

const Form standard_forms[] = {
    {"=,<>,<,<=,>,>=,IS DISTINCT FROM,IS NOT DISTINCT FROM", {ANYTHING, ANYTHING}, "$1 $N $2"},
    {"IN", {ANYTHING, ANYTHING | REPEATS}, "$1 IN ($+)"},
    {"$SORT,$GROUP", {ANYTHING}, "$1"},
    {"NULLIF", {SCALARS | TEXTS, SCALARS | TEXTS}, "NULLIF($*)"},
    {"GREATEST,LEAST", {SCALARS, SCALARS}, "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN $N($*) END"},

    {"CAST", {TEXTS}, "$1", TEXTS, .holds = is_lossless},
    {"CAST", {INTEGERS}, "CAST($1 AS $T)", WIDE_INTEGERS},
    {"CAST", {EXACTS}, "CAST($1 AS $T)", DECIMALS},
    {"CAST", {NUMBERS}, "CAST($1 AS $T)", DOUBLES},
    {"CAST", {INTEGERS | DATES}, "CAST($1 AS $T)", TEXTS, .holds = is_unbounded},
    {"CAST", {BOOLEANS}, "CAST(CAST($1 AS INTEGER) AS $T)", WIDE_INTEGERS},
    {"CAST", {DATES}, "CAST($1 AS $T)", TIMESTAMPS},
    {"CAST", {TIMESTAMPS}, "CAST($1 AS $T)", DATES, .holds = is_explicit},

    {"+,-,*,/", {INTEGERS, INTEGERS}, "%1 $N $2", INTEGERS},
    {"+,-,*", {EXACTS, EXACTS}, "$1 $N $2", DECIMALS, .holds = keeps_its_scale},
    {"+,-,*,/", {FLOATS, FLOATS}, "%1 $N $2"},
    {"MOD", {INTEGERS, INTEGERS}, "MOD(%1, $2)", INTEGERS},
    {"NEGATE", {WIDE_INTEGERS | DECIMALS | FLOATS}, "-%1"},
    {"ABS", {WIDE_INTEGERS | DECIMALS | FLOATS}, "ABS(%1)"},
    {"SIGN", {EXACTS}, "CAST(SIGN($1) AS $T)"},
    {"FLOOR,CEIL,ROUND", {DECIMALS}, "CAST($N($1) AS $T)"},
    {"FLOOR,CEIL", {DOUBLES}, "$N($1)"},
    {"ROUND", {DECIMALS, NATURAL}, "CAST(ROUND($*) AS $T)"},

    {"LIKE", {TEXTS, CONSTANT | TEXTS, CONSTANT | TEXTS}, "$1 LIKE $2 ESCAPE $3", .holds = has_plain_escapes},
    {"||", {TEXTS, TEXTS}, "$|"},
    {"CONCAT", {TEXTS | REPEATS}, "($|)"},
    {"CHAR_LENGTH", {TEXTS}, "LENGTH($1)"},
    {"SUBSTRING,SUBSTR", {TEXTS, POSITIVE}, "SUBSTR($*)"},
    {"SUBSTRING,SUBSTR", {TEXTS, POSITIVE, NATURAL}, "SUBSTR($*)"},
    {"LEFT", {TEXTS, NATURAL}, "SUBSTR($1, 1, $2)"},
    {"TRIM", {TEXTS}, "TRIM(BOTH ' ' FROM $1)"},
    {"LTRIM", {TEXTS}, "TRIM(LEADING ' ' FROM $1)"},
    {"RTRIM", {TEXTS}, "TRIM(TRAILING ' ' FROM $1)"},
    {"REPLACE", {TEXTS, CONSTANT | TEXTS, TEXTS}, "REPLACE($*)", .holds = second_is_not_empty},
    {"POSITION", {TEXTS, TEXTS}, "POSITION($1 IN $2)"},
    {"STARTS_WITH", {TEXTS, TEXTS}, "STARTS_WITH($*)"},

    {"EXTRACT", {UNIT, MOMENTS}, "CAST(EXTRACT(#1 FROM $2) AS $T)", .units = "YEAR,QUARTER,MONTH,WEEK,DAY,DOY"},
    {"EXTRACT", {UNIT, TIMESTAMPS | TIMES}, "CAST(EXTRACT(#1 FROM $2) AS $T)", .units = "HOUR,MINUTE"},
    {"EXTRACT", {UNIT, TIMESTAMPS | TIMES}, "CAST(FLOOR(EXTRACT(#1 FROM $2)) AS $T)", .units = "SECOND"},
    {"DATE_TRUNC",
     {UNIT, MOMENTS},
     "CAST(DATE_TRUNC('#1', CAST($2 AS TIMESTAMP)) AS $T)",
     .units = "YEAR,QUARTER,MONTH,WEEK,DAY,HOUR,MINUTE,SECOND"},

    /* Exact sums are wide until their end, as they are here. */
    {"COUNT", {0}, "COUNT(*)$O"},
    {"COUNT", {ANYTHING}, "COUNT($D$1)$O"},
    {"COUNTIF", {BOOLEANS}, "COUNT($DCASE WHEN $1 THEN 1 END)$O"},
    {"SUM", {BIGINTS}, "CAST(SUM($DCAST($1 AS DECIMAL(38,0)))$O AS $T)"},
    {"SUM", {INTEGERS}, "CAST(SUM($D$1)$O AS $T)"},
    {"SUM,$SUM_WIDE", {NUMBERS}, "SUM($D%1)$O"},
    {"$SUM0", {NUMBERS}, "CAST(COALESCE(SUM($D%1)$O, 0) AS $T)"},
    {"AVG", {INTEGERS}, "(CAST(SUM($DCAST($1 AS DECIMAL(38,0)))$O AS $T) / NULLIF(COUNT($D$1)$O, 0))"},
    {"AVG,VAR_POP,VAR_SAMP,STDDEV_POP,STDDEV_SAMP", {FLOATS}, "$N($D%1)$O"},
    {"MIN,EVERY,ANY_VALUE", {BOOLEANS}, "BOOL_AND($1)$O"},
    {"MAX,SOME", {BOOLEANS}, "BOOL_OR($1)$O"},
    {"MIN,MAX", {SCALARS | FLOATS | TEXTS}, "$N($1)$O"},
    {"ANY_VALUE", {SCALARS | FLOATS | TEXTS}, "MIN($1)$O"},

    {"ROW_NUMBER,RANK,DENSE_RANK,PERCENT_RANK,CUME_DIST", {0}, "$N()$O"},
    {"NTILE", {POSITIVE}, "NTILE($1)$O"},
    {"LAG,LEAD", {ANYTHING, NATURAL, ANYTHING}, "$N(%1, $2, %3)$O", .holds = has_fixed_default},
    {"FIRST_VALUE,LAST_VALUE", {ANYTHING}, "$N(%1)$O"},
    {"NTH_VALUE", {ANYTHING, POSITIVE}, "NTH_VALUE(%1, $2)$O"},
    {0},
};
