/* domain_join.h: general decorrelation. The domain is the distinct values of the outer columns that a query reads.
 * It is joined in below the lowest nodes that read them, and every node above works within each value: the values are
 * added to group keys, partitions and join conditions. */
#pragma once
#include "plan/rel.h"

typedef struct OuterDomain {
    uint32_t buffer;    /* holds the outer rows */
    ColumnList columns; /* as the query names them; at least one */
    const uint32_t *positions;
    /* The last column is a guard. Only rows where it is TRUE count, and what can fail sees rows only through them. */
    bool is_guarded;
} OuterDomain;

/* The rows that the query, in normal form, has for each value of the domain. `values` receives the further columns
 * that hold that value. */
const Rel *query_over_domain(Context *cx, const Rel *query, const OuterDomain *domain, ColumnList *values);

/* The column of an aggregate's results, or, where an outer join padded it, the aggregate's value over no rows. */
const Expr *aggregate_or_empty(Context *cx, const AggregateCall *call, Column result);
