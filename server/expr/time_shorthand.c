/* The many spellings of EXTRACT, DATE_TRUNC, TIMESTAMPADD and TIMESTAMPDIFF. Plans hold only those four, so rules and
 * indexes need to know no others. */
#include "expr/node.h"
#include "function/registry.h"

enum {
    DOWN,
    UP,
    NEAREST
};

static const char *const roundings[] = {[DOWN] = "DATE_TRUNC", [UP] = "DATE_CEIL", [NEAREST] = "DATE_ROUND"};

static const Expr *unit_of(Context *cx, const Function *function)
{
    return expr_text(cx, string_of(time_units[function->variant].name));
}

static const Expr *expand_field(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)count;
    return expr_binary(cx, "EXTRACT", unit_of(cx, function), operands[0]);
}

static const Expr *expand_rounding(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)count;
    return expr_binary(cx, roundings[function->variant], operands[1], operands[0]);
}

static const Expr *expand_add(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)count;
    return expr_call(cx, "TIMESTAMPADD", (const Expr *[]){unit_of(cx, function), operands[1], operands[0]}, 3);
}

static const Expr *expand_operator(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    return expr_call(cx, (const char[]){(char)function->variant, '\0'}, operands, count);
}

/* ISO years differ in length, and the first decade lacks a year. */
static bool is_uneven(const Expr *unit)
{
    TimeUnit found;
    return unit && time_unit_find(unit->constant.string, &found) && (found == UNIT_ISOYEAR || found == UNIT_DECADE);
}

/* Counts the boundaries crossed, as SQL Server and BigQuery do. */
static const Expr *expand_difference(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    const Expr *unit = count == 3 ? operands[0] : unit_of(cx, function);
    const char *step = is_uneven(unit) ? "EXTRACT" : "DATE_TRUNC";
    const Expr *from = expr_binary(cx, step, unit, operands[1]);
    const Expr *to = expr_binary(cx, step, unit, operands[count == 3 ? 2 : 0]);
    return is_uneven(unit) ? expr_binary(cx, "-", to, from)
                           : expr_call(cx, "TIMESTAMPDIFF", (const Expr *[]){unit, from, to}, 3);
}

static const Expr *expand_unit_last(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)function;
    return expr_call(cx, "TIMESTAMPDIFF", (const Expr *[]){operands[2], operands[1], operands[0]}, count);
}

static const Expr *expand_fields(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    const char *name = arena_printf(cx, "MAKE_%s", function->name);
    return name ? expr_call(cx, name, operands, count) : NULL;
}

static const Expr *expand_cast(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)count;
    return expr_cast(cx, operands[0], type_of(function->variant));
}

static const Expr *expand_date_and_time(Context *cx, const Function *function, const Expr *const *operands,
                                        size_t count)
{
    (void)function, (void)count;
    const Expr *midnight = expr_constant(cx, (Type){.id = TYPE_TIME}, (Value){0});
    return expr_binary(cx, "+", operands[0], expr_binary(cx, "-", operands[1], midnight));
}

/* BigQuery's functions take the pattern first. */
static const Expr *expand_pattern_first(Context *cx, const Function *function, const Expr *const *operands,
                                        size_t count)
{
    (void)count;
    const char *name = function->variant == TYPE_DATE        ? "TO_DATE"
                       : function->variant == TYPE_TIME      ? "TO_TIME"
                       : function->variant == TYPE_TIMESTAMP ? "TO_TIMESTAMP"
                                                             : "TO_CHAR";
    return expr_binary(cx, name, operands[1], operands[0]);
}

static const Expr *expand_utc(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    (void)count;
    const Expr *arguments[] = {operands[0], operands[1], operands[1]};
    arguments[function->variant] = expr_text(cx, STRING("UTC"));
    return expr_call(cx, "CONVERT_TZ", arguments, COUNT_OF(arguments));
}

static const Expr *expand_written_epoch(Context *cx, const Function *function, const Expr *const *operands,
                                        size_t count)
{
    (void)count;
    return expr_binary(cx, "TO_CHAR", expr_call(cx, function->name, operands, 1), operands[1]);
}

static const Expr *expand_read_epoch(Context *cx, const Function *function, const Expr *const *operands, size_t count)
{
    const Expr *timestamp = expr_call(cx, "TO_TIMESTAMP", operands, count);
    return expr_call(cx, function->name, &timestamp, 1);
}

#define FIELD(name, unit, description, other_names)                                                    \
    {                                                                                                  \
        name, "any -> bigint", .doc = (description), .expand = expand_field, .aliases = (other_names), \
                               .variant = (unit)                                                       \
    }

