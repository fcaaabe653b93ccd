#include "optimizer/substitute.h"

Substitution substitution_of_columns(Context *cx, ColumnList from, ColumnList to)
{
    ExprList exprs = {0};
    for (size_t i = 0; i < from.count; i++)
        list_push(cx, &exprs, column_expr(cx, to.items[i]));
    return failed(cx) ? (Substitution){0} : (Substitution){from, exprs.items};
}

const Expr *expr_in_place_of(Context *cx, const Expr *expr, Type type)
{
    if (!expr || type_equal(expr->type, type))
        return expr;
    if (expr->kind == EXPR_CONSTANT && expr->constant.is_null)
        return expr_null(cx, type);
    bool behaves_alike =
        (type_is_integer(expr->type) && type_is_integer(type)) || (type_is_text(expr->type) && type_is_text(type));
    return behaves_alike ? expr : expr_cast(cx, expr, type);
}

static const Expr *replace_column(Context *cx, const Expr *expr, void *argument)
{
    const Substitution *substitution = argument;
    ptrdiff_t place = expr->kind == EXPR_COLUMN ? column_find(substitution->columns, expr->column) : -1;
    return place < 0 ? expr : expr_in_place_of(cx, substitution->exprs[place], expr->type);
}

const Expr *expr_substitute(Context *cx, const Expr *expr, Substitution substitution)
{
    return expr ? expr_rewrite(cx, expr, replace_column, &substitution) : NULL;
}

static const Expr *substitute_whole(Context *cx, const Expr *expr, void *argument)
{
    return expr_rewrite(cx, expr, replace_column, argument);
}

const Rel *rel_substitute(Context *cx, const Rel *rel, Substitution substitution)
{
    return rel ? rel_map_exprs(cx, rel, substitute_whole, &substitution) : NULL;
}
