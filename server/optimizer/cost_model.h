/* cost_model.h: what the executor spends on a plan, in about nanoseconds on one core.
 *
 * A join holds its build side in memory and streams its probe side past it. The keys that it holds also filter the
 * probe side's scan, which saves all the work between that scan and the join on the rows that are dropped. So a plan's
 * cost has a part that a later join can shrink, by a filter on the plan's first relation, and a part that it cannot. */
#pragma once
#include "optimizer/join_graph.h"

typedef struct JoinOrder {
    RelationSet relations;
    RelationSet driver;  /* the relation whose rows stream through the whole plan */
    const Relation *one; /* if the plan is a single relation */
    double rows, width;
    double fixed_cost, stream_cost;
    /* For a join: */
    const struct JoinOrder *probe, *build;
    const Relation *attached; /* whose join it is; NULL for an inner join */
    double unfiltered_rows;   /* before the predicates that are due */
    bool has_predicate;
} JoinOrder;

static inline double join_order_cost(const JoinOrder *plan)
{
    return plan->fixed_cost + plan->stream_cost;
}

/* Whether the predicate is due at the join of these two sets, and no earlier. */
static inline bool predicate_is_due(const Predicate *predicate, RelationSet first, RelationSet second)
{
    return relations_within(predicate->required, first | second) && !relations_within(predicate->required, first) &&
           !relations_within(predicate->required, second);
}

JoinOrder plan_one_relation(const JoinGraph *graph, size_t relation);
/* The cheaper way round to join two plans. False if they may not be joined yet. */
bool plan_join(const JoinGraph *graph, const JoinOrder *first, const JoinOrder *second, JoinOrder *join);

double aggregate_cost(const RelAggregate *aggregate, double input_rows, double groups);
