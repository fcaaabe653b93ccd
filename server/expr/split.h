/* split.h: an aggregate call as partial results that can be stored, or computed below a join, and rolled up later.
 *
 *     AVG(x)  =  $MEAN(SUM(s), $SUM0(n))  over rows of  s = SUM(x), n = COUNT(x)
 *
 * However the rows are divided, the finished value and its type are those of the direct call, up to the last bits of
 * floating-point sums. A partial sum has room for billions of rows of its argument's greatest value. */
#pragma once
#include "expr/expr.h"

enum {
    SPLIT_MAX_PARTS = 3
};

typedef struct SplitPart {
    /* Over the source rows, with the call's FILTER. Calls share parts: compare them with aggregate_call_equal. */
    AggregateCall partial;
    /* Takes one argument of the partial's type and gives that type again, so it can be applied any number of times, or
     * not at all. It skips NULLs, and over no rows gives what the partial would. */
    const Aggregate *rollup;
} SplitPart;

typedef struct AggregateSplit {
    AggregateCall whole;
    SplitPart parts[SPLIT_MAX_PARTS];
    size_t count; /* 0 if the call cannot be split: DISTINCT that matters, LISTAGG, ARG_MIN and the like */
} AggregateSplit;

MUST_USE bool aggregate_split(Context *cx, const AggregateCall *call, AggregateSplit *split);

/* The call's value, from an expression for each part's rolled-up value. */
const Expr *aggregate_split_finish(Context *cx, const AggregateSplit *split, const Expr *const *parts);

/* The call that rolls up a column of the part's values. */
MUST_USE bool split_part_rollup(Context *cx, const SplitPart *part, const Expr *stored, AggregateCall *call);
