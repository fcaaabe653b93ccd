#include "sql/build.h"
#include "sql/lexer.h"

static bool start(Parser *parser, Context *cx, String text, const ParseOptions *options, int first_token)
{
    if (text.length > SQL_MAX_STATEMENT_BYTES)
        return reject(cx, SQLSTATE_LIMIT_EXCEEDED, "a statement may have at most %d MB", SQL_MAX_STATEMENT_BYTES >> 20);
    const unsigned char *copy = (const unsigned char *)arena_text(cx, text);
    if (!copy)
        return false;
    *parser = (Parser){.cx = cx,
                       .options = options ? *options : (ParseOptions){0},
                       .text = copy,
                       .end = copy + text.length,
                       .cursor = copy,
                       .counted = copy,
                       .line = 1,
                       .column = 1,
                       .first_token = first_token};
    return first_token != TOKEN_READ_STATEMENTS || statement_begin(parser);
}

static bool run(Parser *parser, Context *cx, String text, const ParseOptions *options, int first_token)
{
    return start(parser, cx, text, options, first_token) && sql_parse(parser) == 0 && !failed(cx);
}

bool sql_same_tokens(Context *cx, String a, String b)
{
    Parser first, second;
    if (!start(&first, cx, a, NULL, 0) || !start(&second, cx, b, NULL, 0))
        return false;
    for (;;) {
        SQL_STYPE one, other;
        Place place;
        int token = sql_lex(&one, &place, &first);
        if (token != sql_lex(&other, &place, &second) || token == TOKEN_PARAMETER || failed(cx))
            return false;
        if (token == TOKEN_END_OF_TEXT)
            return true;
        if ((token == TOKEN_WORD || token == TOKEN_QUOTED_NAME) && strcmp(one.name.text, other.name.text) != 0)
            return false;
        if (token >= TOKEN_NUMBER && token <= TOKEN_BINARY && !string_equal(one.text, other.text))
            return false;
    }
}

bool parse_statements(Context *cx, String text, const ParseOptions *options, AstStatementList *statements)
{
    Parser parser;
    if (!run(&parser, cx, text, options, TOKEN_READ_STATEMENTS))
        return false;
    *statements = parser.statements;
    return true;
}

const AstStatement *parse_statement(Context *cx, String text, const ParseOptions *options)
{
    AstStatementList statements;
    if (!parse_statements(cx, text, options, &statements))
        return NULL;
    if (statements.count == 0)
        return fail(cx, SQLSTATE_SYNTAX, "the statement is empty");
    if (statements.count > 1)
        return fail_at(cx, statements.items[1]->span, SQLSTATE_SYNTAX, "only one statement is allowed here");
    return statements.items[0];
}

const AstQuery *parse_query(Context *cx, String text)
{
    Parser parser;
    return run(&parser, cx, text, NULL, TOKEN_READ_QUERY) ? parser.result.query : NULL;
}

const AstExpr *parse_expression(Context *cx, String text)
{
    Parser parser;
    return run(&parser, cx, text, NULL, TOKEN_READ_EXPRESSION) ? parser.result.expr : NULL;
}

const AstTable *parse_from_clause(Context *cx, String text)
{
    Parser parser;
    return run(&parser, cx, text, NULL, TOKEN_READ_TABLES) ? parser.result.table : NULL;
}

bool parse_type(Context *cx, String text, Type *type)
{
    Parser parser;
    if (!run(&parser, cx, text, NULL, TOKEN_READ_TYPE))
        return false;
    *type = parser.result.type;
    return true;
}

#define STATEMENT_NAME(NAME) #NAME,

const char *statement_kind_name(Context *cx, StatementKind kind)
{
    static const char *const names[] = {AST_STATEMENT_KINDS(STATEMENT_NAME)};
    char *name = arena_text(cx, string_of(names[kind]));
    for (char *gap = name; gap && (gap = strchr(gap, '_'));)
        *gap = ' ';
    return name;
}
