/* simplify.h: folds constants and puts expressions in one form: NOT pushed inwards, constants on the right, equalities
 * gathered into IN, ranges merged, common factors outside OR. A constant expression that fails is left as it is, to
 * fail only if a row reaches it. The time is about linear in the expression's size. NULL is passed on. */
#pragma once
#include "plan/rel.h"

const Expr *simplify_value(Context *cx, const Expr *expr);
/* For a filter or a join, where UNKNOWN is as good as FALSE. A contradiction gives the constant FALSE. */
const Expr *simplify_condition(Context *cx, const Expr *condition);
/* Simplifies the node's own expressions. */
const Rel *rel_simplified(Context *cx, const Rel *rel);
