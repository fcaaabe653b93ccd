/* clause_text.h: the parts of a plan that EXPLAIN and the SQL writer spell alike. Failures are left in writer->cx. */
#pragma once
#include "expr/expr_text.h"
#include "plan/rel.h"

void write_text(const ExprWriter *writer, const char *text);
/* Separated by commas. */
void write_exprs(const ExprWriter *writer, ExprList exprs);
/* NULLS FIRST and LAST are left out of brief text where they are the default. */
void write_sort_keys(const ExprWriter *writer, SortKeyList order);
/* (a, b), (a), () */
void write_grouping_sets(const ExprWriter *writer, const RelAggregate *aggregate);
void write_over_clause(const ExprWriter *writer, const RelWindow *window, const WindowCall *call);
/* The call with its OVER clause. */
void write_window_call(const ExprWriter *writer, const RelWindow *window, const WindowCall *call);
