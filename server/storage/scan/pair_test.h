/* pair_test.h: a comparison between two PHYSICAL_INT64 columns of a part, such as commit_date < receipt_date. */
#pragma once
#include "expr/expr.h"
#include "storage/column.h"
#include "storage/scan/selection.h"

/* Whether the condition is one, of two different columns, that NULL never passes. */
bool condition_is_pair(const Expr *condition);

void pair_test_apply(Comparison comparison, const PartColumn *left, const PartColumn *right, size_t block,
                     Selection *selection);
