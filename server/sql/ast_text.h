/* ast_text.h: a syntax tree as an outline, for EXPLAIN SYNTAX. */
#pragma once
#include "sql/statement.h"

/* A node on each line, and every line ends in a newline. Takes what EXPLAIN takes: a query or a write. */
MUST_USE const char *ast_to_text(Context *cx, const AstStatement *statement);
