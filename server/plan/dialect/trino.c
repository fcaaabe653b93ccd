/* Trino. It compares doubles as IEEE does, whereas here NaN equals itself and is above every number, and a double
 * divided by zero is no error there. A quotient of decimals has the greater of their scales. */
#include "base/clock.h"
#include "plan/dialect/form.h"

static bool dividend_fits(const Expr *call)
{
    return rescaled_dividend(call).precision <= DECIMAL_MAX_PRECISION &&
           call->operands[call->operand_count - 1]->type.scale <= call->type.scale;
}

static bool is_in_milliseconds(const Expr *shift)
{
    return shift->operands[1]->constant.integer % MICROS_PER_MILLI == 0;
}

static const Form forms[] = {
    {"=,<>,<,<=", {FLOATS, CONSTANT | FLOATS}, "$1 $N $2"},
    {">,>=", {FLOATS, CONSTANT | FLOATS}, "($1 $N $2 OR IS_NAN($1))"},
    {">", {FLOATS, FLOATS}, "($1 > $2 OR (IS_NAN($1) AND NOT IS_NAN($2)))"},
    {"<", {FLOATS, FLOATS}, "($1 < $2 OR (IS_NAN($2) AND NOT IS_NAN($1)))"},
    {">=", {FLOATS, FLOATS}, "($1 >= $2 OR (IS_NAN($1) AND $2 IS NOT NULL))"},
    {"<=", {FLOATS, FLOATS}, "($1 <= $2 OR (IS_NAN($2) AND $1 IS NOT NULL))"},
    {"=,<>", {FLOATS, FLOATS}, NULL},
    {"$SORT", {FLOATS}, NULL},
    {"MAX", {FLOATS}, "IF(BOOL_OR(IS_NAN($1))$O, CAST(NAN() AS $T), MAX($1)$O)"},
    {"/", {FLOATS, FLOATS}, "%1 / $2 * (1 / IF($2 = 0, 0, 1))"},

    {"CAST", {DECIMALS}, "CAST(TRUNCATE($1) AS $T)", WIDE_INTEGERS},
    {"/", {EXACTS, EXACTS}, "CAST(CAST($1 AS $Q) / $2 AS $T)", DECIMALS, .holds = dividend_fits},
    {"AVG", {DECIMALS}, "AVG($D%1)$O", .holds = has_spare_digits},
    {"LIKE", {TEXTS, TEXTS}, "$1 LIKE $2"},

    {"EXTRACT", {UNIT, MOMENTS}, "(MOD(DAY_OF_WEEK($2), 7) + 1)", .units = "DOW"},
    {"EXTRACT", {UNIT, MOMENTS}, "DAY_OF_WEEK($2)", .units = "ISODOW"},
    {"DATE_TRUNC", {UNIT, MOMENTS}, "DATE_TRUNC('#1', $2)", .units = "YEAR,QUARTER,MONTH,WEEK,DAY"},
    {"DATE_TRUNC", {UNIT, TIMESTAMPS}, "DATE_TRUNC('#1', $2)", .units = "HOUR,MINUTE,SECOND"},
    {"+,-", {DATES, INTEGERS}, "DATE_ADD('day', 0 $N CAST($2 AS BIGINT), $1)"},
    {"-", {DATES, DATES}, "DATE_DIFF('day', $2, $1)"},
    {"+,-", {MOMENTS, MONTHS}, "DATE_ADD('month', 0 $N (#2), $1)"},
    {"+,-", {DATES, MICROSECONDS}, "DATE_ADD('day', 0 $N (#2) / 86400000000, $1)", DATES},
    {"+,-", {MOMENTS, MICROSECONDS}, "DATE_ADD('millisecond', 0 $N (#2) / 1000, %1)", .holds = is_in_milliseconds},
    {0},
};

const Dialect trino_dialect = {
    .features = DIALECT_BOOLEANS | DIALECT_SORT | DIALECT_LIMIT | DIALECT_UNION | DIALECT_WITH | DIALECT_FULL_JOIN |
                DIALECT_MARK_JOIN | DIALECT_GROUPING_SETS | DIALECT_UNORDERED_RANKS | DIALECT_OFFSET_FIRST |
                DIALECT_SILENT_OVERFLOW,
    .backslash = BACKSLASH_PLAIN,
    .type_names =
        {
            [TYPE_BOOLEAN] = "BOOLEAN",
            [TYPE_TINYINT] = "TINYINT",
            [TYPE_SMALLINT] = "SMALLINT",
            [TYPE_INTEGER] = "INTEGER",
            [TYPE_BIGINT] = "BIGINT",
            [TYPE_DECIMAL] = "DECIMAL",
            [TYPE_REAL] = "REAL",
            [TYPE_DOUBLE] = "DOUBLE",
            [TYPE_CHAR] = "VARCHAR",
            [TYPE_VARCHAR] = "VARCHAR",
            [TYPE_VARBINARY] = "VARBINARY",
            [TYPE_DATE] = "DATE",
            [TYPE_TIME] = "TIME(6)",
            [TYPE_TIMESTAMP] = "TIMESTAMP(6)",
        },
    .literals = {[TYPE_DECIMAL] = "DECIMAL '%s'"},
    .unpadded = "TRIM(TRAILING ' ' FROM CAST(%s AS VARCHAR))",
    .in_utc = "AT_TIMEZONE(%s, 'UTC')", /* a zone's name does not tell the two 01:30s of an autumn night apart */
    .forms = {forms, standard_forms},
};
