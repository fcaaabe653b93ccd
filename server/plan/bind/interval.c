/* Intervals: their literals, and the casts that count in their units. */
#include "plan/bind/binding.h"
#include "shared/ascii.h"
#include "shared/value_text.h"

/* A unit is `multiple / divisor` of its field. */
typedef struct IntervalUnit {
    const char *name;
    IntervalField field;
    int64_t multiple, divisor;
} IntervalUnit;

static const IntervalUnit *find_unit(Context *cx, String name)
{
    static const IntervalUnit units[] = {
        {"YEAR", INTERVAL_FIELD_YEAR, 1, 1},
        {"QUARTER", INTERVAL_FIELD_MONTH, 3, 1},
        {"MONTH", INTERVAL_FIELD_MONTH, 1, 1},
        {"WEEK", INTERVAL_FIELD_DAY, 7, 1},
        {"DAY", INTERVAL_FIELD_DAY, 1, 1},
        {"HOUR", INTERVAL_FIELD_HOUR, 1, 1},
        {"MINUTE", INTERVAL_FIELD_MINUTE, 1, 1},
        {"SECOND", INTERVAL_FIELD_SECOND, 1, 1},
        {"MON", INTERVAL_FIELD_MONTH, 1, 1},
        {"MIN", INTERVAL_FIELD_MINUTE, 1, 1},
        {"SEC", INTERVAL_FIELD_SECOND, 1, 1},
        {"MILLISECOND", INTERVAL_FIELD_SECOND, 1, 1000},
        {"MICROSECOND", INTERVAL_FIELD_SECOND, 1, 1000000},
    };
    String singular = {name.data, name.length - (name.length && ascii_upper(name.data[name.length - 1]) == 'S')};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (ascii_equal_ignoring_case(singular, string_of(units[i].name)))
            return &units[i];
    return fail(cx, SQLSTATE_SYNTAX, "\"%.*s\" is not a unit of an interval", (int)name.length, name.data);
}

static Type interval_type(const IntervalUnit *unit)
{
    return (Type){.id = unit->field <= INTERVAL_FIELD_MONTH ? TYPE_INTERVAL_YEAR_MONTH : TYPE_INTERVAL_DAY_SECOND};
}

/* In months or in microseconds. */
static int64_t unit_length(const IntervalUnit *unit)
{
    return interval_field_units[unit->field] * unit->multiple / unit->divisor;
}

static const Expr *interval_of_text(Context *cx, String text, const IntervalUnit *first, const IntervalUnit *last)
{
    int64_t value;
    ParseStatus status = parse_interval(text, first->field, last->field, &value);
    if (status == PARSE_MALFORMED)
        return fail(cx, SQLSTATE_BAD_DATETIME, "'%.*s' is not an interval of %s%s%s", (int)text.length, text.data,
                    first->name, first == last ? "" : " TO ", first == last ? "" : last->name);
    if (status == PARSE_OVERFLOW || __builtin_mul_overflow(value, first->multiple, &value))
        return fail(cx, SQLSTATE_INTERVAL_OVERFLOW, "the interval is out of range");
    return expr_constant(cx, interval_type(first), (Value){.integer = value / first->divisor});
}

/* Takes a run of letters, or else of what is neither a letter nor a blank, from the front of the text. */
static String next_run(String *text, bool of_letters)
{
    *text = ascii_trim(*text);
    size_t length = 0;
    while (length < text->length && !ascii_is_blank(text->data[length]) &&
           ascii_is_letter(text->data[length]) == of_letters)
        length++;
    String run = {text->data, length};
    *text = (String){text->data + length, text->length - length};
    return run;
}

static const IntervalUnit *find_unit_or_initial(Context *cx, String name)
{
    static const char *const initials[][2] = {{"Y", "YEAR"},   {"W", "WEEK"},   {"D", "DAY"},         {"H", "HOUR"},
                                              {"M", "MINUTE"}, {"S", "SECOND"}, {"MS", "MILLISECOND"}};
    for (size_t i = 0; i < COUNT_OF(initials); i++)
        if (ascii_equal_ignoring_case(name, string_of(initials[i][0])))
            return find_unit(cx, string_of(initials[i][1]));
    return find_unit(cx, name);
}

