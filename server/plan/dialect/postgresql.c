/* PostgreSQL. NUMERIC has no limit, so a cast gives each result its scale and its overflow. Text is ordered by the
 * column's locale unless COLLATE "C" says bytes; equality goes without it, so that indexes serve. */
#include "plan/dialect/form.h"

/* So many places that rounding the quotient again cannot differ from rounding it once. */
#define DIVIDEND "NUMERIC(150,90)"

static bool is_for_comparing(const Expr *cast)
{
    return cast->cast == CAST_COMPARE && cast->type.scale >= cast->operands[0]->type.scale;
}

static const Form forms[] = {
    {"<,<=,>,>=", {TEXTS, TEXTS}, "$1 COLLATE \"C\" $N $2 COLLATE \"C\""},
    {"$SORT", {TEXTS}, "$1 COLLATE \"C\""},
    {"MIN,MAX", {TEXTS}, "($N($1 COLLATE \"C\")$O COLLATE \"default\")"},
    {"LIKE", {TEXTS, TEXTS}, "$1 LIKE $2 ESCAPE ''"},

    {"CAST", {EXACTS}, "$1", DECIMALS, .holds = is_for_comparing},
    {"CAST", {DATES}, "TO_CHAR($1, 'YYYY-MM-DD')", TEXTS, .holds = is_unbounded},
    {"CAST", {DECIMALS}, "CAST(TRUNC($1) AS $T)", WIDE_INTEGERS},
    {"+,-,*", {EXACTS, EXACTS}, "$1 $N $2", DECIMALS, .holds = has_spare_digits},
    {"+,-,*", {EXACTS, EXACTS}, "CAST($1 $N $2 AS $T)", DECIMALS},
    {"/", {EXACTS, EXACTS}, "CAST(CAST($1 AS " DIVIDEND ") / $2 AS $T)", DECIMALS},
    {"MOD", {DECIMALS, EXACTS}, "MOD($*)", DECIMALS},
    {"SUM", {EXACTS}, "CAST(SUM($D$1)$O AS $T)"},
    {"AVG", {DECIMALS}, "CAST(CAST(SUM($D$1)$O AS " DIVIDEND ") / NULLIF(COUNT($D$1)$O, 0) AS $T)"},

    {"EXTRACT", {UNIT, MOMENTS}, "CAST(EXTRACT(DOW FROM $2) + 1 AS $T)", .units = "DOW"},
    {"EXTRACT", {UNIT, MOMENTS}, "CAST(EXTRACT(#1 FROM $2) AS $T)", .units = "ISODOW,ISOYEAR"},
    {"+,-", {DATES, INTEGERS}, "$1 $N CAST($2 AS INTEGER)"},
    {"-", {DATES, DATES}, "$1 - $2"},
    {"+,-", {MOMENTS, MONTHS}, "CAST($1 $N INTERVAL '#2 months' AS $T)"},
    {"+,-", {MOMENTS, MICROSECONDS}, "CAST($1 $N INTERVAL '#2 microseconds' AS $T)"},
    {0},
};

const Dialect postgresql_dialect = {
    .features = DIALECT_BOOLEANS | DIALECT_SORT | DIALECT_LIMIT | DIALECT_UNION | DIALECT_WITH | DIALECT_FULL_JOIN |
                DIALECT_MARK_JOIN | DIALECT_GROUPING_SETS | DIALECT_UNORDERED_RANKS,
    .backslash = BACKSLASH_ESCAPES_AFTER_E,
    .type_names =
        {
            [TYPE_BOOLEAN] = "BOOLEAN",
            [TYPE_TINYINT] = "SMALLINT",
            [TYPE_SMALLINT] = "SMALLINT",
            [TYPE_INTEGER] = "INTEGER",
            [TYPE_BIGINT] = "BIGINT",
            [TYPE_DECIMAL] = "NUMERIC",
            [TYPE_REAL] = "REAL",
            [TYPE_DOUBLE] = "DOUBLE PRECISION",
            [TYPE_CHAR] = "TEXT",
            [TYPE_VARCHAR] = "TEXT",
            [TYPE_VARBINARY] = "BYTEA",
            [TYPE_DATE] = "DATE",
            [TYPE_TIME] = "TIME",
            [TYPE_TIMESTAMP] = "TIMESTAMP",
        },
    .literals = {[TYPE_VARBINARY] = "DECODE('%s', 'hex')"},
    .unpadded = "CAST(%s AS TEXT)",
    .forms = {forms, standard_forms},
};
