/* decorrelate.h: joins a query to the outer rows whose columns it reads, without running it once for each of them.
 * Where the correlation is in conjuncts that can rise to the top, they become the join's condition. Otherwise the query
 * is computed once for all the distinct outer values (domain_join.h). */
#pragma once
#include "plan/rel.h"

typedef struct DependentJoin {
    JoinKind kind; /* INNER, LEFT, SINGLE, SEMI, ANTI or MARK */
    const Rel *query;
    const Expr *condition;
    const Expr *test; /* these two for JOIN_MARK */
    Column mark;
    /* May be NULL. Outer rows for which it is not TRUE need no answer, and must cause no error. */
    const Expr *guard;
} DependentJoin;

/* The outer plan and the query are in normal form, and so is the result. Passes a failure on. */
const Rel *join_dependent(Context *cx, const Rel *outer, const DependentJoin *join);

/* The rows of a domain's buffer have the same ids in its definition as in its scan, because renaming them at each of
 * many sub-queries would take cubic time. This makes ids unique again, once all are joined. */
const Rel *separate_buffer_ids(Context *cx, const Rel *plan);
