/* design_joins.h: the tables and joins of the model that suits a star. */
#pragma once
#include "cube/join_match.h"

/* Gives the occurrence the model's next role, joined by these conjuncts of the star. */
MUST_USE bool model_add_occurrence(Context *cx, Model *model, JoinMatch *match, size_t number, ExprList on);

/* Fills a new model's tables and partition column, and lays them over the star. */
MUST_USE bool design_joins(Context *cx, const Star *star, size_t fact, Model *model, JoinMatch *match);

/* An upper estimate of how many values the star's expressions take together. They read only tables. */
double star_distinct_values(Context *cx, const Star *star, ExprList exprs);
