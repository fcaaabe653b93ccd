/* placer.h: what the files of the push-down planner share. It goes up the tree and decides where each node runs. What
 * a source runs is held in a REL_REMOTE, which takes in the node above it whenever that can go too. */
#pragma once
#include "catalog/snapshot.h"
#include "optimizer/tree.h"
#include "plan/dialect/dialect.h"

/* A WITH whose definition goes along with each statement that reads it. */
typedef struct SentBuffer {
    uint32_t id;
    const Rel *definition; /* a REL_REMOTE */
} SentBuffer;

typedef struct Placer {
    Context *cx;
    const Snapshot *snapshot;
    bool hides_rows;
    ColumnSet opaque; /* columns whose values a source can only pass on */
    ColumnSet plain;  /* those that come from a table as they are, and are not opaque */
    LIST(SentBuffer) buffers;
} Placer;

/* A tree of inner joins, taken apart. */
typedef struct InnerJoins {
    RelList leaves;
    ExprList conjuncts;
} InnerJoins;

/* The result has the node's columns and maybe more, in any order. NULL on failure. */
const Rel *place(Placer *placer, const Rel *rel);
/* These take the node's inputs as they were placed. */
const Rel *place_inner_joins(Placer *placer, InnerJoins *tree);
const Rel *place_other_join(Placer *placer, const Rel *join, const Rel *left, const Rel *right);
const Rel *place_filter(Placer *placer, const Rel *input, ExprList conjuncts);
const Rel *place_aggregate(Placer *placer, const Rel *aggregate, const Rel *input);
/* NULL if no source can do a part of it. */
const Rel *place_partial_aggregate(Placer *placer, const Rel *rel, const Rel *input);
const Rel *place_window(Placer *placer, const Rel *window, const Rel *input);

static inline bool is_remote(const Rel *rel)
{
    return rel && rel->kind == REL_REMOTE;
}

static inline bool is_external_scan(const Rel *rel)
{
    return rel->kind == REL_SCAN && rel->scan.table && table_is_external(rel->scan.table);
}

static inline bool share_a_source(const Rel *a, const Rel *b)
{
    return is_remote(a) && is_remote(b) && a->remote.source->id == b->remote.source->id;
}

static inline const Dialect *remote_dialect(const Rel *remote)
{
    return dialect_of(remote->remote.source);
}

/* The node, which has one input, over the plan of `remote`, and run at its source. */
static inline const Rel *sent_over(Context *cx, const Rel *rel, const Rel *remote)
{
    return rel ? rel_remote(cx, remote->remote.source, rel_with_input(cx, rel, remote->remote.plan)) : NULL;
}

/* These give the expression as it must be sent, or NULL if it cannot be. */
const Expr *sent_value(Placer *placer, const Dialect *dialect, const Expr *expr);
const Expr *sent_condition(Placer *placer, const Dialect *dialect, const Expr *expr);
const Expr *sent_group_key(Placer *placer, const Dialect *dialect, const Expr *expr);
/* These are false if some part cannot be sent. */
bool sent_call(Placer *placer, const Dialect *dialect, const AggregateCall *call, AggregateCall *sent);
bool sent_order(Placer *placer, const Dialect *dialect, SortKeyList order, SortKeyList *sent);

/* Or not at all. Such an error is too far off for any condition to be meant as a shield against it. */
bool fails_only_past_38_digits(const Expr *expr);

typedef struct Conjuncts {
    ExprList there, here;
} Conjuncts;

/* Divides the conjuncts of a condition on the rows of `rows`, a plan that the source runs. */
Conjuncts divide_conjuncts(Placer *placer, const Dialect *dialect, const Rel *rows, ExprList conjuncts);
