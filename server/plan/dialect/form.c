/* Finds the form of a node, and so whether a dialect has an expression. */
#include "plan/dialect/form.h"

#include <math.h>

enum {
    MAX_NATURAL = 1 << 30,
    MAX_WRITTEN_NODES = 20000, /* forms repeat operands, and sources limit a statement's length */
    MAX_DEPTH = 100,
    OVERFLOW_TEST_COPIES = 4
};

const Dialect *dialect_of(const Source *source)
{
    static const Dialect *const dialects[SOURCE_DIALECT_COUNT] = {
        [SOURCE_DIALECT_TRINO] = &trino_dialect,
        [SOURCE_DIALECT_SPARK] = &spark_dialect,
        [SOURCE_DIALECT_POSTGRESQL] = &postgresql_dialect,
        [SOURCE_DIALECT_GENERIC] = &generic_dialect,
    };
    return dialects[source->dialect];
}

static const Expr *named_call(Context *cx, const char *name, Type type, const Expr *const *operands, size_t count)
{
    const Function *function = arena_copy(cx, &(Function){name}, 1, sizeof(Function));
    const Expr *const *kept = count ? arena_copy(cx, operands, count, sizeof(const Expr *)) : NULL;
    return failed(cx) ? NULL
                      : arena_copy(cx, &(Expr){EXPR_CALL, type, kept, count, .function = function}, 1, sizeof(Expr));
}

const Expr *dialect_aggregate_call(Context *cx, const AggregateCall *call)
{
    const Aggregate *aggregate = call->aggregate;
    return named_call(cx, aggregate->function->name, aggregate->type, call->arguments, aggregate->argument_count);
}

const Expr *dialect_window_call(Context *cx, const WindowCall *call, Type type)
{
    if (call->function == WINDOW_AGGREGATE)
        return dialect_aggregate_call(cx, &call->aggregate);
    return named_call(cx, window_function_name(call->function), type, call->arguments.items, call->arguments.count);
}

const Expr *dialect_sort_key(Context *cx, const Expr *key)
{
    return key ? named_call(cx, "$SORT", key->type, &key, 1) : NULL;
}

const Expr *dialect_group_key(Context *cx, const Expr *key)
{
    return key ? named_call(cx, "$GROUP", key->type, &key, 1) : NULL;
}

const char *form_name(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_CALL:
        return expr->function->name;
    case EXPR_CAST:
        return expr->cast == CAST_TRY && !cast_is_lossless(expr->operands[0]->type, expr->type) ? "TRY_CAST" : "CAST";
    case EXPR_COMPARE:
        return comparison_text(expr->comparison);
    case EXPR_IN:
        return "IN";
    default:
        return NULL;
    }
}

static bool is_listed(const char *list, String word)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (string_equal((String){list, length}, word))
            return true;
    }
    return false;
}

static bool demands(uint32_t wanted, uint32_t demand)
{
    return (wanted & demand) == demand;
}

static bool operand_fits(const Expr *operand, uint32_t wanted)
{
    if (!(wanted >> operand->type.id & 1))
        return false;
    if (!demands(wanted, CONSTANT))
        return true;
    if (operand->kind != EXPR_CONSTANT || operand->constant.is_null)
        return false;
    int64_t number = operand->constant.integer;
    return !demands(wanted, NATURAL) || (number >= demands(wanted, POSITIVE) && number < MAX_NATURAL);
}

static bool operands_fit(const Form *form, const Expr *expr)
{
    size_t count = 0;
    while (count < COUNT_OF(form->operands) && form->operands[count])
        count++;
    bool repeats = count && demands(form->operands[count - 1], REPEATS);
    if (expr->operand_count < count || (expr->operand_count > count && !repeats))
        return false;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!operand_fits(expr->operands[i], form->operands[MIN(i, count - 1)]))
            return false;
    return true;
}

static bool form_fits(const Form *form, String name, const Expr *expr)
{
    return is_listed(form->names, name) && operands_fit(form, expr) &&
           (!form->result || form->result >> expr->type.id & 1) &&
           (!form->units || is_listed(form->units, expr->operands[0]->constant.string)) &&
           (!form->holds || form->holds(expr));
}

const Form *dialect_form(const Dialect *dialect, const Expr *expr)
{
    String name = string_of(form_name(expr));
    for (size_t i = 0; i < COUNT_OF(dialect->forms); i++)
        for (const Form *form = dialect->forms[i]; form && form->names; form++)
            if (form_fits(form, name, expr))
                return form->text ? form : NULL;
    return NULL;
}

bool overflows_silently(const Dialect *dialect, const Expr *expr)
{
    static const char names[] = "+,-,*,/,SUM,$SUM0,$SUM_WIDE,AVG,VAR_POP,VAR_SAMP,STDDEV_POP,STDDEV_SAMP";
    return dialect_has(dialect, DIALECT_SILENT_OVERFLOW) && expr->kind == EXPR_CALL && expr->type.id == TYPE_DOUBLE &&
           is_listed(names, string_of(expr->function->name)) && type_is_floating(expr->operands[0]->type);
}

