#include "sql/syntax_error.h"

#include "base/buffer.h"
#include "sql/lexer.h"

enum {
    MAX_LISTED_TOKENS = 6,
    MAX_QUOTED_BYTES = 60
};

static bool includes(const int *tokens, int count, int token)
{
    for (int i = 0; i < count; i++)
        if (tokens[i] == token)
            return true;
    return false;
}

static void append_token(Context *cx, Buffer *message, int token)
{
    const char *name = token_name(token);
    buffer_printf(cx, message, token >= TOKEN_OPEN && token <= TOKEN_NULL_SAFE_EQUAL ? "\"%s\"" : "%s", name);
}

static void append_expected(Context *cx, Buffer *message, const int *expected, int count)
{
    if (includes(expected, count, TOKEN_NUMBER) && includes(expected, count, TOKEN_CASE)) {
        buffer_append_text(cx, message, "; expected an expression");
    } else if (includes(expected, count, TOKEN_QUOTED_NAME) && includes(expected, count, TOKEN_WINDOW)) {
        buffer_append_text(cx, message, "; expected a name");
    } else if (count > 0 && count <= MAX_LISTED_TOKENS && !includes(expected, count, TOKEN_END_OF_TEXT)) {
        for (int i = 0; i < count; i++) {
            buffer_append_text(cx, message, i == 0 ? "; expected " : i + 1 < count ? ", " : " or ");
            append_token(cx, message, expected[i]);
        }
    }
}

void report_syntax_error(Parser *parser, int token, Span span, const int *expected, int expected_count)
{
    Context *cx = parser->cx;
    Buffer message = buffer_for(cx);
    buffer_append_text(cx, &message, "syntax error at ");
    /* A string is never repeated, since it may be a password. */
    if (token == TOKEN_END_OF_TEXT || token == TOKEN_STRING || span.length > MAX_QUOTED_BYTES)
        append_token(cx, &message, token);
    else
        buffer_printf(cx, &message, token == TOKEN_QUOTED_NAME ? "%.*s" : "\"%.*s\"", (int)span.length,
                      (const char *)parser->text + span.offset);
    append_expected(cx, &message, expected, expected_count);
    if (token >= FIRST_KEYWORD && token <= LAST_RESERVED_KEYWORD &&
        includes(expected, expected_count, TOKEN_QUOTED_NAME))
        buffer_printf(cx, &message, " (%s is reserved: as a name it needs double quotes)", token_name(token));
    const char *text = buffer_finish_text(cx, &message);
    if (text)
        context_record_error(cx, span, SQLSTATE_SYNTAX, "%s", text);
}
