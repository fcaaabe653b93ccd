#include "plan/bind/binding.h"
#include "shared/type_table.h"

/* A column outranks an alias of the same name, unless grouping has put that column out of reach. */
static const Expr *bind_name_here(Scope *scope, AstPath path, bool is_innermost)
{
    Context *cx = scope->binder->cx;
    ColumnMatch match;
    if (!ranges_find_column(scope->binder, scope->ranges, path, &match))
        return NULL;
    Column column = match.range ? range_use_column(scope->binder, match.range, match.index) : (Column){0};
    if (path.count == 1 && is_innermost && scope->clause.aliases) {
        bool is_out_of_reach = match.range && grouping_hides(cx, scope->block, column.id);
        const Expr *item =
            !match.range || is_out_of_reach ? bind_alias(scope, path.items[0], scope->block->items.count) : NULL;
        if (item || failed(cx))
            return item;
    }
    if (!match.range)
        return path.count == 1 && scope->expansion ? bind_function_parameter(scope, path.items[0]) : NULL;
    scope_mark_used(scope);
    return column_expr(cx, column);
}

static const Expr *bind_name(Scope *scope, AstPath path)
{
    Context *cx = scope->binder->cx;
    const Expr *expr = NULL;
    for (Scope *owner = scope; owner && !expr && !failed(cx); owner = owner->parent)
        expr = bind_name_here(owner, path, owner == scope);
    if (!expr && !failed(cx) && path.count == 1 && scope->block)
        expr = bind_alias(scope, path.items[0], scope->block->visible_items);
    if (!expr && !failed(cx) && path.count == 1)
        expr = bind_bare_function(scope, path.items[0]);
    if (!expr && !failed(cx))
        report_missing_column(scope, path);
    return expr;
}

static const Expr *as_condition(Context *cx, const Expr *expr, Span span, const char *clause)
{
    if (!expr || expr->type.id == TYPE_BOOLEAN)
        return expr;
    if (expr->type.id != TYPE_NULL && !type_is_text(expr->type))
        return fail_at(cx, span, SQLSTATE_SYNTAX, "%s needs a condition, not a value of type %s", clause,
                       type_name(expr->type));
    return expr_cast(cx, expr, type_of(TYPE_BOOLEAN));
}

static const Expr *bind_truth_value(Scope *scope, const AstExpr *ast, const char *clause)
{
    return as_condition(scope->binder->cx, bind_operand(scope, ast), ast->span, clause);
}

static const Expr *bind_connective(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    ExprList operands = {0};
    size_t next = 0;
    const Expr *key = scope->clause.aggregates ? find_leading_key(scope, ast, &next) : NULL;
    if (key && !list_push(cx, &operands, key))
        return NULL;
    for (; next < ast->arguments.count; next++) {
        const Expr *operand = bind_truth_value(scope, ast->arguments.items[next], ast->kind == AST_AND ? "AND" : "OR");
        if (!operand || !list_push(cx, &operands, operand))
            return NULL;
    }
    return (ast->kind == AST_AND ? expr_and : expr_or)(cx, operands.items, operands.count);
}

/* In CASE x WHEN (a, b), a row that is too long for a single x lists alternatives. */
static const Expr *bind_case_match(Scope *scope, ExprList subject, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    ExprList value = {0};
    if (!bind_row(scope, ast, &value))
        return NULL;
    if (subject.count == 1 && value.count > 1)
        return expr_in(cx, subject.items[0], value.items, value.count);
    return compare_rows_of(cx, COMPARE_EQUAL, subject, value);
}

static const Expr *bind_case(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    ExprList subject = {0};
    size_t count = ast->arguments.count - ast->flag;
    const AstExpr *const *parts = ast->arguments.items + ast->flag;
    const Expr **operands = scratch_array(cx, &cx->arena, const Expr *, count);
    if (!operands || (ast->flag && !bind_row(scope, ast->arguments.items[0], &subject)))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (i % 2 == 1 || i + 1 == count)
            operands[i] = bind_operand(scope, parts[i]);
        else
            operands[i] =
                ast->flag ? bind_case_match(scope, subject, parts[i]) : bind_truth_value(scope, parts[i], "WHEN");
        if (!operands[i])
            return NULL;
    }
    return expr_case(cx, operands, count);
}

