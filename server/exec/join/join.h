/* join.h: the two operators of a join.
 *
 * The join itself is a stage. It first builds a table of the right input and hands its keys, as filters, to the scans
 * on the left; then left batches probe it. If the right input outgrows the budget, both inputs are instead split by
 * hash into partitions on disk.
 *
 * The tail is a source that runs after all the left rows. It yields the right rows that an outer join still owes, or
 * joins the partitions, one pair at a time. */
#pragma once
#include "exec/join/join_probe.h"
#include "exec/splitter.h"

typedef struct JoinOperator {
    Operator base;
    JoinPlan plan;
    RightSummary summary;
    atomic_bool is_partitioned;
    JoinTable table;      /* unless partitioned */
    JoinTable *kept;      /* where it stays from one round of a recursion to the next; may be NULL */
    bool is_done_by_scan; /* the key filter leaves exactly the rows that the join would yield */
} JoinOperator;

typedef struct JoinLane {
    Splitter left, right;
    JoinProbe *probe;
} JoinLane;

/* Its rows go to the join's consumer. */
MUST_USE Operator *join_tail_new(JoinOperator *join);
