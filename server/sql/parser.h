/* parser.h: SQL text to syntax trees. Any thread may parse. The trees live in cx's arena and point into the text only
 * through AstStatement.source. A syntax error is 42000 with its position; text past a limit is 54001. */
#pragma once
#include "sql/statement.h"

enum {
    SQL_MAX_STATEMENT_BYTES = 16 << 20,
    SQL_MAX_NAME_BYTES = 1024,
    /* Of any tree, so that later stages may recurse. Chains of AND, OR or UNION, and lists, count as one level. */
    SQL_MAX_DEPTH = 1000,
    SQL_QUERY_LEVELS = 4 /* a query becomes several operators, each a level for the stages that recurse over plans */
};

typedef enum NameCasing {
    CASING_DEFAULT, /* unquoted names to upper case; quoted names unchanged */
    CASING_UNCHANGED,
    CASING_UPPER,
    CASING_LOWER
} NameCasing;

/* Calcite's connection properties. Double quotes and back ticks always quote a name. Zeroed means the defaults. */
typedef struct ParseOptions {
    NameCasing unquoted_casing, quoted_casing;
    bool bracket_quotes; /* [name] */
} ParseOptions;

typedef LIST(const AstStatement *) AstStatementList;

/* Any number of statements, separated by semicolons. `options` may be NULL. */
MUST_USE bool parse_statements(Context *cx, String text, const ParseOptions *options, AstStatementList *statements);

/* Exactly one statement. */
MUST_USE const AstStatement *parse_statement(Context *cx, String text, const ParseOptions *options);

/* For stored text: a view, a default, a policy, the FROM clause of a model (without the word FROM), a type. */
MUST_USE const AstQuery *parse_query(Context *cx, String text);
MUST_USE const AstExpr *parse_expression(Context *cx, String text);
MUST_USE const AstTable *parse_from_clause(Context *cx, String text);
MUST_USE bool parse_type(Context *cx, String text, Type *type);

/* Part of the statement's text, to be stored: spelled so that it means the same under the default options. */
MUST_USE const char *statement_portable_text(Context *cx, const AstStatement *statement, Span span);

/* The length of the text up to and including its first semicolon outside quotes and comments; 0 if it has none. */
size_t sql_statement_length(String text);

/* Whether the text holds nothing but white space, comments and semicolons. */
bool sql_is_blank(String text);

/* Whether the texts differ only in spacing, comments and the case of unquoted words. Parameters always differ. */
bool sql_same_tokens(Context *cx, String a, String b);

/* The name as SQL text: in double quotes, unless it reads back the same without them. */
MUST_USE const char *sql_quote_name(Context *cx, const char *name);

/* The string as an SQL literal. */
MUST_USE const char *sql_quote_string(Context *cx, String text);

/* "CREATE TABLE" for STATEMENT_CREATE_TABLE. */
MUST_USE const char *statement_kind_name(Context *cx, StatementKind kind);
