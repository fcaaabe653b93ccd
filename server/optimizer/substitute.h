/* substitute.h: replaces the columns that an expression reads. Passes a NULL expression on. */
#pragma once
#include "plan/rel.h"

/* Column i stands for exprs[i], as in a projection. Other columns stand for themselves. */
typedef struct Substitution {
    ColumnList columns;
    const Expr *const *exprs;
} Substitution;

static inline Substitution substitution_of_project(const Rel *project)
{
    return (Substitution){project->columns, project->exprs};
}

/* From each of `from` to the column at the same place in `to`. On failure it is empty and cx has the error. */
Substitution substitution_of_columns(Context *cx, ColumnList from, ColumnList to);

const Expr *expr_substitute(Context *cx, const Expr *expr, Substitution substitution);
/* The same in each of a node's own expressions. */
const Rel *rel_substitute(Context *cx, const Rel *rel, Substitution substitution);

/* The expression, cast if need be, to stand where one of a type with the same physical form and scale stood. */
const Expr *expr_in_place_of(Context *cx, const Expr *expr, Type type);