static const Expr *bind_sign(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    const AstExpr *argument = ast->arguments.items[0];
    bool negative = ast->name[0] == '-';
    if (argument->kind == AST_NUMBER)
        return bind_number(cx, argument->text, negative);
    const Expr *operand = bind_operand(scope, argument);
    return negative ? expr_call(cx, "NEGATE", &operand, 1) : operand;
}

/* A row is NULL if all its fields are, and NOT NULL if none is. */
static const Expr *bind_null_test(Scope *scope, const AstExpr *ast, bool negated)
{
    Context *cx = scope->binder->cx;
    ExprList fields = {0};
    if (!bind_row(scope, ast, &fields))
        return NULL;
    for (size_t i = 0; i < fields.count; i++) {
        const Expr *test = expr_is_null(cx, fields.items[i]);
        fields.items[i] = negated ? expr_not(cx, test) : test;
    }
    return expr_and(cx, fields.items, fields.count);
}

static const Expr *bind_operator(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    const char *name = ast->name;
    const AstExpr *first = ast->arguments.items[0];
    Comparison comparison;
    if (comparison_find(name, &comparison))
        return bind_comparison(scope, comparison, first, ast->arguments.items[1]);
    if (ast->arguments.count == 1 && (name[0] == '-' || name[0] == '+'))
        return bind_sign(scope, ast);
    if (strcmp(name, "IS NULL") == 0)
        return bind_null_test(scope, first, false);
    if (strcmp(name, "IS TRUE") == 0)
        return expr_is_true(cx, bind_truth_value(scope, first, name));
    if (strcmp(name, "IS FALSE") == 0)
        return expr_is_true(cx, expr_not(cx, bind_truth_value(scope, first, name)));
    const Expr *of_periods = bind_period_predicate(scope, ast);
    if (of_periods || failed(cx))
        return of_periods;
    ExprList operands = {0};
    return bind_operands(scope, ast->arguments, &operands) ? expr_call(cx, name, operands.items, operands.count) : NULL;
}

static const Expr *bind_node(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    switch (ast->kind) {
    case AST_NULL:
        return expr_null(cx, type_of(TYPE_NULL));
    case AST_BOOLEAN:
        return expr_boolean(cx, ast->flag);
    case AST_NUMBER:
        return bind_number(cx, ast->text, false);
    case AST_STRING:
        return expr_text(cx, ast->text);
    case AST_BINARY:
        return expr_constant(cx, (Type){.id = TYPE_VARBINARY}, (Value){.string = ast->text});
    case AST_UNIT:
        return expr_text(cx, string_of(ast->name));
    case AST_INTERVAL:
        return bind_interval(scope, ast);
    case AST_PARAMETER:
        return bind_parameter(scope->binder, ast);
    case AST_DEFAULT:
    case AST_COLUMN:
        return bind_name(scope, ast->path);
    case AST_OPERATOR:
        return bind_operator(scope, ast);
    case AST_CALL:
        return bind_call(scope, ast);
    case AST_AND:
    case AST_OR:
        return bind_connective(scope, ast);
    case AST_NOT:
        if (ast->flag)
            return bind_null_test(scope, ast->arguments.items[0]->arguments.items[0], true);
        return expr_not(cx, bind_truth_value(scope, ast->arguments.items[0], "NOT"));
    case AST_CASE:
        return bind_case(scope, ast);
    case AST_CAST:
        return bind_cast(scope, ast);
    case AST_BETWEEN:
        return bind_between(scope, ast);
    case AST_SUBQUERY:
    case AST_EXISTS:
    case AST_UNIQUE:
        return bind_subquery(scope, ast);
    case AST_QUANTIFIED:
        return bind_quantified(scope, ast);
    case AST_ROW:
        if (ast->arguments.count == 1)
            return bind_operand(scope, ast->arguments.items[0]);
        return fail(cx, SQLSTATE_SYNTAX, "a row is not a value: it can only be compared, or listed in VALUES");
    case AST_ARRAY:
        return fail(cx, SQLSTATE_NOT_SUPPORTED, "an array is allowed only in INTERSECT_COUNT and INTERSECT_VALUE");
    default:
        return fail(cx, SQLSTATE_SYNTAX, "this is not allowed in %s", scope->clause.name);
    }
}