/* The quantity may have a fraction, if that comes to whole months or microseconds. */
static const Expr *interval_of_quantity(Context *cx, String quantity, const IntervalUnit *unit)
{
    int64_t millionths = 0;
    ParseStatus status = parse_interval(quantity, INTERVAL_FIELD_SECOND, INTERVAL_FIELD_SECOND, &millionths);
    Int128 scaled = (Int128)millionths * unit_length(unit), length = scaled / MICROS_PER_SECOND;
    if (status == PARSE_MALFORMED || scaled % MICROS_PER_SECOND != 0)
        return fail(cx, SQLSTATE_BAD_DATETIME, "'%.*s' is not an interval of %s", (int)quantity.length, quantity.data,
                    unit->name);
    if (status == PARSE_OVERFLOW || length != (int64_t)length)
        return fail(cx, SQLSTATE_INTERVAL_OVERFLOW, "the interval is out of range");
    return expr_constant(cx, interval_type(unit), (Value){.integer = (int64_t)length});
}

/* Takes a quantity with its unit, or a time such as 02:30:00, from the front of the text. */
static const Expr *next_interval_part(Context *cx, String *text)
{
    String quantity = next_run(text, false);
    size_t colons = 0;
    for (size_t i = 0; i < quantity.length; i++)
        colons += quantity.data[i] == ':';
    if (colons)
        return interval_of_text(cx, quantity, find_unit(cx, STRING("HOUR")),
                                find_unit(cx, string_of(colons == 1 ? "MINUTE" : "SECOND")));
    String name = next_run(text, true);
    if (name.length == 0)
        return fail(cx, SQLSTATE_SYNTAX, "each number of an interval needs a unit, as in '1 day'");
    const IntervalUnit *unit = find_unit_or_initial(cx, name);
    return unit ? interval_of_quantity(cx, quantity, unit) : NULL;
}

/* INTERVAL '1 day 2 hours' */
static const Expr *interval_of_words(Context *cx, String text)
{
    Value total = {0};
    const Expr *first = NULL;
    do {
        const Expr *part = next_interval_part(cx, &text);
        if (!part)
            return NULL;
        first = first ? first : part;
        if (part->type.id != first->type.id)
            return fail(cx, SQLSTATE_SYNTAX, "one interval cannot mix months with days");
        if (__builtin_add_overflow(total.integer, part->constant.integer, &total.integer))
            return fail(cx, SQLSTATE_INTERVAL_OVERFLOW, "the interval is out of range");
    } while (ascii_trim(text).length);
    return expr_constant(cx, first->type, total);
}

/* With `is_try`, text that is no interval gives NULL. */
static const Expr *interval_of(Context *cx, const Expr *quantity, const IntervalUnit *first, const IntervalUnit *last,
                               bool is_try)
{
    if (!quantity || failed(cx))
        return NULL;
    if (type_is_text(quantity->type) && quantity->kind == EXPR_CONSTANT && !quantity->constant.is_null) {
        const Expr *interval = interval_of_text(cx, quantity->constant.string, first, last);
        if (interval || !is_try || failed_with(cx, SQLSTATE_OUT_OF_MEMORY))
            return interval;
        context_clear_error(cx);
        return expr_null(cx, interval_type(first));
    }
    const Expr *(*cast)(Context *, const Expr *, Type) = is_try ? expr_try_cast : expr_cast;
    if (first != last || type_is_interval(quantity->type))
        return cast(cx, quantity, interval_type(first));
    if (!type_is_numeric(quantity->type))
        quantity = cast(cx, quantity, type_of(first->field == INTERVAL_FIELD_SECOND ? TYPE_DOUBLE : TYPE_BIGINT));
    Value one = {.integer = unit_length(first)};
    return expr_binary(cx, "*", expr_constant(cx, interval_type(first), one), quantity);
}

