/* token_text.h: from a token as written to its value, terminated and in cx's arena. Private to this floor.
 * On failure the result has no data. */
#pragma once
#include "sql/parser.h"

/* `quoted` includes its opening and closing marks; a doubled closing mark stands for one. */
String unquote(Context *cx, String quoted);

/* `text` is valid UTF-8. CASING_DEFAULT changes nothing. */
String change_case(Context *cx, String text, NameCasing casing);

/* The content of X'...' */
String decode_hexadecimal(Context *cx, Span span, String digits);

/* The content of U&'...', with its \XXXX and \+XXXXXX escapes. */
String decode_unicode_escapes(Context *cx, Span span, String text);
