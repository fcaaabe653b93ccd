/* join_plan.h: how one join runs: its hash keys, the rest of its condition, and where each column comes from. */
#pragma once
#include "exec/join/join_bounds.h"

/* A column of the left input, or of the rows that the right side stores. */
typedef struct JoinColumn {
    bool is_right;
    size_t place;
} JoinColumn;

/* Some columns of the two sides, for matching pairs of rows. */
typedef struct JoinRow {
    JoinColumn *columns;
    ColumnIdList layout;
} JoinRow;

typedef struct JoinPlan {
    JoinKind kind;
    size_t key_count;
    ExprList left_keys;
    bool *matches_null; /* for each key */
    ExprList stored;    /* over the right input: the keys, then the other columns that are read */
    Physical *stored_physicals;
    bool *is_read; /* for each of `stored`: whether it is yielded or tested, besides being a key */

    const Expr *residual;  /* NULL if the keys are the whole condition */
    const Expr *mark_test; /* tried on each pair; NULL if there is none or it is the key */
    bool key_is_mark_test;
    JoinRow tested;    /* what those two read */
    JoinBounds bounds; /* of the residual */

    ColumnList columns;
    JoinRow output; /* all of `columns` but the mark */
    Operator *left, *right;
} JoinPlan;

/* Compiles both inputs too. */
MUST_USE bool join_plan_compile(Runtime *runtime, const Rel *rel, ColumnIdList needed, JoinPlan *plan);

static inline bool join_yields_pairs(JoinKind kind)
{
    return kind == JOIN_INNER || kind == JOIN_LEFT || kind == JOIN_RIGHT || kind == JOIN_FULL || kind == JOIN_SINGLE;
}

/* Whether left rows with no match have no effect on the result. */
static inline bool join_drops_unmatched_left(JoinKind kind)
{
    return kind == JOIN_INNER || kind == JOIN_SEMI || kind == JOIN_RIGHT || kind == JOIN_RIGHT_SEMI ||
           kind == JOIN_RIGHT_ANTI;
}

/* Whether right rows are yielded after the last left row, according to whether they matched. */
static inline bool join_yields_right_last(JoinKind kind)
{
    return kind == JOIN_RIGHT || kind == JOIN_FULL || kind == JOIN_RIGHT_SEMI || kind == JOIN_RIGHT_ANTI;
}
