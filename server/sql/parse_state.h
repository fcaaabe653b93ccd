/* parse_state.h: what the lexer, the grammar and the node builders share during one parse. Private to this floor. */
#pragma once
#include "sql/parser.h"

/* The location of a grammar symbol. It also carries the depth of the symbol's tree, which builders raise and check. */
typedef struct Place {
    Span span;
    uint32_t depth;
} Place;

typedef struct Parser {
    Context *cx;
    ParseOptions options;

    const unsigned char *text, *end, *cursor; /* a terminated copy */
    const unsigned char *counted;             /* line and column are those of this byte */
    uint32_t line, column;
    int first_token; /* tells the grammar what to read; 0 once taken */
    int last_token;
    bool follows_difference; /* the next token comes straight after (a - b) */
    bool counts_table_rows;  /* COUNT(t.*) has been read */

    AstStatement *statement; /* the one being read */
    bool has_hint;           /* its model_priority came from a hint, which outranks a comment */
    AstStatementList statements;
    AstName interval_fields[2];  /* of the type just read, which a Type cannot hold */
    uint8_t dropped_digits;      /* likewise: how many of the six after the second */
    AstCallClauses lost_clauses; /* takes what is written to a call that could not be made */
    union {
        const AstQuery *query;
        const AstExpr *expr;
        const AstTable *table;
        Type type;
    } result;
} Parser;

/* Reads MODEL_PRIORITY from a hint, or CubePriority from a line comment, into the current statement. */
void read_hint(Parser *parser, String comment);
void read_priority_comment(Parser *parser, String comment);
