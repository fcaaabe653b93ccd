/* Aggregate calls, GROUPING and GROUP_ID. */
#include "plan/bind/binding.h"

/* The elements of an array and the fields of a row count as arguments. */
static bool bind_arguments(Scope *scope, AstExprList asts, ExprList *arguments)
{
    for (size_t i = 0; i < asts.count; i++) {
        const AstExpr *ast = asts.items[i];
        if (ast->kind == AST_ARRAY || ast->kind == AST_ROW) {
            if (!bind_arguments(scope, ast->arguments, arguments))
                return false;
            continue;
        }
        const Expr *expr = bind_expression(scope, ast);
        if (!expr || !list_push(scope->binder->cx, arguments, expr))
            return false;
    }
    return true;
}

/* A row is counted even if its fields are NULL, so each that may be becomes two arguments that never are. */
static bool bind_counted_row(Scope *scope, const AstExpr *row, ExprList *arguments)
{
    Context *cx = scope->binder->cx;
    ExprList fields = {0};
    if (!bind_arguments(scope, row->arguments, &fields))
        return false;
    for (size_t i = 0; i < fields.count && !failed(cx); i++) {
        const Expr *field = fields.items[i];
        if (field->type.nullable) {
            Value filler = physical_of(field->type) == PHYSICAL_STRING ? (Value){.string = STRING("")} : (Value){0};
            const Expr *choices[] = {field, expr_constant(cx, type_with_nullable(field->type, false), filler)};
            const Expr *is_null = expr_is_null(cx, expr_copy_renamed(cx, field));
            if (field->type.id != TYPE_NULL)
                list_push(cx, arguments, expr_coalesce(cx, choices, COUNT_OF(choices)));
            field = is_null;
        }
        list_push(cx, arguments, field);
    }
    return !failed(cx);
}

static const Range *find_range(const Scope *scope, AstPath name, bool ignoring_case)
{
    for (size_t i = 0; i < scope->ranges.count; i++)
        if (range_has_name(scope->binder, &scope->ranges.items[i], name, ignoring_case))
            return &scope->ranges.items[i];
    return NULL;
}

/* COUNT(t.*) is COUNT(*), but for the rows in which an outer join found no row of t. */
static bool bind_counted_table(Scope *scope, const AstExpr *star, ExprList *arguments)
{
    Context *cx = scope->binder->cx;
    for (Scope *owner = scope; owner; owner = owner->parent) {
        const Range *range = find_range(owner, star->path, false);
        if (!range && !(range = find_range(owner, star->path, true)))
            continue;
        scope_mark_used(owner);
        return !range->marker || list_push(cx, arguments, range->marker);
    }
    return reject_at(cx, star->span, SQLSTATE_TABLE_NOT_FOUND, "no table here is called \"%s\"",
                     path_text(cx, star->path));
}

static bool bind_call_arguments(Scope *scope, const AstExpr *ast, ExprList *arguments)
{
    const AstExpr *only = ast->arguments.count == 1 ? ast->arguments.items[0] : NULL;
    if (only && only->kind == AST_STAR)
        return bind_counted_table(scope, only, arguments);
    if (only && only->kind == AST_ROW &&
        (strcmp(ast->name, "COUNT") == 0 || strcmp(ast->name, "APPROX_COUNT_DISTINCT") == 0))
        return bind_counted_row(scope, only, arguments);
    return bind_arguments(scope, ast->arguments, arguments);
}

bool bind_aggregate_call(Scope *scope, const AstExpr *ast, AggregateCall *call)
{
    Context *cx = scope->binder->cx;
    AstCallClauses clauses = ast->clauses ? *ast->clauses : (AstCallClauses){0};
    ExprList arguments = {0};
    SortKeyList order = {0};
    if (clauses.within_distinct.count)
        return reject(cx, SQLSTATE_NOT_SUPPORTED, "WITHIN DISTINCT is not supported");
    if (clauses.star && strcmp(ast->name, "COUNT") != 0)
        return reject(cx, SQLSTATE_SYNTAX, "only COUNT takes * as its argument");
    if (!bind_call_arguments(scope, ast, &arguments) || !bind_sort_keys(scope, clauses.order, &order))
        return false;
    const Expr *filter = clauses.filter ? bind_condition(scope, clauses.filter) : NULL;
    if (failed(cx) || !aggregate_call_resolve(cx, ast->name, arguments, order, call))
        return false;
    call->filter = filter;
    call->distinct = clauses.distinct && !call->aggregate->function->ignores_duplicates;
    for (size_t i = 0; scope->binder->parameter_types && i < call->aggregate->argument_count; i++)
        infer_parameters(scope->binder, call->arguments[i]);
    return true;
}

