/* key_code.h: packs the keys of a group into one integer that sorts as they do. Grouping and sorting millions of rows
 * by that is several times faster than by several columns of text.
 *
 * Each key is a digit of a mixed-radix number: its rank among the values that it can take, with NULL last. */
#pragma once
#include "expr/expr.h"
#include "vector/vector.h"

typedef struct KeyDigit {
    Function encoder;      /* first, so that its kernel can find the rest */
    int64_t lowest;        /* of an integer key */
    Dictionary dictionary; /* of a text key: sorted, and ending in NULL */
    int64_t radix, stride; /* the radix counts NULL */
} KeyDigit;

/* Start it zeroed, and add the keys from the most significant on. */
typedef struct KeyCode {
    LIST(KeyDigit *) digits;
    double span; /* the product of the radixes, once there is a digit */
} KeyCode;

/* These return false, with no error, if the code would no longer fit a BIGINT. */
MUST_USE bool key_code_add_integers(Context *cx, KeyCode *code, int64_t lowest, int64_t highest);
/* The values are distinct and ascending, none is NULL, and their text lasts as long as the code. */
MUST_USE bool key_code_add_texts(Context *cx, KeyCode *code, const Value *values, size_t count);

/* The code of the keys, one for each digit. A value that its digit lacks raises an error. */
const Expr *key_code_expr(Context *cx, const KeyCode *code, ExprList keys);

/* A vector for each key, in the arena. */
MUST_USE bool key_code_decode(Context *cx, Arena *arena, const KeyCode *code, const Vector *codes, size_t count,
                              Vector *keys);
