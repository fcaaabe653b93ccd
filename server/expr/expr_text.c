#include "expr/expr_text.h"

#include <math.h>

#include "expr/node.h"
#include "function/decimal.h"
#include "shared/value_text.h"

enum {
    BRIEF_ITEMS = 10
};

static void put(const ExprWriter *writer, const char *text)
{
    buffer_append_text(writer->cx, writer->out, text);
}

static void put_string(const ExprWriter *writer, String text)
{
    buffer_append(writer->cx, writer->out, text.data, text.length);
}

static void write_quoted(const ExprWriter *writer, String text)
{
    put(writer, "'");
    for (const char *quote; text.length > 0 && (quote = memchr(text.data, '\'', text.length));) {
        size_t length = (size_t)(quote - text.data) + 1;
        put_string(writer, (String){text.data, length});
        put(writer, "'");
        text = (String){text.data + length, text.length - length};
    }
    put_string(writer, text);
    put(writer, "'");
}

static void write_binary(const ExprWriter *writer, String bytes)
{
    put(writer, "X'");
    char *digits = buffer_extend(writer->cx, writer->out, 2 * bytes.length);
    if (digits)
        format_hex(bytes, digits);
    put(writer, "'");
}

static void write_number(const ExprWriter *writer, Type type, Value value, String text)
{
    if (type_is_floating(type) && !isfinite(value.real)) {
        write_quoted(writer, text);
        return;
    }
    put_string(writer, text);
    if (type.id == TYPE_DOUBLE && !memchr(text.data, 'E', text.length) && !writer->brief)
        put(writer, "E0");
}

/* Whether the literal, read back, would compute differently from a value of the type. */
static bool needs_cast(Type type, Value value)
{
    if (value.is_null)
        return type.id != TYPE_NULL;
    if (type.id == TYPE_BIGINT)
        return value.integer == (int32_t)value.integer;
    return (type.id == TYPE_DECIMAL && type.scale == 0) || type.id == TYPE_REAL ||
           (type.id == TYPE_DOUBLE && !isfinite(value.real));
}

static void write_literal(const ExprWriter *writer, Type type, Value value)
{
    char room[VALUE_TEXT_SIZE];
    if (value.is_null) {
        put(writer, "NULL");
    } else if (type.id == TYPE_BOOLEAN) {
        put(writer, value.integer ? "TRUE" : "FALSE");
    } else if (type_is_text(type)) {
        write_quoted(writer, value.string);
    } else if (type.id == TYPE_VARBINARY) {
        write_binary(writer, value.string);
    } else if (type_is_numeric(type)) {
        write_number(writer, type, value, (String){room, format_value(type, &value, room)});
    } else {
        put(writer, type_table[type.id].literal_prefix);
        put_string(writer, (String){room, format_value(type, &value, room)});
        put(writer, type_table[type.id].literal_suffix);
    }
}

void value_write(const ExprWriter *writer, Type type, Value value)
{
    bool is_cast = !writer->brief && needs_cast(type, value);
    put(writer, is_cast ? "CAST(" : "");
    write_literal(writer, type, value);
    if (is_cast)
        buffer_printf(writer->cx, writer->out, " AS %s)", TYPE_TEXT(type));
}

static void write_list(const ExprWriter *writer, const Expr *const *items, size_t count)
{
    size_t shown = writer->brief ? MIN(count, BRIEF_ITEMS) : count;
    for (size_t i = 0; i < shown; i++) {
        put(writer, i ? ", " : "");
        expr_write(writer, items[i]);
    }
    if (shown < count)
        buffer_printf(writer->cx, writer->out, ", and %zu more", count - shown);
}

static bool is_negative_number(const Expr *expr)
{
    if (expr->kind != EXPR_CONSTANT || expr->constant.is_null || !type_is_numeric(expr->type))
        return false;
    return type_is_floating(expr->type) ? signbit(expr->constant.real) : exact_of(expr->type, expr->constant) < 0;
}

static bool is_operator(const Expr *expr)
{
    return expr->kind == EXPR_CALL && expr->function->syntax && strchr("$-", expr->function->syntax[0]);
}

static bool is_predicate(const Expr *expr)
{
    return node_is_predicate(expr) || (expr->kind == EXPR_SUBQUERY && expr->subquery.kind == SUBQUERY_SOME) ||
           (is_operator(expr) && expr->type.id == TYPE_BOOLEAN);
}

static void write_enclosed_if(const ExprWriter *writer, const Expr *expr, bool enclosed)
{
    put(writer, enclosed ? "(" : "");
    expr_write(writer, expr);
    put(writer, enclosed ? ")" : "");
}

void expr_write_operand(const ExprWriter *writer, const Expr *expr)
{
    write_enclosed_if(writer, expr, is_predicate(expr) || is_operator(expr) || is_negative_number(expr));
}

static void write_compared(const ExprWriter *writer, const Expr *expr)
{
    write_enclosed_if(writer, expr, is_predicate(expr));
}

