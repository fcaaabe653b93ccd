/* Comparisons of values and of rows, and sub-queries. */
#include "plan/bind/binding.h"

static const char *const comparison_names[] = {
    [COMPARE_EQUAL] = "=",
    [COMPARE_NOT_EQUAL] = "<>",
    [COMPARE_LESS] = "<",
    [COMPARE_LESS_EQUAL] = "<=",
    [COMPARE_GREATER] = ">",
    [COMPARE_GREATER_EQUAL] = ">=",
    [COMPARE_NOT_DISTINCT] = "IS NOT DISTINCT FROM",
    [COMPARE_DISTINCT] = "IS DISTINCT FROM",
};

bool comparison_find(const char *name, Comparison *comparison)
{
    for (size_t i = 0; i < COUNT_OF(comparison_names); i++) {
        if (name[0] == comparison_names[i][0] && strcmp(name, comparison_names[i]) == 0) {
            *comparison = (Comparison)i;
            return true;
        }
    }
    return false;
}

bool bind_row(Scope *scope, const AstExpr *ast, ExprList *fields)
{
    if (ast->kind != AST_ROW)
        return bind_operands(scope, (AstExprList){.items = &ast, .count = 1}, fields);
    for (size_t i = 0; i < ast->arguments.count; i++)
        if (!bind_row(scope, ast->arguments.items[i], fields))
            return false;
    return true;
}

static const Expr *both(Context *cx, const Expr *left, const Expr *right)
{
    return expr_and(cx, (const Expr *[]){left, right}, 2);
}

static const Expr *either(Context *cx, const Expr *left, const Expr *right)
{
    return expr_or(cx, (const Expr *[]){left, right}, 2);
}

/* (a, b) < (x, y) is a < x OR (a = x AND b < y). */
static const Expr *compare_in_order(Context *cx, Comparison comparison, ExprList left, ExprList right)
{
    enum {
        MAX_FIELDS = 64
    };
    if (left.count > MAX_FIELDS)
        return fail(cx, SQLSTATE_LIMIT_EXCEEDED, "only rows of up to %d values can be ordered", MAX_FIELDS);
    bool is_less = comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL;
    size_t i = left.count - 1;
    const Expr *result = expr_compare(cx, comparison, left.items[i], right.items[i]);
    while (i-- > 0)
        result = either(cx, expr_compare(cx, is_less ? COMPARE_LESS : COMPARE_GREATER, left.items[i], right.items[i]),
                        both(cx, expr_compare(cx, COMPARE_EQUAL, left.items[i], right.items[i]), result));
    return result;
}

const Expr *compare_rows_of(Context *cx, Comparison comparison, ExprList left, ExprList right)
{
    if (failed(cx))
        return NULL;
    if (left.count != right.count)
        return fail(cx, SQLSTATE_SYNTAX, "cannot compare %zu value%s with %zu", left.count, left.count == 1 ? "" : "s",
                    right.count);
    if (left.count == 1)
        return expr_compare(cx, comparison, left.items[0], right.items[0]);
    if (comparison >= COMPARE_LESS && comparison <= COMPARE_GREATER_EQUAL)
        return compare_in_order(cx, comparison, left, right);
    const Expr **tests = scratch_array(cx, &cx->arena, const Expr *, left.count);
    if (!tests)
        return NULL;
    for (size_t i = 0; i < left.count; i++)
        tests[i] = expr_compare(cx, comparison, left.items[i], right.items[i]);
    bool needs_all = comparison == COMPARE_EQUAL || comparison == COMPARE_NOT_DISTINCT;
    return needs_all ? expr_and(cx, tests, left.count) : expr_or(cx, tests, left.count);
}

static bool check_one_column(Context *cx, const Rel *query)
{
    return query->columns.count == 1 ||
           reject(cx, SQLSTATE_SYNTAX, "a sub-query that stands for a value must have one column, not %zu",
                  query->columns.count);
}

static const Expr *scalar_subquery(Context *cx, const Rel *query)
{
    if (!query || !check_one_column(cx, query))
        return NULL;
    return expr_subquery(cx, SUBQUERY_SCALAR, query, NULL, type_with_nullable(query->columns.items[0].type, true));
}