bool overflow_passes_up(const Dialect *dialect, const Expr *call, size_t place)
{
    bool is_divisor = place == 1 && expr_is_call(call, "/");
    return !is_divisor && overflows_silently(dialect, call) && overflows_silently(dialect, call->operands[place]);
}

typedef struct Check {
    const Dialect *dialect;
    size_t nodes, depth;
} Check;

static bool has_node(Check *check, const Expr *expr, bool is_condition);

bool dialect_has_literal(const Dialect *dialect, Type type, Value value)
{
    if (type_is_floating(type) && !isfinite(value.real))
        return dialect->type_names[type.id] != NULL;
    if (!type_is_text(type) || value.string.length == 0)
        return dialect->type_names[type.id] || dialect->literals[type.id];
    return !memchr(value.string.data, '\0', value.string.length) &&
           (dialect->backslash != BACKSLASH_UNKNOWN || !memchr(value.string.data, '\\', value.string.length));
}

bool dialect_types_meet(Type a, Type b)
{
    return a.id == b.id || (type_is_exact_numeric(a) && type_is_exact_numeric(b)) ||
           (type_is_floating(a) && type_is_floating(b)) || (type_is_text(a) && type_is_text(b));
}

static bool has_operand(Check *check, const Expr *expr, size_t place)
{
    const Expr *operand = expr->operands[place];
    bool is_when = expr->kind == EXPR_CASE && place % 2 == 0 && place + 1 < expr->operand_count;
    if (is_when || expr->kind == EXPR_AND || expr->kind == EXPR_OR || expr->kind == EXPR_NOT)
        return has_node(check, operand, true);
    bool is_compared = expr->kind == EXPR_COMPARE || expr->kind == EXPR_IN;
    bool is_result = expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE;
    if ((is_compared && !dialect_types_meet(operand->type, expr->operands[0]->type)) ||
        (is_result && !dialect_types_meet(operand->type, expr->type)))
        return false;
    size_t before = check->nodes;
    if (!(expr->kind == EXPR_IS_NULL && operand->kind == EXPR_COLUMN) && !has_node(check, operand, false))
        return false;
    if (overflows_silently(check->dialect, operand) && !overflow_passes_up(check->dialect, expr, place))
        check->nodes = before + OVERFLOW_TEST_COPIES * (check->nodes - before);
    return check->nodes <= MAX_WRITTEN_NODES;
}

static bool has_operands(Check *check, const Expr *expr, size_t first)
{
    for (size_t i = first; i < expr->operand_count; i++)
        if (!has_operand(check, expr, i))
            return false;
    return true;
}

/* Visits an operand as often as it would be written. */
static bool has_form(Check *check, const Expr *expr)
{
    const Form *form = dialect_form(check->dialect, expr);
    if (!form)
        return false;
    for (const char *at = form->text; (at = strpbrk(at, "$%")); at += 2) {
        if (at[1] >= '1' && at[1] <= '9' && !has_operand(check, expr, (size_t)(at[1] - '1')))
            return false;
        if (strchr("*|+", at[1]) && !has_operands(check, expr, at[1] == '+'))
            return false;
    }
    return true;
}

/* It failed when it was folded here, and a source may raise that error though no row reaches it. */
static bool is_failing_constant(const Expr *expr)
{
    for (size_t i = 0; i < expr->operand_count; i++)
        if (expr->operands[i]->kind != EXPR_CONSTANT)
            return false;
    return expr_can_fail(expr);
}

static bool has_node(Check *check, const Expr *expr, bool is_condition)
{
    const Dialect *dialect = check->dialect;
    bool is_typed = is_condition ? expr->type.id == TYPE_BOOLEAN : dialect->type_names[expr->type.id] != NULL;
    if (!is_typed || ++check->nodes > MAX_WRITTEN_NODES || check->depth > MAX_DEPTH)
        return false;
    bool may_be_value = !is_condition || dialect_has(dialect, DIALECT_BOOLEANS);
    switch (expr->kind) {
    case EXPR_CONSTANT:
        if (expr->constant.is_null)
            return may_be_value;
        return dialect_has_literal(dialect, expr->type, expr->constant) &&
               !(type_is_floating(expr->type) && isnan(expr->constant.real));
    case EXPR_COLUMN:
        return may_be_value;
    case EXPR_PARAMETER:
    case EXPR_SUBQUERY:
        return false;
    default:
        break;
    }
    if (is_failing_constant(expr) || (!may_be_value && (expr->kind == EXPR_CASE || expr->kind == EXPR_COALESCE)))
        return false;
    check->depth++;
    bool has = form_name(expr) ? has_form(check, expr) : has_operands(check, expr, 0);
    check->depth--;
    return has;
}

bool dialect_has_value(const Dialect *dialect, const Expr *expr)
{
    return expr && has_node(&(Check){dialect}, expr, false);
}

bool dialect_has_condition(const Dialect *dialect, const Expr *expr)
{
    return expr && has_node(&(Check){dialect}, expr, true);
}
