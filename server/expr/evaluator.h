/* evaluator.h: the one evaluator of expressions, a batch at a time.
 *
 * Errors belong to surviving rows: CASE, COALESCE, AND and OR evaluate an operand that can fail only for the rows
 * that need it, and work done per dictionary entry raises an error only when a row selects that entry. */
#pragma once
#include "expr/expr.h"
#include "vector/vector.h"

/* Holds caches and scratch memory, so each thread makes its own. It lives in cx and reports errors to it. */
typedef struct Evaluator Evaluator;

/* `layout` names the columns of the batches to come, in order. Common sub-expressions are computed once. Cheap: a
 * small query makes several. */
MUST_USE Evaluator *evaluator_new(Context *cx, const Expr *const *exprs, size_t count, ColumnIdList layout);

/* Fills one result for each expression. Results have any shape, may be the input's own vectors, and last until the
 * next call or the end of the input, whichever is first. */
MUST_USE bool evaluator_run(Evaluator *evaluator, const Batch *input, Vector *results);

/* For an evaluator of one BOOLEAN expression: writes the numbers of the rows where it is TRUE, ascending.
 * `rows` has room for VECTOR_CAPACITY. */
MUST_USE bool evaluator_select(Evaluator *evaluator, const Batch *input, uint32_t *rows, size_t *count);

/* The value, in cx's arena, of an expression that reads no column. */
MUST_USE bool evaluate_constant(Context *cx, const Expr *expr, Value *value);
