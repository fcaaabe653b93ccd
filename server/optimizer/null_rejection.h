/* null_rejection.h: what is certain of an expression when all the columns of a set are NULL, as they are in a row
 * that an outer join padded. False means "not proved". */
#pragma once
#include "optimizer/column_set.h"

bool expr_is_null_when(const Expr *expr, ColumnSet nulls);
/* The condition cannot be TRUE. */
bool expr_rejects_nulls(const Expr *condition, ColumnSet nulls);
