/* lexer.h: tokens for the grammar. Private to this floor. */
#pragma once
#include "sql/grammar.h"

/* The next token. After a failure, which is recorded, TOKEN_SQL_error. */
int sql_lex(SQL_STYPE *value, Place *place, Parser *parser);

/* The keyword's token, or TOKEN_WORD. `word` is in upper case. */
int keyword_find(String word);

/* The grammar declares the keywords in three runs: reserved, not usable as a bare alias, and free. */
enum {
    FIRST_KEYWORD = TOKEN_ALL,
    LAST_RESERVED_KEYWORD = TOKEN_WITH,
    LAST_CLAUSE_KEYWORD = TOKEN_WITHOUT,
    LAST_KEYWORD = TOKEN_WORK
};

/* A keyword's spelling, or what a message calls any other token. */
const char *token_name(int token);
