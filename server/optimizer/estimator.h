/* estimator.h: estimates of rows and distinct values, from the tables' statistics. Nodes are estimated from the leaves
 * up, and each leaves here what it tells of its columns. Columns are taken to be uniform and independent.
 * An estimate steers a choice between equivalent plans and never proves anything. */
#pragma once
#include "plan/rel.h"

#define MAX_ESTIMATED_ROWS 1e30 /* keeps products finite */

typedef struct ColumnEstimate {
    /* The values that the column ranges over, given the filters on the column itself. Joins divide by this. */
    double distinct;
    double null_share;
    double min, max; /* in the column's physical form; only if has_range */
    bool has_range;
    bool is_scanned; /* a run-time filter on it would reach a scan */
    /* The node that brought it in, and the rows left there, which bound all that node's columns together. */
    const Rel *origin;
    double origin_rows;
    const ScanColumn *unread; /* whose statistics have not been asked for yet */
} ColumnEstimate;

typedef struct BufferEstimate {
    uint32_t id;
    const Rel *definition;
} BufferEstimate;

/* Start it zeroed, with its context. */
typedef struct Estimator {
    Context *cx;
    LIST(ColumnEstimate *) columns; /* by id */
    LIST(BufferEstimate) buffers;
    ColumnEstimate spare; /* stands in for a column that memory ran out for */
} Estimator;

/* Never NULL. */
ColumnEstimate *estimator_column(Estimator *estimator, ColumnId id);
/* The node with estimated_rows set, to `rows` if that is above 0. Its inputs have theirs. Passes NULL on. */
const Rel *estimate_node(Estimator *estimator, const Rel *rel, double rows);

/* Before its filters. */
double scan_row_count(const Rel *scan);
/* The values that the expression ranges over, and those of them that rows still have. */
double estimate_distinct(Estimator *estimator, const Expr *expr);
double estimate_present(Estimator *estimator, const Expr *expr);
double estimate_groups(Estimator *estimator, ExprList keys, double rows);