/* The comparison moves into the sub-query, which then has one column. */
static const Expr *compare_row_with_query(Scope *scope, Comparison comparison, const AstExpr *row,
                                          const AstQuery *query, bool row_first)
{
    Context *cx = scope->binder->cx;
    ExprList fields = {0};
    const Rel *rel = bind_row(scope, row, &fields) ? bind_nested_query(scope, query) : NULL;
    if (!rel)
        return NULL;
    ExprList columns = column_exprs(cx, rel->columns);
    const Expr *test = compare_rows_of(cx, comparison, row_first ? fields : columns, row_first ? columns : fields);
    test = finish_expression(scope->binder, row->span, test);
    ColumnList result = {0};
    if (!test || !push_output(cx, &result, rel, test, NULL))
        return NULL;
    return scalar_subquery(cx, rel_project(cx, rel, result, &test));
}

const Expr *bind_comparison(Scope *scope, Comparison comparison, const AstExpr *left, const AstExpr *right)
{
    Context *cx = scope->binder->cx;
    if (left->kind != AST_ROW && right->kind != AST_ROW) {
        const Expr *first = bind_operand(scope, left);
        return first ? expr_compare(cx, comparison, first, bind_operand(scope, right)) : NULL;
    }
    if (right->kind == AST_SUBQUERY && comparison != COMPARE_NOT_DISTINCT)
        return compare_row_with_query(scope, comparison, left, right->query, true);
    if (left->kind == AST_SUBQUERY && comparison != COMPARE_NOT_DISTINCT)
        return compare_row_with_query(scope, comparison, right, left->query, false);
    ExprList first = {0}, second = {0};
    if (!bind_row(scope, left, &first) || !bind_row(scope, right, &second))
        return NULL;
    return compare_rows_of(cx, comparison, first, second);
}

static const Expr *within(Context *cx, ExprList value, ExprList low, ExprList high)
{
    const Expr *above = compare_rows_of(cx, COMPARE_GREATER_EQUAL, value, low);
    return both(cx, above, compare_rows_of(cx, COMPARE_LESS_EQUAL, value, high));
}

const Expr *bind_between(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    ExprList rows[3] = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (!bind_row(scope, ast->arguments.items[i], &rows[i]))
            return NULL;
    const Expr *test = within(cx, rows[0], rows[1], rows[2]);
    return ast->flag ? either(cx, test, within(cx, rows[0], rows[2], rows[1])) : test;
}

/* `value comparison SOME (candidates)` */
static const Expr *bind_some_listed(Scope *scope, Comparison comparison, ExprList value, AstExprList candidates)
{
    Context *cx = scope->binder->cx;
    ExprList operands = {0};
    if (comparison == COMPARE_EQUAL && value.count == 1) {
        if (!bind_operands(scope, candidates, &operands))
            return NULL;
        return operands.count ? expr_in(cx, value.items[0], operands.items, operands.count) : expr_boolean(cx, false);
    }
    for (size_t i = 0; i < candidates.count; i++) {
        ExprList candidate = {0};
        const Expr *test =
            bind_row(scope, candidates.items[i], &candidate) ? compare_rows_of(cx, comparison, value, candidate) : NULL;
        if (!test || !list_push(cx, &operands, test))
            return NULL;
    }
    return expr_or(cx, operands.items, operands.count);
}

/* SELECT (a, b) is compared as SELECT a, b. */
static const AstQuery *spread_selected_row(Context *cx, const AstQuery *query)
{
    if (query->kind != AST_QUERY_SELECT || query->order.count || query->select->items.count != 1 ||
        query->select->items.items[0].expr->kind != AST_ROW)
        return query;
    AstExprList fields = query->select->items.items[0].expr->arguments;
    AstSelect select = *query->select;
    select.items = (AstItemList){0};
    for (size_t i = 0; i < fields.count; i++)
        list_push(cx, &select.items, (AstItem){.expr = fields.items[i]});
    AstQuery spread = *query;
    spread.select = arena_copy(cx, &select, 1, sizeof select);
    return failed(cx) ? NULL : arena_copy(cx, &spread, 1, sizeof spread);
}

