/* Changes one token of a statement so that it mostly still parses, which changing bytes seldom does. */
#include <ctype.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "expr/expr.h"
#include "tests/fuzz/fuzz.h"

/* clang-format off */
static const char *const literals[] = {
    "NULL", "TRUE", "0", "1", "-1", "2", "38", "-39", "64", "2147483647", "-2147483648", "9223372036854775807",
    "(-9223372036854775807 - 1)", "0.5", "-0.000000000000000001", "99999999999999999999999999999999999999",
    "-0.99999999999999999999999999999999999999", "1e308", "-5e-324", "CAST('NaN' AS DOUBLE)", "CAST('-inf' AS REAL)",
    "''", "' '", "'%_'", "'é😀'", "'(a)|\\1'", "'DAY'", "'yyyy-MM-dd'", "'Asia/Tokyo'", "'12'", "X''", "X'FF00'",
    "DATE '0001-01-01'", "DATE '9999-12-31'", "TIME '23:59:59.999999'", "TIMESTAMP '9999-12-31 23:59:59.999999'",
    "INTERVAL '-1' DAY", "INTERVAL '9999' YEAR(4)",
};
static const char *const types[] = {
    "BOOLEAN", "TINYINT", "INTEGER", "BIGINT", "DECIMAL", "DECIMAL(18, 18)", "DECIMAL(38, 0)", "DECIMAL(38, 37)", "REAL",
    "DOUBLE", "CHAR(1)", "VARCHAR", "VARBINARY", "DATE", "TIME", "TIMESTAMP", "INTERVAL DAY TO SECOND",
};
static const char *const operators[] = {"+", "-", "*", "/", "%", "||", "=", "<", "<>", "AND", "OR", "LIKE"};
static const char *const windows[] = {"", "", "", "", " OVER ()", " OVER (ORDER BY 1 ROWS 1 PRECEDING)"};
/* clang-format on */

typedef struct Mutation {
    Context cx;
    String sql;
    unsigned seed;
    Buffer out;
} Mutation;

static size_t below(Mutation *mutation, size_t limit)
{
    return (size_t)rand_r(&mutation->seed) % limit;
}

#define ANY(mutation, list) (list)[below(mutation, COUNT_OF(list))]

static const char *any_function(Mutation *mutation)
{
    const char *name = NULL;
    while (!name || !isalpha((unsigned char)*name))
        name = builtin_name(below(mutation, 1024));
    return name;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

/* The length of the word, number or quoted text that starts there, or else 1. */
static size_t token_length(String sql, size_t start)
{
    size_t end = start + 1;
    if (sql.data[start] == '\'') {
        while (end < sql.length && sql.data[end++] != '\'')
            continue;
    } else {
        while (is_in_word(sql.data[start]) && end < sql.length && is_in_word(sql.data[end]))
            end++;
    }
    return end - start;
}

/* A literal, a name or a function's name. The scripts write keywords in capitals. NULL data if there is none. */
static String any_operand(Mutation *mutation)
{
    String sql = mutation->sql, chosen = {0};
    for (size_t at = 0, seen = 0; at < sql.length; at += token_length(sql, at)) {
        String token = {sql.data + at, token_length(sql, at)};
        bool is_called = at + token.length < sql.length && token.data[token.length] == '(';
        bool is_operand =
            is_in_word(*token.data) ? is_called || !isupper((unsigned char)*token.data) : *token.data == '\'';
        bool names_script = at == strlen("--");
        if (is_operand && !names_script && below(mutation, ++seen) == 0)
            chosen = token;
    }
    return chosen;
}

static void put_operand(Mutation *mutation)
{
    String operand = below(mutation, 3) ? string_of(ANY(mutation, literals)) : any_operand(mutation);
    buffer_append(&mutation->cx, &mutation->out, operand.data, operand.length);
}

static void put_replacement(Mutation *mutation, String old)
{
    Context *cx = &mutation->cx;
    Buffer *out = &mutation->out;
    switch (below(mutation, 5)) {
    case 0:
        buffer_printf(cx, out, "CAST(%.*s AS %s)", (int)old.length, old.data, ANY(mutation, types));
        break;
    case 1:
        buffer_printf(cx, out, "(%.*s %s ", (int)old.length, old.data, ANY(mutation, operators));
        put_operand(mutation);
        buffer_append_text(cx, out, ")");
        break;
    case 2:
        buffer_printf(cx, out, "%s(%.*s", any_function(mutation), (int)old.length, old.data);
        for (size_t more = below(mutation, 3); more > 0; more--) {
            buffer_append_text(cx, out, ", ");
            put_operand(mutation);
        }
        buffer_printf(cx, out, ")%s", ANY(mutation, windows));
        break;
    default:
        put_operand(mutation);
    }
}

size_t mutate_sql(char *sql, size_t length, size_t capacity, unsigned seed)
{
    Mutation mutation = {.sql = {sql, length}, .seed = seed};
    String old = any_operand(&mutation);
    if (!old.data)
        return length;
    size_t start = (size_t)(old.data - sql), end = start + old.length;
    buffer_append(&mutation.cx, &mutation.out, sql, start);
    if (end < length && sql[end] == '(')
        buffer_append_text(&mutation.cx, &mutation.out, any_function(&mutation));
    else
        put_replacement(&mutation, old);
    if (buffer_append(&mutation.cx, &mutation.out, sql + end, length - end) && mutation.out.length <= capacity)
        memcpy(sql, mutation.out.data, length = mutation.out.length);
    buffer_free(&mutation.out);
    return length;
}
