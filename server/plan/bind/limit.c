/* LIMIT and OFFSET. A constant count makes a Limit; any other, and WITH TIES, a filter on the rows' numbers. */
#include "expr/evaluator.h"
#include "plan/bind/binding.h"

typedef struct RowCount {
    uint64_t constant;
    const Expr *variable; /* if it reads a sub-query or a column of an enclosing query */
} RowCount;

/* NULL, and a parameter that has no value yet, leave the constant as it is. */
static bool bind_row_count(Scope *limited, const AstExpr *ast, const char *clause, RowCount *count)
{
    Binder *binder = limited->binder;
    Context *cx = binder->cx;
    if (!ast)
        return true;
    Scope scope = {
        .binder = binder, .parent = limited->ranges.count ? limited->parent : limited, .clause.name = clause};
    const Expr *expr = bind_operand(&scope, ast);
    if (expr && type_is_numeric(expr->type) && !type_is_integer(expr->type))
        expr = expr_binary(cx, "LEAST", expr_call(cx, "ROUND", &expr, 1), expr_bigint(cx, INT64_MAX / 2));
    expr = expr_cast(cx, expr, type_of(TYPE_BIGINT));
    if (!finish_expression(binder, ast->span, expr))
        return false;
    expr = expr_binary(cx, "$ROW_COUNT", expr, expr_text(cx, string_of(clause)));
    if (expr && (expr_contains(expr, EXPR_SUBQUERY) || expr_contains(expr, EXPR_COLUMN))) {
        const Expr *otherwise = expr_bigint(cx, (int64_t)MIN(count->constant, INT64_MAX));
        return (count->variable = expr_coalesce(cx, (const Expr *[]){expr, otherwise}, 2));
    }
    Value value = NULL_VALUE;
    if (!expr || (!expr_contains(expr, EXPR_PARAMETER) && !evaluate_constant(cx, expr, &value)))
        return false;
    count->constant = value.is_null ? count->constant : (uint64_t)value.integer;
    return true;
}

/* The rows whose number or rank, in the input's order, compares so with the count. */
static const Rel *keep_numbered(Context *cx, const Rel *input, WindowFunction function, Comparison comparison,
                                RowCount count)
{
    if (!input)
        return NULL;
    bool is_sorted = input->kind == REL_SORT;
    SortKeyList order = {0};
    for (size_t i = 0; is_sorted && i < input->order.count; i++)
        if (list_push(cx, &order, input->order.items[i]))
            order.items[i].expr = expr_copy_renamed(cx, order.items[i].expr);
    ColumnList numbers = {0};
    const WindowCall *call = arena_copy(cx, &(WindowCall){.function = function}, 1, sizeof *call);
    if (!list_push(cx, &numbers, column_new(cx, (Type){.id = TYPE_BIGINT}, NULL)) || failed(cx))
        return NULL;
    const Rel *numbered =
        rel_window(cx, is_sorted ? input->inputs[0] : input, &(RelWindow){{0}, order, call, 1}, numbers);
    const Expr *bound = count.variable ? count.variable : expr_bigint(cx, (int64_t)MIN(count.constant, INT64_MAX));
    const Rel *kept = rel_filter(cx, numbered, expr_compare(cx, comparison, column_expr(cx, numbers.items[0]), bound));
    kept = rel_project(cx, kept, input->columns, column_exprs(cx, input->columns).items);
    return is_sorted ? rel_sort(cx, kept, input->order) : kept;
}

const Rel *bind_limit(Scope *scope, const Rel *input, const AstExpr *limit, const AstExpr *offset)
{
    Context *cx = scope->binder->cx;
    RowCount count = {NO_LIMIT}, skipped = {0};
    if (!input)
        return NULL;
    bool with_ties = limit && limit->kind == AST_OPERATOR && strcmp(limit->name, "WITH TIES") == 0;
    if (with_ties && input->kind != REL_SORT)
        return fail_at(cx, limit->span, SQLSTATE_SYNTAX, "WITH TIES needs an ORDER BY");
    if (!bind_row_count(scope, with_ties ? limit->arguments.items[0] : limit, "LIMIT", &count))
        place_error(cx, limit->span);
    else if (!bind_row_count(scope, offset, "OFFSET", &skipped))
        place_error(cx, offset->span);
    if (failed(cx))
        return NULL;
    bool filters = count.variable || (with_ties && count.constant > 0 && count.constant != NO_LIMIT);
    if (skipped.variable || (filters && skipped.constant > 0)) {
        input = keep_numbered(cx, input, WINDOW_ROW_NUMBER, COMPARE_GREATER, skipped);
        skipped.constant = 0;
    }
    if (filters)
        return keep_numbered(cx, input, with_ties ? WINDOW_RANK : WINDOW_ROW_NUMBER, COMPARE_LESS_EQUAL, count);
    return count.constant == NO_LIMIT && skipped.constant == 0 ? input
                                                               : rel_limit(cx, input, skipped.constant, count.constant);
}