static const Function functions[] = {
    FIELD("YEAR", UNIT_YEAR, "The year.", NULL),
    FIELD("QUARTER", UNIT_QUARTER, "The quarter, from 1 to 4.", NULL),
    FIELD("MONTH", UNIT_MONTH, "The month, from 1 to 12.", NULL),
    FIELD("WEEK", UNIT_WEEK, "The ISO week of the year, from 1 to 53.", "WEEKOFYEAR"),
    FIELD("DAYOFYEAR", UNIT_DOY, "The day of the year, from 1 to 366.", NULL),
    FIELD("DAYOFMONTH", UNIT_DAY, "The day of the month, from 1 to 31.", "DAY"),
    FIELD("DAYOFWEEK", UNIT_DOW, "The day of the week, from 1 for Sunday to 7.", NULL),
    FIELD("ISODOW", UNIT_ISODOW, "The day of the week, from 1 for Monday to 7.", NULL),
    FIELD("HOUR", UNIT_HOUR, "The hour, from 0 to 23.", NULL),
    FIELD("MINUTE", UNIT_MINUTE, "The minute, from 0 to 59.", NULL),
    FIELD("SECOND", UNIT_SECOND, "The whole second, from 0 to 59.", NULL),
    {"FLOOR", "datetime, unit -> first", .doc = "`FLOOR(t TO MONTH)` is DATE_TRUNC.", .expand = expand_rounding},
    {"TRUNCATE", "datetime, unit -> first", .doc = "`TRUNC(t, 'MONTH')` is DATE_TRUNC.", .expand = expand_rounding},
    {"CEIL", "datetime, unit -> first", .doc = "`CEIL(t TO MONTH)` is DATE_CEIL.", .expand = expand_rounding,
     .variant = UP},
    {"ROUND", "datetime, unit -> first", .doc = "`ROUND(t, 'DAY')` is DATE_ROUND.", .expand = expand_rounding,
     .variant = NEAREST},
    {"ADD_MONTHS", "datetime, integer -> first", .doc = "Adds months, as TIMESTAMPADD does.", .expand = expand_add,
     .variant = UNIT_MONTH},
    {"DATE_ADD", "datetime, integer -> first", .doc = "Adds days, or an interval.", .expand = expand_operator,
     .aliases = "TIMESTAMP_ADD DATETIME_ADD TIME_ADD", .variant = '+'},
    {"DATE_ADD", "datetime, interval -> first", .expand = expand_operator, .variant = '+'},
    {"DATE_SUB", "datetime, integer -> first", .doc = "Subtracts days, or an interval.", .expand = expand_operator,
     .aliases = "TIMESTAMP_SUB DATETIME_SUB TIME_SUB", .variant = '-'},
    {"DATE_SUB", "datetime, interval -> first", .expand = expand_operator, .variant = '-'},
    {"DATEDIFF", "unit, datetime, datetime -> bigint",
     .doc =
         "The boundaries of the unit that lie between the first time and the second. With no unit, the days from the "
         "second to the first.",
     .expand = expand_difference, .aliases = "DATE_DIFF"},
    {"DATEDIFF", "datetime, datetime -> bigint", .expand = expand_difference, .variant = UNIT_DAY},
    {"TIMESTAMP_DIFF", "datetime, datetime, unit -> bigint",
     .doc = "The whole units from the second time to the first.", .expand = expand_unit_last,
     .aliases = "DATETIME_DIFF TIME_DIFF"},
    {"FROM_UTC_TIMESTAMP", "timestamp, text -> timestamp", .doc = "CONVERT_TZ from UTC.", .expand = expand_utc,
     .variant = 1},
    {"TO_UTC_TIMESTAMP", "timestamp, text -> timestamp", .doc = "CONVERT_TZ to UTC.", .expand = expand_utc,
     .variant = 2},
    {"TIMESTAMP_SECONDS", "exact, text -> text", .doc = "TIMESTAMP_SECONDS, written by a pattern as TO_CHAR takes.",
     .expand = expand_written_epoch},
    {"UNIX_SECONDS", "text, text -> bigint", .doc = "UNIX_SECONDS of a time that is read by a pattern.",
     .expand = expand_read_epoch},
    {"TO_NUMBER", "text -> decimal", .doc = "The text as a DECIMAL.", .expand = expand_cast, .variant = TYPE_DECIMAL},
    {"DATE", "datetime -> date", .doc = "The value as a DATE; or from its fields.", .expand = expand_cast,
     .variant = TYPE_DATE},
    {"DATE", "integer, integer, integer -> date", .expand = expand_fields},
    {"TIME", "datetime -> time", .doc = "The value as a TIME; or from its fields.", .expand = expand_cast,
     .variant = TYPE_TIME},
    {"TIME", "integer, integer, integer -> time", .expand = expand_fields},
    {"TIMESTAMP", "datetime -> timestamp",
     .doc = "The value as a TIMESTAMP; or from a date and a time, or from its fields.", .expand = expand_cast,
     .aliases = "DATETIME", .variant = TYPE_TIMESTAMP},
    {"TIMESTAMP", "timestamp, time -> timestamp", .expand = expand_date_and_time},
    {"TIMESTAMP", "integer, integer, integer, integer, integer, integer -> timestamp", .expand = expand_fields},
    {"+", "timestamp, time -> timestamp", .doc = "A DATE and a TIME give that time on that day.",
     .expand = expand_date_and_time, .syntax = "$1 + $2"},
    {"FORMAT_TIMESTAMP", "text, datetime -> text", .doc = "TO_CHAR, with the pattern first.",
     .expand = expand_pattern_first, .aliases = "FORMAT_DATE FORMAT_TIME FORMAT_DATETIME"},
    {"PARSE_DATE", "text, text -> date", .doc = "TO_DATE, with the pattern first.", .expand = expand_pattern_first,
     .variant = TYPE_DATE},
    {"PARSE_TIME", "text, text -> time", .doc = "TO_TIME, with the pattern first.", .expand = expand_pattern_first,
     .variant = TYPE_TIME},
    {"PARSE_TIMESTAMP", "text, text -> timestamp", .doc = "TO_TIMESTAMP, with the pattern first.",
     .expand = expand_pattern_first, .aliases = "PARSE_DATETIME", .variant = TYPE_TIMESTAMP},
    {"TO_DATE", "datetime -> date", .expand = expand_cast, .variant = TYPE_DATE},
    {"TO_TIMESTAMP", "datetime -> timestamp", .expand = expand_cast, .variant = TYPE_TIMESTAMP},
    {"TO_TIME", "text -> time", .expand = expand_cast, .variant = TYPE_TIME},
    {"TO_CHAR", "any -> text", .expand = expand_cast, .variant = TYPE_VARCHAR},
};

const Family time_shorthand_family = {"Dates and times", SCALARS(functions)};
