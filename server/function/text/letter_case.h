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
/* Converts them in one pass, so that the results usually lie one after another. `nulls` may be NULL. */
MUST_USE bool texts_in_case(Context *cx, Arena *arena, const String *texts, const uint8_t *nulls, size_t count,
                            LetterCase wanted, String *results);
