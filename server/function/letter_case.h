/* letter_case.h: upper and lower case by Unicode's one-to-one mappings, whatever the locale. */
#pragma once
#include "base/context.h"

typedef enum LetterCase {
    CASE_LOWER,
    CASE_UPPER,
    CASE_INITIALS /* upper for the first letter or digit of each run of them, lower for the rest */
} LetterCase;

/* The result lies in the arena. */
MUST_USE bool text_in_case(Context *cx, Arena *arena, String text, LetterCase wanted, String *result);
/* Texts that lie one after another are converted in one pass, and still lie so afterwards. */
MUST_USE bool texts_in_case(Context *cx, Arena *arena, const String *texts, size_t count, LetterCase wanted,
                            String *results);