/* In a syntax, $1 is an argument and #1 one that is a bare word. */
static void write_syntax(const ExprWriter *writer, const Expr *expr)
{
    for (const char *at = expr->function->syntax; *at; at++) {
        if (*at != '$' && *at != '#') {
            put_string(writer, (String){at, 1});
            continue;
        }
        const Expr *operand = expr->operands[at[1] - '1'];
        if (*at++ == '#')
            put_string(writer, operand->constant.string);
        else
            expr_write_operand(writer, operand);
    }
}

static void write_name(const ExprWriter *writer, const char *name)
{
    buffer_printf(writer->cx, writer->out, name[0] == '$' && !writer->brief ? "\"%s\"(" : "%s(", name);
}

static void write_case(const ExprWriter *writer, const Expr *expr)
{
    put(writer, "CASE");
    for (size_t i = 0; i < expr->operand_count; i++) {
        put(writer, i == expr->operand_count - 1 ? " ELSE " : i % 2 ? " THEN " : " WHEN ");
        expr_write(writer, expr->operands[i]);
    }
    put(writer, " END");
}

static void write_connected(const ExprWriter *writer, const Expr *expr)
{
    for (size_t i = 0; i < expr->operand_count; i++) {
        const Expr *operand = expr->operands[i];
        put(writer, i == 0 ? "" : expr->kind == EXPR_AND ? " AND " : " OR ");
        write_enclosed_if(writer, operand, operand->kind == EXPR_AND || operand->kind == EXPR_OR);
    }
}

static void write_not(const ExprWriter *writer, const Expr *operand)
{
    put(writer, operand->kind == EXPR_IS_NULL ? "" : "NOT ");
    write_compared(writer, operand->kind == EXPR_IS_NULL ? operand->operands[0] : operand);
    put(writer, operand->kind == EXPR_IS_NULL ? " IS NOT NULL" : "");
}

static void write_call(const ExprWriter *writer, const char *name, const Expr *expr)
{
    write_name(writer, name);
    write_list(writer, expr->operands, expr->operand_count);
    put(writer, ")");
}

/* A constant that is compared takes its type from the other side again. */
static void write_side(const ExprWriter *writer, const Expr *side)
{
    if (side->kind == EXPR_CONSTANT && type_is_exact_numeric(side->type))
        write_literal(writer, side->type, side->constant);
    else
        write_compared(writer, side);
}

const char *comparison_text(Comparison comparison)
{
    static const char *const texts[] = {"=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM", "IS DISTINCT FROM"};
    return texts[comparison];
}

void expr_write(const ExprWriter *writer, const Expr *expr)
{
    if (writer->write_foreign && writer->write_foreign(writer, expr))
        return;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        value_write(writer, expr->type, expr->constant);
        break;
    case EXPR_COLUMN:
    case EXPR_SUBQUERY:
        writer->write_reference(writer, expr);
        break;
    case EXPR_PARAMETER:
        put(writer, "?");
        break;
    case EXPR_CALL:
        if (expr->function->syntax)
            write_syntax(writer, expr);
        else
            write_call(writer, expr->function->name, expr);
        break;
    case EXPR_CAST:
        put(writer, expr->cast == CAST_TRY ? "TRY_CAST(" : "CAST(");
        expr_write(writer, expr->operands[0]);
        buffer_printf(writer->cx, writer->out, " AS %s)", TYPE_TEXT(expr->type));
        break;
    case EXPR_COMPARE:
        write_side(writer, expr->operands[0]);
        buffer_printf(writer->cx, writer->out, " %s ", comparison_text(expr->comparison));
        write_side(writer, expr->operands[1]);
        break;
    case EXPR_AND:
    case EXPR_OR:
        write_connected(writer, expr);
        break;
    case EXPR_NOT:
        write_not(writer, expr->operands[0]);
        break;
    case EXPR_IS_NULL:
        write_compared(writer, expr->operands[0]);
        put(writer, " IS NULL");
        break;
    case EXPR_CASE:
        write_case(writer, expr);
        break;
    case EXPR_COALESCE:
        write_call(writer, "COALESCE", expr);
        break;
    case EXPR_IN:
        write_compared(writer, expr->operands[0]);
        put(writer, " IN (");
        write_list(writer, expr->operands + 1, expr->operand_count - 1);
        put(writer, ")");
        break;
    }
}

void aggregate_call_write(const ExprWriter *writer, const AggregateCall *call)
{
    const Aggregate *aggregate = call->aggregate;
    write_name(writer, aggregate->function->name);
    put(writer, call->distinct ? "DISTINCT " : aggregate->argument_count == 0 ? "*" : "");
    write_list(writer, call->arguments, aggregate->argument_count - aggregate->order.count);
    for (size_t i = 0; i < aggregate->order.count; i++) {
        SortColumn key = aggregate->order.keys[i];
        put(writer, i ? ", " : ") WITHIN GROUP (ORDER BY ");
        expr_write(writer, call->arguments[key.column]);
        put(writer, key.descending ? " DESC" : "");
        put(writer, key.nulls_first ? " NULLS FIRST" : " NULLS LAST");
    }
    put(writer, ")");
    if (call->filter) {
        put(writer, " FILTER (WHERE ");
        expr_write(writer, call->filter);
        put(writer, ")");
    }
}
