/* expr_index.h: numbers distinct expressions in the order that they are first seen. */
#pragma once
#include "expr/expr.h"

typedef struct ExprIndex {
    const Expr **exprs; /* by number */
    size_t count;
    uint32_t *slots; /* a number plus 1; NULL while a search from the start is cheaper than hashing */
    size_t slot_mask;
} ExprIndex;

/* With room for `capacity` expressions. */
MUST_USE bool expr_index_init(Context *cx, ExprIndex *index, size_t capacity);
/* The number of an equal expression, or else the next one. */
size_t expr_index_add(ExprIndex *index, const Expr *expr);
/* The number of an equal expression, or -1. */
ptrdiff_t expr_index_find(const ExprIndex *index, const Expr *expr);