const Expr *bind_operand(Scope *scope, const AstExpr *ast)
{
    Binder *binder = scope->binder;
    if (!binder_descend(binder, ast->span, 1))
        return NULL;
    const Expr *expr = scope->clause.aggregates ? find_written_key(scope, ast) : NULL;
    if (!expr)
        expr = bind_node(scope, ast);
    binder_ascend(binder, 1);
    if (UNLIKELY(failed(binder->cx))) {
        place_error(binder->cx, ast->span);
        return NULL;
    }
    return expr;
}

bool bind_operands(Scope *scope, AstExprList asts, ExprList *exprs)
{
    for (size_t i = 0; i < asts.count; i++) {
        const Expr *expr = bind_operand(scope, asts.items[i]);
        if (!expr || !list_push(scope->binder->cx, exprs, expr))
            return false;
    }
    return true;
}

/* Forms such as BETWEEN read an operand twice, so a short text can stand for a huge tree. */
static bool measure(Binder *binder, Span span, const Expr *expr, size_t *subqueries)
{
    if (!binder_spend(binder, span, 1))
        return false;
    binder->is_volatile |=
        expr->kind == EXPR_CALL && function_has(expr->function, FUNCTION_VOLATILE | FUNCTION_SESSION);
    *subqueries += expr->kind == EXPR_SUBQUERY;
    for (size_t i = 0; i < expr->operand_count; i++)
        if (!measure(binder, span, expr->operands[i], subqueries))
            return false;
    return true;
}

typedef struct Unsharing {
    Binder *binder;
    RelList seen;
} Unsharing;

static const Expr *copy_if_seen(Context *cx, const Expr *expr, void *argument)
{
    Unsharing *unsharing = argument;
    if (expr->kind != EXPR_SUBQUERY)
        return expr;
    for (size_t i = 0; i < unsharing->seen.count; i++) {
        if (unsharing->seen.items[i] != expr->subquery.query)
            continue;
        size_t held = cx->arena.size;
        const Expr *copy = expr_copy_renamed(cx, expr);
        return binder_spend(unsharing->binder, (Span){0}, (cx->arena.size - held) / sizeof(Expr)) ? copy : NULL;
    }
    return list_push(cx, &unsharing->seen, expr->subquery.query) ? expr : NULL;
}

const Expr *finish_expression(Binder *binder, Span span, const Expr *expr)
{
    size_t subqueries = 0;
    if (!expr || !measure(binder, span, expr, &subqueries) ||
        !check_list_size(binder->cx, subqueries, "sub-queries in an expression"))
        return NULL;
    if (binder->parameter_types)
        infer_parameters(binder, expr);
    return subqueries > 1 ? expr_rewrite(binder->cx, expr, copy_if_seen, &(Unsharing){.binder = binder}) : expr;
}

const Expr *bind_expression(Scope *scope, const AstExpr *ast)
{
    return finish_expression(scope->binder, ast->span, bind_operand(scope, ast));
}

const Expr *bind_condition(Scope *scope, const AstExpr *ast)
{
    return finish_expression(scope->binder, ast->span, bind_truth_value(scope, ast, scope->clause.name));
}

SortKey sort_key(const Binder *binder, const Expr *expr, const AstOrder *order)
{
    bool by_default = order->descending != binder->is_phoenix;
    return (SortKey){expr, order->descending,
                     order->nulls == AST_NULLS_DEFAULT ? by_default : order->nulls == AST_NULLS_FIRST};
}

bool bind_sort_keys(Scope *scope, AstOrderList asts, SortKeyList *keys)
{
    for (size_t i = 0; i < asts.count; i++) {
        const Expr *expr = bind_expression(scope, asts.items[i].expr);
        if (!expr || !list_push(scope->binder->cx, keys, sort_key(scope->binder, expr, &asts.items[i])))
            return false;
    }
    return true;
}
