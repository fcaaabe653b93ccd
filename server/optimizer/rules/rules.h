/* rules.h: the rewrites, each in the file of its name, which states its identity and conditions. A rule returns the
 * node itself when it does not apply, and NULL on failure. */
#pragma once
#include "optimizer/column_set.h"

typedef const Rel *(*Rule)(Context *cx, const Rel *rel);

/* Normalising rules, which the rule planner offers each node of their kind. */
const Rel *compare_with_extreme(Context *cx, const Rel *join);
const Rel *filter_below_project(Context *cx, const Rel *filter);
const Rel *filter_below_sort(Context *cx, const Rel *filter);
const Rel *inline_with(Context *cx, const Rel *with);
const Rel *join_on_one_row(Context *cx, const Rel *join);
const Rel *left_join_to_anti(Context *cx, const Rel *filter);
const Rel *limit_below_project(Context *cx, const Rel *limit);
const Rel *merge_filters(Context *cx, const Rel *filter);
const Rel *merge_limits(Context *cx, const Rel *limit);
const Rel *merge_project_into_aggregate(Context *cx, const Rel *aggregate);
const Rel *merge_projects(Context *cx, const Rel *project);
const Rel *merge_unions(Context *cx, const Rel *set);
const Rel *project_above_join(Context *cx, const Rel *join);
const Rel *prune_empty(Context *cx, const Rel *rel);
const Rel *remove_distinct(Context *cx, const Rel *aggregate);
const Rel *remove_selection(Context *cx, const Rel *project);
const Rel *remove_sort(Context *cx, const Rel *sort);
const Rel *right_join_to_left(Context *cx, const Rel *join);
const Rel *set_to_union_all(Context *cx, const Rel *set);
const Rel *split_row_test(Context *cx, const Rel *join);

/* Rules that would hide what index matching looks for. The cost planner offers each node of their kind once. */
const Rel *limit_below_join(Context *cx, const Rel *limit);
const Rel *limit_below_union(Context *cx, const Rel *limit);
const Rel *remove_dependent_keys(Context *cx, const Rel *aggregate);
const Rel *window_as_join(Context *cx, const Rel *rel);

/* For the top of a join graph, before it is built. */
const Rel *chain_wide_join(Context *cx, const Rel *top);

/* Rules that take a whole plan. */
const Rel *outer_joins_to_inner(Context *cx, const Rel *plan);
const Rel *push_filters(Context *cx, const Rel *plan);
const Rel *share_aggregates(Context *cx, const Rel *plan);
const Rel *trim_fields(Context *cx, const Rel *plan);

/* Rules on the conjuncts that push_filters carries. Each adds to a list. */

/* Adds the conjunct, or the bounds on a date or timestamp that say the same. */
void add_as_date_range(Context *cx, const Expr *conjunct, ExprList *conjuncts);
/* Adds what a conjunct that has to stay above an input implies of that input's columns alone. */
void add_implied_filter(Context *cx, const Expr *conjunct, ColumnSet columns, ExprList *conjuncts);
/* Adds what a join's conjuncts imply for one input, given the `other` input and further `facts` about its rows. */
void add_inferred_filters(Context *cx, ExprList join_conjuncts, const Rel *other, ExprList facts, ExprList *conjuncts);