/* (a - b) DAY TO HOUR counts whole units of its last field. Seconds keep their fraction. */
static const Expr *bind_difference(Scope *scope, const AstExpr *ast, const IntervalUnit *last)
{
    Context *cx = scope->binder->cx;
    ExprList times = {0};
    if (!bind_operands(scope, ast->arguments, &times))
        return NULL;
    if (type_is_numeric(times.items[0]->type) || type_is_numeric(times.items[1]->type))
        return fail(cx, SQLSTATE_SYNTAX, "(a - b) %s subtracts two dates or times; as an alias, %s needs AS", ast->name,
                    ast->name);
    const IntervalUnit *unit = last->field == INTERVAL_FIELD_SECOND ? find_unit(cx, STRING("MICROSECOND")) : last;
    const Expr *arguments[] = {expr_text(cx, string_of(unit->name)), times.items[1], times.items[0]};
    return interval_of(cx, expr_call(cx, "TIMESTAMPDIFF", arguments, COUNT_OF(arguments)), unit, unit, false);
}

const Expr *bind_interval(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    const AstExpr *quantity = ast->arguments.items[0];
    if (!ast->name && (quantity->kind != AST_STRING || ast->flag))
        return fail(cx, SQLSTATE_NOT_SUPPORTED, "this cast needs the interval's unit, as in CAST(n AS INTERVAL DAY)");
    if (!ast->name)
        return interval_of_words(cx, quantity->text);
    const IntervalUnit *first = find_unit(cx, string_of(ast->name));
    const IntervalUnit *last = ast->last_unit ? find_unit(cx, string_of(ast->last_unit)) : first;
    if (!first || !last)
        return NULL;
    bool is_plain = first->multiple == first->divisor && last->multiple == last->divisor;
    if (first != last && (!is_plain || first->field > last->field || interval_type(first).id != interval_type(last).id))
        return fail(cx, SQLSTATE_SYNTAX, "there is no interval %s TO %s", first->name, last->name);
    if (ast->arguments.count == 2)
        return bind_difference(scope, ast, last);
    bool is_negated = quantity->kind == AST_OPERATOR && strcmp(quantity->name, "-") == 0 &&
                      quantity->arguments.count == 1 && quantity->arguments.items[0]->kind == AST_STRING;
    const Expr *interval = interval_of(cx, bind_operand(scope, is_negated ? quantity->arguments.items[0] : quantity),
                                       first, last, ast->flag);
    return is_negated ? expr_call(cx, "NEGATE", &interval, 1) : interval;
}

static const Expr *extract(Context *cx, const char *unit, const Expr *value)
{
    return expr_binary(cx, "EXTRACT", expr_text(cx, string_of(unit)), value);
}

const Expr *count_of_interval(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    const Expr *interval = bind_operand(scope, ast);
    if (!interval)
        return NULL;
    const IntervalUnit *unit = find_unit(cx, string_of(ast->name));
    const Expr *whole, *part;
    int64_t parts_in_whole = interval_field_units[INTERVAL_FIELD_SECOND];
    if (interval->type.id == TYPE_INTERVAL_YEAR_MONTH) {
        parts_in_whole = interval_field_units[INTERVAL_FIELD_YEAR];
        whole = extract(cx, "YEAR", interval);
        part = extract(cx, "MONTH", interval);
    } else {
        whole = extract(cx, "EPOCH", interval);
        part = expr_binary(cx, "MOD", extract(cx, "MICROSECOND", interval), expr_bigint(cx, parts_in_whole));
    }
    const Expr *length = expr_binary(cx, "+", expr_binary(cx, "*", whole, expr_bigint(cx, parts_in_whole)), part);
    return expr_binary(cx, "/", expr_cast(cx, length, type_of(TYPE_DECIMAL)), expr_bigint(cx, unit_length(unit)));
}

const Expr *drop_digits(Context *cx, const Expr *time, unsigned count)
{
    int64_t step = 1;
    while (count-- > 0)
        step *= 10;
    const Expr *microseconds = extract(cx, "MICROSECOND", time);
    const Expr *excess = expr_binary(cx, "MOD", microseconds, expr_bigint(cx, step));
    const IntervalUnit *unit = find_unit(cx, STRING("MICROSECOND"));
    return expr_binary(cx, "-", time, interval_of(cx, excess, unit, unit, false));
}