const Expr *add_aggregate_call(Context *cx, QueryBlock *block, const AggregateCall *call)
{
    block->is_grouped = true;
    for (size_t i = 0; i < block->calls.count; i++)
        if (aggregate_call_equal(&block->calls.items[i], call))
            return column_expr(cx, block->call_columns.items[i]);
    Column column = column_new(cx, call->aggregate->type, NULL);
    if (!check_list_size(cx, block->calls.count + 1, "aggregates in a query") || !list_push(cx, &block->calls, *call) ||
        !list_push(cx, &block->call_columns, column))
        return NULL;
    return column_expr(cx, column);
}

/* An aggregate that reads only columns of enclosing queries belongs to the nearest of them. */
static Scope *find_owner(Scope *scope, const AstExpr *ast, uint64_t start)
{
    Context *cx = scope->binder->cx;
    Scope *owner = scope_used_since(scope, start);
    if (!owner || !owner->clause.aggregates)
        owner = scope;
    if (!owner->clause.aggregates)
        return fail(cx, SQLSTATE_SYNTAX, "%s is an aggregate, which is not allowed in %s", ast->name,
                    scope->clause.name);
    if (owner->block->last_aggregate > start)
        return fail(cx, SQLSTATE_SYNTAX, "an aggregate is not allowed in the argument of another");
    scope_mark_used(owner);
    owner->block->last_aggregate = owner->last_use;
    return owner;
}

const Expr *bind_aggregate(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    uint64_t start = scope->binder->tick;
    Clause clause = scope->clause;
    AggregateCall call;
    scope->clause = (Clause){.name = "the argument of another aggregate"};
    bool is_bound = bind_aggregate_call(scope, ast, &call);
    scope->clause = clause;
    Scope *owner = is_bound ? find_owner(scope, ast, start) : NULL;
    if (!owner)
        return NULL;
    const Expr *pivot = owner->block->pivot_filter;
    if (pivot && !(call.filter = call.filter ? expr_and(cx, (const Expr *[]){pivot, call.filter}, 2) : pivot))
        return NULL;
    return add_aggregate_call(cx, owner->block, &call);
}

/* An expression that gives numbers[i] in the rows of grouping set i. */
static const Expr *choose_by_set(Context *cx, const QueryBlock *block, const int64_t *numbers)
{
    ExprList operands = {0};
    const Expr *set = column_expr(cx, block->set_number);
    for (size_t i = 0; i < block->sets.count; i++) {
        if (numbers[i] == 0)
            continue;
        list_push(cx, &operands, expr_compare(cx, COMPARE_EQUAL, set, expr_bigint(cx, (int64_t)i)));
        list_push(cx, &operands, expr_bigint(cx, numbers[i]));
    }
    if (!list_push(cx, &operands, expr_bigint(cx, 0)) || failed(cx))
        return NULL;
    return operands.count == 1 ? operands.items[0] : expr_case(cx, operands.items, operands.count);
}

static bool number_by_grouping(Context *cx, const QueryBlock *block, const AstExpr *ast, ExprList arguments,
                               int64_t *numbers)
{
    if (arguments.count == 0 || arguments.count >= 64)
        return reject(cx, SQLSTATE_SYNTAX, "%s takes from 1 to 63 arguments", ast->name);
    for (size_t i = 0; i < arguments.count; i++) {
        ptrdiff_t key = find_key(block, arguments.items[i]);
        if (key < 0)
            return reject_at(cx, ast->arguments.items[i]->span, SQLSTATE_SYNTAX,
                             "the arguments of %s must be in GROUP BY", ast->name);
        for (size_t set = 0; set < block->sets.count; set++)
            numbers[set] = numbers[set] * 2 + !(block->sets.items[set] >> key & 1);
    }
    return true;
}

static bool number_repeated_sets(Context *cx, const QueryBlock *block, ExprList arguments, int64_t *numbers)
{
    if (arguments.count)
        return reject(cx, SQLSTATE_SYNTAX, "GROUP_ID takes no arguments");
    for (size_t set = 0; set < block->sets.count; set++)
        for (size_t earlier = 0; earlier < set; earlier++)
            numbers[set] += block->sets.items[earlier] == block->sets.items[set];
    return true;
}

const Expr *bind_grouping_function(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    uint64_t start = scope->binder->tick;
    ExprList arguments = {0};
    Scope *owner = bind_operands(scope, ast->arguments, &arguments) ? find_owner(scope, ast, start) : NULL;
    int64_t *numbers = owner ? arena_array(cx, int64_t, owner->block->sets.count) : NULL;
    if (!numbers)
        return NULL;
    owner->block->is_grouped = true;
    bool is_numbered = strcmp(ast->name, "GROUP_ID") == 0
                           ? number_repeated_sets(cx, owner->block, arguments, numbers)
                           : number_by_grouping(cx, owner->block, ast, arguments, numbers);
    return is_numbered ? choose_by_set(cx, owner->block, numbers) : NULL;
}
