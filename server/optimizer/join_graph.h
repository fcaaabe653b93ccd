/* join_graph.h: a tree of joins, taken apart into relations and the predicates between them.
 *
 * Inner joins may be put together in any order. The right input of a LEFT, SINGLE, SEMI, ANTI or MARK join is an
 * attached relation: it is joined only by its own join, to any plan that has the relations which that join requires.
 * A predicate that can fail requires all the relations that were below it, so it never sees more rows than it did.
 * FULL joins and volatile conditions end a graph. */
#pragma once
#include "optimizer/column_set.h"
#include "optimizer/estimator.h"

enum {
    MAX_RELATIONS = 128 /* joins past this many form graphs of their own */
};

typedef UInt128 RelationSet;

static inline RelationSet relation_bit(size_t relation)
{
    return (RelationSet)1 << relation;
}

static inline bool relations_within(RelationSet part, RelationSet whole)
{
    return (part & ~whole) == 0;
}

/* One operand of an equality that can be a hash key. */
typedef struct KeySide {
    const Expr *expr;
    RelationSet relations;
    double distinct, present;
    bool takes_filter; /* a run-time filter on it reaches a scan */
} KeySide;

typedef LIST(KeySide) KeySideList;

/* Columns of different relations that are all equal. Any two of them can join. */
typedef struct KeyClass {
    KeySideList members;
    RelationSet relations;
} KeyClass;

typedef struct Predicate {
    const Expr *expr;
    RelationSet required;
    double selectivity;
    bool is_key;
    KeySide sides[2]; /* if is_key */
} Predicate;

typedef LIST(Predicate) PredicateList;

/* Two relations that join on several columns, which then are seldom independent. */
typedef struct CompositeKey {
    RelationSet relations;
    double correction; /* multiplies the rows that independence gives */
} CompositeKey;

typedef struct Relation {
    const Rel *rel; /* planned and estimated */
    ColumnSet columns;
    /* For an attached relation: */
    const Rel *join;
    RelationSet required;
    PredicateList keys; /* each with the relation's own side second */
    double match_share; /* of left rows that find a match */
    double matches_per_row;
} Relation;

typedef struct JoinGraph {
    LIST(Relation) relations;
    LIST(KeyClass) classes;
    PredicateList predicates; /* those that can fail are in their order of evaluation */
    LIST(CompositeKey) composites;
} JoinGraph;

typedef const Rel *(*RelationPlanner)(Estimator *estimator, const Rel *rel);

/* Whether the node, a join or a filter over one, can be the top of a graph. */
bool starts_join_graph(Context *cx, const Rel *rel);
MUST_USE bool join_graph_build(Estimator *estimator, const Rel *top, RelationPlanner plan_relation, JoinGraph *graph);
