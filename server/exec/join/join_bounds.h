/* join_bounds.h: what a join's condition, apart from its hash keys, says of which right rows can match a left row.
 *
 * Each comparison between the two sides becomes a bound on 64-bit words: the right row's word is at most the left
 * row's. A way to match is two bounds: the ends of a range, or an equality's hash and its complement. An OR gives a way
 * for each operand. Bounds only narrow the search; the condition still decides each pair. */
#pragma once
#include "exec/operator.h"
#include "expr/evaluator.h"

enum {
    BOUNDS_PER_WAY = 2,
    MOST_WAYS = 8
};

typedef struct Bound {
    bool is_hashed, is_reversed;
} Bound;

typedef struct JoinBounds {
    LIST(Bound) bounds;   /* way after way; none if the condition has no use */
    ExprList operands[2]; /* of the left side, then the right: for each bound its value, then its error or NULL */
} JoinBounds;

MUST_USE bool join_bounds_find(Context *cx, const Expr *condition, ColumnList left, JoinBounds *bounds);

/* Evaluates one side's operands for a batch. Bound b's word for a row goes to words[b * stride + row]. */
MUST_USE bool join_bounds_words(Context *cx, Arena *scratch, const JoinBounds *bounds, bool is_right,
                                Evaluator *operands, const Batch *rows, uint64_t *words, size_t stride);