static const Expr *bind_some_of_query(Scope *scope, Comparison comparison, ExprList value, const AstQuery *query)
{
    Context *cx = scope->binder->cx;
    query = spread_selected_row(cx, query);
    const Rel *rel = query ? bind_nested_query(scope, query) : NULL;
    const Expr *test = rel ? compare_rows_of(cx, comparison, value, column_exprs(cx, rel->columns)) : NULL;
    return test ? expr_subquery(cx, SUBQUERY_SOME, rel, test, test->type) : NULL;
}

/* `operands` are the text and any escape. With ALL, the test is for a pattern that does not match. */
static const Expr *test_pattern(Context *cx, const AstExpr *ast, ExprList operands, const Expr *pattern)
{
    const Expr *arguments[] = {operands.items[0], pattern, operands.items[operands.count - 1]};
    const Expr *match = expr_call(cx, ast->name, arguments, operands.count + 1);
    return ast->flag ? expr_not(cx, match) : match;
}

static const Expr *bind_some_pattern(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    ExprList operands = {0}, tests = {0};
    if (!bind_operands(scope, ast->arguments.items[0]->arguments, &operands))
        return NULL;
    if (ast->query) {
        const Rel *rel = bind_nested_query(scope, ast->query);
        if (!rel || !check_one_column(cx, rel))
            return NULL;
        const Expr *test = test_pattern(cx, ast, operands, column_expr(cx, rel->columns.items[0]));
        return test ? expr_subquery(cx, SUBQUERY_SOME, rel, test, test->type) : NULL;
    }
    for (size_t i = 1; i < ast->arguments.count && !failed(cx); i++)
        list_push(cx, &tests, test_pattern(cx, ast, operands, bind_operand(scope, ast->arguments.items[i])));
    return failed(cx) ? NULL : expr_or(cx, tests.items, tests.count);
}

static const Expr *bind_some_comparison(Scope *scope, const AstExpr *ast, Comparison comparison)
{
    ExprList value = {0};
    if (!bind_row(scope, ast->arguments.items[0], &value))
        return NULL;
    AstExprList candidates = {.items = ast->arguments.items + 1, .count = ast->arguments.count - 1};
    return ast->query ? bind_some_of_query(scope, comparison, value, ast->query)
                      : bind_some_listed(scope, comparison, value, candidates);
}

const Expr *bind_quantified(Scope *scope, const AstExpr *ast)
{
    Comparison comparison;
    const Expr *some = comparison_find(ast->name, &comparison)
                           ? bind_some_comparison(scope, ast, ast->flag ? comparison_negated(comparison) : comparison)
                           : bind_some_pattern(scope, ast);
    return ast->flag ? expr_not(scope->binder->cx, some) : some;
}

/* The rows without a NULL that come more than once. */
static const Rel *build_repeated_rows(Context *cx, const Rel *input)
{
    QueryBlock block = {.keys = column_exprs(cx, input->columns)};
    AggregateCall count;
    ExprList tests = {0};
    if (failed(cx) || !aggregate_call_resolve(cx, "COUNT", (ExprList){0}, (SortKeyList){0}, &count))
        return NULL;
    for (size_t i = 0; i < block.keys.count; i++)
        list_push(cx, &tests, expr_not(cx, expr_is_null(cx, block.keys.items[i])));
    const Expr *is_repeated =
        expr_compare(cx, COMPARE_GREATER, add_aggregate_call(cx, &block, &count), expr_bigint(cx, 1));
    const Rel *complete = rel_filter(cx, input, expr_and(cx, tests.items, tests.count));
    return rel_filter(cx, build_aggregate_node(cx, &block, complete), is_repeated);
}

const Expr *bind_subquery(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    const Rel *query = bind_nested_query(scope, ast->query);
    if (!query || ast->kind == AST_SUBQUERY)
        return scalar_subquery(cx, query);
    if (ast->kind == AST_UNIQUE && !(query = build_repeated_rows(cx, query)))
        return NULL;
    const Expr *exists = expr_subquery(cx, SUBQUERY_EXISTS, query, NULL, (Type){.id = TYPE_BOOLEAN});
    return ast->kind == AST_UNIQUE ? expr_not(cx, exists) : exists;
}
