/* redaction.h: how much of a statement may be kept in a log, a history or a system view. */
#pragma once
#include "sql/statement.h"

/* The start of the text, up to where it could hold a secret. `ast` is NULL for text that did not parse. */
String text_without_secrets(const AstStatement *ast, String text);
