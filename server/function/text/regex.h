/* regex.h: regular expressions, on PCRE2. A Regex belongs to one thread and recompiles only when its pattern changes.
 */
#pragma once
#include "base/buffer.h"

typedef struct Regex Regex;

typedef enum RegexSyntax {
    REGEX_PERL,
    REGEX_SIMILAR /* SQL's SIMILAR TO, which must match the whole text */
} RegexSyntax;

/* Freed with cx. */
MUST_USE Regex *regex_new(Context *cx);

/* `options` is the escape character for REGEX_SIMILAR, and otherwise any of the letters i, c, m, n, s, x and g. */
MUST_USE bool regex_use(Regex *regex, RegexSyntax syntax, String pattern, String options);

/* Looks from a byte offset. False if there is no match, or on failure: a match that takes too many steps is 54001. */
bool regex_find(Regex *regex, String text, size_t offset);

uint32_t regex_group_count(const Regex *regex);

/* A group of the latest match, 0 being all of it. False if the group took no part. */
bool regex_group(const Regex *regex, String text, uint32_t number, String *group);

/* An empty buffer that keeps its room from row to row. The next regex_use may overwrite it. */
Buffer *regex_scratch(Regex *regex);
