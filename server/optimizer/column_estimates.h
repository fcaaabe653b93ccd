/* column_estimates.h: what is estimated of each column so far, and what follows for expressions of them. Columns are
 * taken to be uniform and independent. */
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

/* These two never give NULL. */
ColumnEstimate *estimator_define(Estimator *estimator, ColumnId id, ColumnEstimate estimate);
ColumnEstimate *estimator_column(Estimator *estimator, ColumnId id);

/* The values that the expression ranges over, and those of them that rows still have. */
double estimate_distinct(Estimator *estimator, const Expr *expr);
double estimate_present(Estimator *estimator, const Expr *expr);
double estimate_groups(Estimator *estimator, ExprList keys, double rows);

/* The value's place on a line. False for text, NULL and values that are not finite. */
bool value_as_number(Type type, Value value, double *number);
