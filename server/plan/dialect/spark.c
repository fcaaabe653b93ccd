/* Spark, in ANSI mode and in UTC. It has no GROUPING SETS here because its empty set gives no row for no input, and no
 * quotient or mean of decimals because it rounds them at scales of its own. */
#include "plan/dialect/form.h"

static const Form forms[] = {
    {"CAST", {DECIMALS}, "CAST($1 AS $T)", WIDE_INTEGERS},
    {"/", {INTEGERS, INTEGERS}, "CAST($1 DIV $2 AS $T)", INTEGERS},
    {"FLOOR,CEIL", {FLOATS}, NULL}, /* they give a BIGINT */
    {"LIKE", {TEXTS, TEXTS}, "$1 LIKE REPLACE($2, '\\\\', '\\\\\\\\')"},
    {"STARTS_WITH", {TEXTS, TEXTS}, "STARTSWITH($*)"},

    {"EXTRACT", {UNIT, MOMENTS}, "DAYOFWEEK($2)", .units = "DOW"},
    {"EXTRACT", {UNIT, MOMENTS}, "(WEEKDAY($2) + 1)", .units = "ISODOW"},
    {"+,-", {DATES, INTEGERS}, "DATE_ADD($1, 0 $N CAST($2 AS INTEGER))"},
    {"-", {DATES, DATES}, "DATEDIFF($*)"},
    {"+,-", {DATES, MONTHS}, "ADD_MONTHS($1, 0 $N (#2))"},
    {"+,-", {DATES, MICROSECONDS}, "DATE_ADD($1, CAST(0 $N (#2) DIV 86400000000 AS INTEGER))", DATES},
    {"+,-", {MOMENTS, MICROSECONDS}, "%1 $N INTERVAL '#2 microseconds'"},
    {0},
};

const Dialect spark_dialect = {
    .features = DIALECT_BOOLEANS | DIALECT_SORT | DIALECT_LIMIT | DIALECT_UNION | DIALECT_WITH | DIALECT_FULL_JOIN |
                DIALECT_HASHES_NULLS | DIALECT_SILENT_OVERFLOW,
    .backslash = BACKSLASH_ESCAPES,
    .type_names =
        {
            [TYPE_BOOLEAN] = "BOOLEAN",
            [TYPE_TINYINT] = "TINYINT",
            [TYPE_SMALLINT] = "SMALLINT",
            [TYPE_INTEGER] = "INTEGER",
            [TYPE_BIGINT] = "BIGINT",
            [TYPE_DECIMAL] = "DECIMAL",
            [TYPE_REAL] = "FLOAT",
            [TYPE_DOUBLE] = "DOUBLE",
            [TYPE_CHAR] = "STRING",
            [TYPE_VARCHAR] = "STRING",
            [TYPE_VARBINARY] = "BINARY",
            [TYPE_DATE] = "DATE",
            [TYPE_TIMESTAMP] = "TIMESTAMP",
        },
    .unpadded = "TRIM(TRAILING ' ' FROM CAST(%s AS STRING))",
    .forms = {forms, standard_forms},
};
