/* key_code.h: packs the keys of a group into one integer that sorts as they do. Grouping and sorting millions of rows
 * by that is several times faster than by several columns of text, and a short code can address an array.
 *
 * Each key is a digit of a mixed-radix number: its rank among the values that it can take, with NULL last.
 *
 * The keys that come from one lookup table can be made a family. Each digit then counts only the values that the table
 * has beside those of the family's earlier digits: 10 cities of a nation, not all 250. A family's share of the code is
 * worked out once for each row of its table, before the join. */
#pragma once
#include "expr/expr.h"
#include "vector/vector.h"

typedef struct KeyFamily KeyFamily;

typedef struct KeyDigit {
    Function encoder;        /* first, so that its kernel can find the rest */
    int64_t lowest;          /* of an integer key */
    Dictionary dictionary;   /* of a text key: sorted, and ending in NULL */
    int64_t radix, weight;   /* the ranks, with NULL's, and what the encoder multiplies one by */
    int64_t places, stride;  /* the same in the code */
    size_t role;             /* of the key's table in the model */
    const KeyFamily *family; /* may be NULL */
    /* In a family, the combinations of values form a tree, with a level for each digit. */
    const struct KeyDigit *parent;
    uint32_t *first_children; /* this level's first node under each of the parent's */
    uint32_t *ranks;          /* of each node */
} KeyDigit;

struct KeyFamily {
    Function encoder;
    size_t role, count;
    int64_t *sums;   /* of the digits' weighted ranks, for each combination; ascending */
    int64_t *shares; /* of the code, for each */
};

/* Start it zeroed, add the keys from the most significant on, then any families, and finish it. */
typedef struct KeyCode {
    LIST(KeyDigit *) digits;
    LIST(KeyFamily *) families;
    double span; /* the codes lie below it */
} KeyCode;

/* These return false, with no error, if the code would no longer fit a BIGINT. */
MUST_USE bool key_code_add_integers(Context *cx, KeyCode *code, size_t role, int64_t lowest, int64_t highest);
/* The values are distinct and ascending, none is NULL, and their text lasts as long as the code. */
MUST_USE bool key_code_add_texts(Context *cx, KeyCode *code, size_t role, const Value *values, size_t count);

/* Below, there is a key for each digit, and a value that its digit lacks raises an error. */

/* The sum of the weighted ranks of one role's keys; NULL if it has none. */
const Expr *key_code_role_sum(Context *cx, const KeyCode *code, ExprList keys, size_t role);

/* `sums` are all the values of that expression, distinct and ascending. */
MUST_USE bool key_code_add_family(Context *cx, KeyCode *code, size_t role, const Value *sums, size_t count);

void key_code_finish(KeyCode *code);

/* The code is the sum of each family's share and of the other keys', which is NULL if there are none. */
const Expr *key_code_family_share(Context *cx, const KeyCode *code, const KeyFamily *family, ExprList keys);
const Expr *key_code_other_share(Context *cx, const KeyCode *code, ExprList keys);

/* A vector for each key, in the arena. */
MUST_USE bool key_code_decode(Context *cx, Arena *arena, const KeyCode *code, const Vector *codes, size_t count,
                              Vector *keys);
