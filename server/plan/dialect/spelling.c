/* Writes names, literals and forms. */
#include <inttypes.h>

#include "plan/clause_text.h"
#include "plan/dialect/form.h"
#include "shared/value_text.h"

/* With `escape` before each of the `special` bytes. */
static void write_escaped(Context *cx, Buffer *out, String text, const char *special, char escape)
{
    for (size_t i = 0; i < text.length; i++) {
        if (strchr(special, text.data[i]))
            buffer_append(cx, out, &escape, 1);
        buffer_append(cx, out, &text.data[i], 1);
    }
}

const char *source_quote_name(Context *cx, const Source *source, const char *name)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    const char quote[] = {source->name_quote, '\0'};
    if (!*quote && name[strspn(name, plain)])
        return fail(cx, SQLSTATE_NOT_SUPPORTED, "source \"%s\" has no way to quote the name \"%s\"", source->name,
                    name);
    Buffer out = buffer_for(cx);
    buffer_append_text(cx, &out, quote);
    write_escaped(cx, &out, string_of(name), quote, *quote);
    buffer_append_text(cx, &out, quote);
    return buffer_finish_text(cx, &out);
}

const char *source_table_name(Context *cx, const Source *source, const Table *table)
{
    const char *parts[] = {table->external.catalog, table->external.schema, table->external.name};
    Buffer out = buffer_for(cx);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *part = parts[i] ? source_quote_name(cx, source, parts[i]) : NULL;
        if (part)
            buffer_printf(cx, &out, "%s%s", out.length ? "." : "", part);
    }
    return buffer_finish_text(cx, &out);
}

static void write_type(const Dialect *dialect, const ExprWriter *writer, Type type)
{
    write_text(writer, dialect->type_names[type.id]);
    if (type.id == TYPE_DECIMAL)
        buffer_printf(writer->cx, writer->out, "(%" PRIu32 ",%u)", type.precision, type.scale);
}

static void end_cast(const Dialect *dialect, const ExprWriter *writer, Type type)
{
    write_text(writer, " AS ");
    write_type(dialect, writer, type);
    write_text(writer, ")");
}

static void write_string(const Dialect *dialect, const ExprWriter *writer, String text)
{
    bool needs_prefix =
        dialect->backslash == BACKSLASH_ESCAPES_AFTER_E && text.length && memchr(text.data, '\\', text.length);
    write_text(writer, needs_prefix ? "E'" : "'");
    if (needs_prefix || dialect->backslash == BACKSLASH_ESCAPES)
        write_escaped(writer->cx, writer->out, text, "\\'", '\\');
    else
        write_escaped(writer->cx, writer->out, text, "'", '\'');
    write_text(writer, "'");
}

/* Terminated. Bytes are in hexadecimal, and a boolean is a digit. */
static const char *value_text(Context *cx, Type type, Value value)
{
    if (type.id == TYPE_VARBINARY) {
        char *digits = arena_array(cx, char, 2 * value.string.length + 1);
        if (digits)
            format_hex(value.string, digits);
        return digits;
    }
    char room[VALUE_TEXT_SIZE];
    return arena_text(
        cx, (String){room, format_value(type.id == TYPE_BOOLEAN ? type_of(TYPE_INTEGER) : type, &value, room)});
}

/* A format with one %s. */
static void write_around(const ExprWriter *writer, const char *format, const char *text)
{
    const char *place = strstr(format, "%s");
    buffer_append(writer->cx, writer->out, format, (size_t)(place - format));
    write_text(writer, text);
    write_text(writer, place + 2);
}

void source_write_column(const Source *source, const ExprWriter *writer, const char *alias, ExternalColumn column)
{
    const char *name = source_quote_name(writer->cx, source, column.name);
    if (name)
        name = arena_printf(writer->cx, "%s.%s", alias, name);
    const Dialect *dialect = dialect_of(source);
    if (dialect->in_utc && strstr(column.type, " with time zone"))
        write_around(writer, dialect->in_utc, name);
    else
        write_around(writer, column.likeness == LIKENESS_PADDED ? dialect->unpadded : "%s", name);
}

static bool write_constant(const Dialect *dialect, const ExprWriter *writer, Type type, Value value)
{
    if (value.is_null && dialect_has(dialect, DIALECT_BARE_NULLS)) {
        write_text(writer, "NULL");
    } else if (!value.is_null && dialect->literals[type.id]) {
        write_around(writer, dialect->literals[type.id], value_text(writer->cx, type, value));
    } else if (value.is_null || type_is_floating(type) || (type.id == TYPE_DECIMAL && type.scale == 0)) {
        write_text(writer, "CAST(");
        if (value.is_null)
            write_text(writer, "NULL");
        else
            write_around(writer, "'%s'", value_text(writer->cx, type, value));
        end_cast(dialect, writer, type);
    } else if (type_is_text(type)) {
        write_string(dialect, writer, value.string);
    } else if (type_is_integer(type)) {
        write_text(writer, value_text(writer->cx, type, value));
    } else {
        return false;
    }
    return true;
}

