/* syntax_error.h: the message for a token that the grammar cannot take. Private to this floor. */
#pragma once
#include "sql/parse_state.h"

void report_syntax_error(Parser *parser, int token, Span span, const int *expected, int expected_count);
