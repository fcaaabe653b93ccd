#include "optimizer/tree_search.h"

typedef struct Search {
    ExprTest test;
    void *argument;
    bool found;
} Search;

static const Expr *search_in(Context *cx, const Expr *expr, void *argument)
{
    (void)cx;
    Search *search = argument;
    search->found = search->found || search->test(expr, search->argument);
    return expr;
}

bool rel_any_expr(Context *cx, const Rel *rel, ExprTest test, void *argument)
{
    Search search = {test, argument, false};
    rel_map_exprs(cx, rel, search_in, &search);
    return search.found;
}

bool tree_any_expr(Context *cx, const Rel *rel, ExprTest test, void *argument)
{
    if (rel_any_expr(cx, rel, test, argument))
        return true;
    for (size_t i = 0; i < rel->input_count; i++)
        if (tree_any_expr(cx, rel->inputs[i], test, argument))
            return true;
    return false;
}

static bool test_can_fail(const Expr *expr, void *unused)
{
    (void)unused;
    return expr_can_fail(expr);
}

bool rel_can_fail(Context *cx, const Rel *rel)
{
    return (rel->kind == REL_JOIN && rel->join.kind == JOIN_SINGLE) || rel_any_expr(cx, rel, test_can_fail, NULL);
}

bool tree_can_fail(Context *cx, const Rel *rel)
{
    for (size_t i = 0; i < rel->input_count; i++)
        if (tree_can_fail(cx, rel->inputs[i]))
            return true;
    return rel_can_fail(cx, rel);
}

static bool test_is_volatile(const Expr *expr, void *unused)
{
    (void)unused;
    return expr_is_volatile(expr);
}

bool rel_is_volatile(Context *cx, const Rel *rel)
{
    return rel_any_expr(cx, rel, test_is_volatile, NULL);
}

bool tree_is_volatile(Context *cx, const Rel *rel)
{
    return tree_any_expr(cx, rel, test_is_volatile, NULL);
}

static bool test_reads_any(const Expr *expr, void *columns)
{
    return expr_reads_any(expr, *(const ColumnSet *)columns);
}

bool rel_reads_any(Context *cx, const Rel *rel, ColumnSet columns)
{
    return rel_any_expr(cx, rel, test_reads_any, &columns);
}

bool tree_reads_any(Context *cx, const Rel *rel, ColumnSet columns)
{
    return tree_any_expr(cx, rel, test_reads_any, &columns);
}

static const Expr *add_reads(Context *cx, const Expr *expr, void *columns)
{
    column_set_add_reads(cx, columns, expr);
    return expr;
}

bool rel_add_reads(Context *cx, const Rel *rel, ColumnSet *columns)
{
    return rel_map_exprs(cx, rel, add_reads, columns) != NULL;
}