static void write_as_result(const Dialect *dialect, const ExprWriter *writer, const Expr *operand, Type type)
{
    bool may_differ =
        type_is_integer(type) ? operand->kind != EXPR_CAST : type_is_text(type) && operand->kind == EXPR_CONSTANT;
    if (type_equal(operand->type, type) && !may_differ) {
        expr_write_operand(writer, operand);
        return;
    }
    write_text(writer, "CAST(");
    expr_write(writer, operand);
    end_cast(dialect, writer, type);
}

static void write_bare(const ExprWriter *writer, const Expr *constant)
{
    if (type_is_text(constant->type))
        buffer_append(writer->cx, writer->out, constant->constant.string.data, constant->constant.string.length);
    else
        buffer_printf(writer->cx, writer->out, "%" PRId64, constant->constant.integer);
}

static void write_operands(const ExprWriter *writer, const Expr *expr, size_t first, const char *separator)
{
    for (size_t i = first; i < expr->operand_count; i++) {
        write_text(writer, i > first ? separator : "");
        expr_write_operand(writer, expr->operands[i]);
    }
}

static void write_field(const Dialect *dialect, const ExprWriter *writer, const Expr *expr, CallClauses clauses,
                        char field)
{
    switch (field) {
    case '*':
    case '+':
    case '|':
        write_operands(writer, expr, field == '+', field == '|' ? " || " : ", ");
        break;
    case 'N':
        write_text(writer, form_name(expr));
        break;
    case 'T':
    case 'Q':
        write_type(dialect, writer, field == 'T' ? expr->type : rescaled_dividend(expr));
        break;
    case 'D':
        write_text(writer, clauses.distinct ? "DISTINCT " : "");
        break;
    case 'O':
        write_text(writer, clauses.over);
        break;
    default:
        expr_write_operand(writer, expr->operands[field - '1']);
    }
}

/* With no test for overflow. */
static void write_form(const Dialect *dialect, const ExprWriter *writer, const Expr *expr, CallClauses clauses)
{
    const Form *form = dialect_form(dialect, expr);
    if (!form) {
        context_record_error(writer->cx, (Span){0}, SQLSTATE_NOT_SUPPORTED, "the source has no %s", form_name(expr));
        return;
    }
    for (const char *at = form->text; *at; at++) {
        bool is_operand = (*at == '$' || *at == '%') && at[1] >= '1' && at[1] <= '9';
        if (is_operand && overflow_passes_up(dialect, expr, (size_t)(at[1] - '1'))) {
            write_text(writer, "(");
            write_form(dialect, writer, expr->operands[*++at - '1'], (CallClauses){0});
            write_text(writer, ")");
        } else if (*at == '$') {
            write_field(dialect, writer, expr, clauses, *++at);
        } else if (*at == '%') {
            write_as_result(dialect, writer, expr->operands[*++at - '1'], expr->type);
        } else if (*at == '#') {
            write_bare(writer, expr->operands[*++at - '1']);
        } else {
            buffer_append(writer->cx, writer->out, at, 1);
        }
    }
}

/* Only a finite number times 0 is 0. */
static void write_inputs_are_finite(const Dialect *dialect, const ExprWriter *writer, const Expr *call)
{
    for (size_t i = 0; i < call->operand_count; i++) {
        write_text(writer, i ? " AND " : "");
        if (overflow_passes_up(dialect, call, i)) {
            write_inputs_are_finite(dialect, writer, call->operands[i]);
        } else {
            expr_write_operand(writer, call->operands[i]);
            write_text(writer, " * 0 = 0");
        }
    }
}

/* A result that is not finite, from inputs that are, is cast to an integer, which fails. */
static void write_with_overflow_test(const Dialect *dialect, const ExprWriter *writer, const Expr *call,
                                     CallClauses clauses)
{
    bool is_aggregate = call->operand_count == 1;
    write_text(writer, "CASE WHEN (");
    write_form(dialect, writer, call, clauses);
    write_text(writer, is_aggregate ? ") * 0 <> 0 AND BOOL_AND(" : ") * 0 <> 0 AND (");
    write_inputs_are_finite(dialect, writer, call);
    write_text(writer, ")");
    write_text(writer, clauses.over);
    write_text(writer, " THEN CAST(");
    write_form(dialect, writer, call, clauses);
    write_text(writer, " AS INTEGER) ELSE ");
    write_form(dialect, writer, call, clauses);
    write_text(writer, " END");
}

bool dialect_write(const Dialect *dialect, const ExprWriter *writer, const Expr *expr, CallClauses clauses)
{
    if (expr->kind == EXPR_CONSTANT)
        return write_constant(dialect, writer, expr->type, expr->constant);
    if (!form_name(expr))
        return false;
    (overflows_silently(dialect, expr) ? write_with_overflow_test : write_form)(dialect, writer, expr, clauses);
    return true;
}
