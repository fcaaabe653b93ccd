/* Numbers, intervals, casts and parameters. */
#include "plan/binding.h"
#include "shared/ascii.h"
#include "shared/value_text.h"

static const Expr *bind_exact_number(Context *cx, String digits, bool negative)
{
    unsigned precision, scale;
    Wide parsed;
    if (measure_decimal(digits, &precision, &scale) == PARSE_OVERFLOW ||
        parse_decimal(digits, precision, scale, ROUND_HALF_AWAY, &parsed) == PARSE_OVERFLOW)
        return fail(cx, SQLSTATE_OUT_OF_RANGE, "a number may have at most %d digits, or else needs an exponent",
                    DECIMAL_MAX_PRECISION);
    Int128 number;
    memcpy(&number, &parsed, sizeof number);
    number = negative ? -number : number;
    Type type = type_with_nullable(type_decimal(precision, scale), false);
    if (!memchr(digits.data, '.', digits.length) && number == (int64_t)number)
        type = (Type){.id = number == (int32_t)number ? TYPE_INTEGER : TYPE_BIGINT};
    Value value = physical_of(type) == PHYSICAL_INT128 ? (Value){.wide = number} : (Value){.integer = (int64_t)number};
    return expr_constant(cx, type, value);
}

const Expr *bind_number(Context *cx, String digits, bool negative)
{
    int64_t whole;
    if (parse_integer(digits, &whole) == PARSE_OK && whole <= INT32_MAX)
        return expr_constant(cx, (Type){.id = TYPE_INTEGER}, (Value){.integer = negative ? -whole : whole});
    if (!strpbrk(digits.data, "eE"))
        return bind_exact_number(cx, digits, negative);
    double real;
    if (parse_double(digits, &real) == PARSE_OVERFLOW)
        return fail(cx, SQLSTATE_OUT_OF_RANGE, "the number is too large for a DOUBLE");
    return expr_constant(cx, (Type){.id = TYPE_DOUBLE}, (Value){.real = negative ? -real : real});
}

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

static String next_word(String *text)
{
    *text = ascii_trim(*text);
    String word = {text->data, 0};
    while (word.length < text->length && !ascii_is_blank(word.data[word.length]))
        word.length++;
    *text = (String){text->data + word.length, text->length - word.length};
    return word;
}

/* INTERVAL '1 day 2 hours' */
static const Expr *interval_of_words(Context *cx, String text)
{
    Value total = {0};
    const IntervalUnit *first = NULL;
    do {
        String quantity = next_word(&text);
        const IntervalUnit *unit = find_unit(cx, next_word(&text));
        const Expr *part = unit ? interval_of_text(cx, quantity, unit, unit) : NULL;
        if (!part)
            return NULL;
        first = first ? first : unit;
        if (part->type.id != interval_type(first).id)
            return fail(cx, SQLSTATE_SYNTAX, "one interval cannot mix months with days");
        if (__builtin_add_overflow(total.integer, part->constant.integer, &total.integer))
            return fail(cx, SQLSTATE_INTERVAL_OVERFLOW, "the interval is out of range");
    } while (text.length);
    return expr_constant(cx, interval_type(first), total);
}

static const Expr *interval_of(Context *cx, const Expr *quantity, const IntervalUnit *first, const IntervalUnit *last)
{
    if (!quantity)
        return NULL;
    if (type_is_text(quantity->type) && quantity->kind == EXPR_CONSTANT && !quantity->constant.is_null)
        return interval_of_text(cx, quantity->constant.string, first, last);
    if (first != last || type_is_interval(quantity->type))
        return expr_cast(cx, quantity, interval_type(first));
    if (!type_is_numeric(quantity->type))
        quantity = expr_cast(cx, quantity, type_of(first->field == INTERVAL_FIELD_SECOND ? TYPE_DOUBLE : TYPE_BIGINT));
    Value one = {.integer = interval_field_units[first->field] * first->multiple / first->divisor};
    return expr_binary(cx, "*", expr_constant(cx, interval_type(first), one), quantity);
}

const Expr *bind_interval(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    const AstExpr *quantity = ast->arguments.items[0];
    if (!ast->name)
        return interval_of_words(cx, quantity->text);
    const IntervalUnit *first = find_unit(cx, string_of(ast->name));
    const IntervalUnit *last = ast->last_unit ? find_unit(cx, string_of(ast->last_unit)) : first;
    if (!first || !last)
        return NULL;
    bool is_plain = first->multiple == first->divisor && last->multiple == last->divisor;
    if (first != last && (!is_plain || first->field > last->field || interval_type(first).id != interval_type(last).id))
        return fail(cx, SQLSTATE_SYNTAX, "there is no interval %s TO %s", first->name, last->name);
    bool is_negated = quantity->kind == AST_OPERATOR && strcmp(quantity->name, "-") == 0 &&
                      quantity->arguments.count == 1 && quantity->arguments.items[0]->kind == AST_STRING;
    const Expr *interval =
        interval_of(cx, bind_operand(scope, is_negated ? quantity->arguments.items[0] : quantity), first, last);
    return is_negated ? expr_call(cx, "NEGATE", &interval, 1) : interval;
}

/* Every time is held to the microsecond, so a cast to TIMESTAMP(3) takes away the last digits. */
static const Expr *drop_digits(Context *cx, const Expr *time, unsigned count)
{
    int64_t step = 1;
    while (count-- > 0)
        step *= 10;
    const Expr *microseconds = expr_binary(cx, "EXTRACT", expr_text(cx, STRING("MICROSECOND")), time);
    const Expr *excess = expr_binary(cx, "MOD", microseconds, expr_bigint(cx, step));
    const IntervalUnit *unit = find_unit(cx, STRING("MICROSECOND"));
    return expr_binary(cx, "-", time, interval_of(cx, excess, unit, unit));
}

const Expr *bind_cast(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    Type type = ast->type;
    if (type_is_datetime(type))
        type = type_of(scope->binder->is_phoenix && type.id == TYPE_DATE ? TYPE_TIMESTAMP : type.id);
    const Expr *cast = (ast->flag ? expr_try_cast : expr_cast)(cx, bind_operand(scope, ast->arguments.items[0]), type);
    return type_is_datetime(type) && ast->type.scale ? drop_digits(cx, cast, ast->type.scale) : cast;
}

const Expr *bind_parameter(Binder *binder, const AstExpr *ast)
{
    if (ast->parameter >= binder->options.parameter_count)
        return fail(binder->cx, SQLSTATE_WRONG_PARAMETER_COUNT, "parameter %u has no value", ast->parameter + 1);
    if (binder->options.parameters)
        return binder->options.parameters[ast->parameter];
    return expr_parameter(binder->cx, ast->parameter, type_of(TYPE_NULL));
}

void infer_parameters(Binder *binder, const Expr *expr)
{
    const Expr *inner = expr->kind == EXPR_CAST ? expr->operands[0] : expr;
    if (inner->kind == EXPR_PARAMETER) {
        Type type = inner->type.id == TYPE_NULL ? expr->type : inner->type;
        if (type.id != TYPE_NULL)
            binder->parameter_types[inner->parameter] = type_with_nullable(type, true);
        return;
    }
    for (size_t i = 0; i < expr->operand_count; i++)
        infer_parameters(binder, expr->operands[i]);
}
