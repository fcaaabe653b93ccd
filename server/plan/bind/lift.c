#include "plan/bind/binding.h"

static const Rel *lift_plan(Context *cx, const Rel *rel, Lift *lift);

static const Expr *lift_node(Context *cx, const Expr *expr, void *argument);

static const Expr *lift_part(Context *cx, const Expr *expr, void *lift)
{
    return expr_rewrite(cx, expr, lift_node, lift);
}

static const Expr *lift_subquery(Context *cx, const Expr *expr, Lift *lift)
{
    const Rel *query = lift_plan(cx, expr->subquery.query, lift);
    const Expr *test = expr->operand_count ? lift_part(cx, expr->operands[0], lift) : NULL;
    if (failed(cx))
        return NULL;
    Type type = type_with_nullable(expr->type, expr->type.nullable || (test && test->type.nullable));
    return expr_subquery(cx, expr->subquery.kind, query, test, type);
}

/* A constant key matches only a whole expression: as a part, the constant just means itself. */
static const Expr *lift_node(Context *cx, const Expr *expr, void *argument)
{
    Lift *lift = argument;
    ptrdiff_t key = expr->kind == EXPR_CONSTANT ? -1 : expr_find(lift->keys, expr);
    if (key >= 0)
        return column_expr(cx, lift->key_columns[key]);
    if (expr->kind == EXPR_SUBQUERY)
        return lift_subquery(cx, expr, lift);
    ptrdiff_t below = expr->kind == EXPR_COLUMN ? column_find(lift->below, expr->column) : -1;
    if (below < 0)
        return expr;
    const char *name = lift->below.items[below].name;
    if (!name)
        return fail_at(cx, lift->span, SQLSTATE_SYNTAX, "this expression %s", lift->problem);
    return fail_at(cx, lift->span, SQLSTATE_SYNTAX, "column \"%s\" %s", name, lift->problem);
}

/* A sub-query may read the columns of the grouped query at any depth. */
static const Rel *lift_plan(Context *cx, const Rel *rel, Lift *lift)
{
    const Rel **inputs = scratch_array(cx, &cx->arena, const Rel *, rel->input_count);
    if (!inputs)
        return NULL;
    for (size_t i = 0; i < rel->input_count; i++)
        if (!(inputs[i] = lift_plan(cx, rel->inputs[i], lift)))
            return NULL;
    return rel_with_inputs(cx, rel_map_exprs(cx, rel, lift_part, lift), inputs);
}

const Expr *lift_expression(Context *cx, const Expr *expr, void *argument)
{
    Lift *lift = argument;
    ptrdiff_t key = expr->kind == EXPR_CONSTANT && lift->matches_constants ? expr_find(lift->keys, expr) : -1;
    return key >= 0 ? column_expr(cx, lift->key_columns[key]) : lift_part(cx, expr, lift);
}
