/* Any other ODBC database: entry-level SQL-92 with joins, and ODBC's escapes for literals. No arithmetic, floating
 * point or order of text is trusted. */
#include "plan/dialect/form.h"

static const Form forms[] = {
    {"=,<>,<,<=,>,>=", {EXACTS | DATES, EXACTS | DATES}, "$1 $N $2"},
    {"=,<>", {TEXTS, TEXTS}, "$1 $N $2"},
    {"IN", {EXACTS | DATES | TEXTS, CONSTANT | EXACTS | DATES | TEXTS | REPEATS}, "$1 IN ($+)"},
    {"$GROUP", {EXACTS | DATES | TEXTS}, "$1"},
    {"CAST", {EXACTS}, "$1", EXACTS, .holds = is_lossless},
    {"CAST", {TEXTS}, "$1", TEXTS, .holds = is_lossless},

    {"COUNT", {0}, "COUNT(*)"},
    {"COUNT", {EXACTS | DATES | TEXTS}, "COUNT($D$1)"},
    /* Some databases sum integers in their own type. */
    {"SUM,$SUM_WIDE", {INTEGERS}, "SUM($DCAST($1 AS DECIMAL(28,0)))"},
    {"SUM,$SUM_WIDE", {DECIMALS}, "SUM($D$1)"},
    {"MIN,MAX", {EXACTS | DATES}, "$N($1)"},
    {0},
};

const Dialect generic_dialect = {
    .features = DIALECT_BARE_NULLS,
    .backslash = BACKSLASH_UNKNOWN,
    .type_names =
        {
            [TYPE_TINYINT] = "SMALLINT",
            [TYPE_SMALLINT] = "SMALLINT",
            [TYPE_INTEGER] = "INTEGER",
            [TYPE_BIGINT] = "BIGINT",
            [TYPE_DECIMAL] = "DECIMAL",
            [TYPE_CHAR] = "VARCHAR",
            [TYPE_VARCHAR] = "VARCHAR",
            [TYPE_DATE] = "DATE",
        },
    .literals =
        {
            [TYPE_BOOLEAN] = "(1 = %s)",
            [TYPE_DECIMAL] = "%s",
            [TYPE_REAL] = "%s",
            [TYPE_DOUBLE] = "%s",
            [TYPE_DATE] = "{d '%s'}",
            [TYPE_TIME] = "{t '%s'}",
            [TYPE_TIMESTAMP] = "{ts '%s'}",
        },
    .unpadded = "{fn RTRIM(%s)}",
    .forms = {forms},
};
