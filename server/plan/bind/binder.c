#include "plan/bind/binding.h"
#include "sql/parser.h"

enum {
    FREE_WORK = 500000,
    WORK_BETWEEN_CHECKS = 1024,
    WORK_PER_WRITTEN_NODE = 16
};

Binder *binder_new(Context *cx, const BindOptions *options)
{
    Binder *binder = arena_new(cx, Binder);
    if (!binder)
        return NULL;
    binder->cx = cx;
    binder->options = *options;
    binder->is_phoenix = options->project && options->project->is_phoenix;
    binder->allowance = FREE_WORK;
    if (options->parameter_count && !options->parameters)
        binder->parameter_types = arena_array(cx, Type, options->parameter_count);
    return failed(cx) ? NULL : binder;
}

bool binder_spend(Binder *binder, Span span, uint64_t work)
{
    bool is_check_due = binder->work % WORK_BETWEEN_CHECKS + work >= WORK_BETWEEN_CHECKS;
    binder->work += work;
    if (UNLIKELY(binder->work > binder->allowance))
        return reject_at(binder->cx, span, SQLSTATE_LIMIT_EXCEEDED,
                         "the statement grows too large as its views, functions and repeated parts are expanded");
    return !is_check_due || context_check(binder->cx);
}

bool binder_descend(Binder *binder, Span span, uint32_t levels)
{
    if (UNLIKELY(binder->depth + levels > SQL_MAX_DEPTH))
        return reject_at(binder->cx, span, SQLSTATE_LIMIT_EXCEEDED,
                         "with its views, functions and WITH tables, the statement is nested more than %d levels deep",
                         SQL_MAX_DEPTH);
    if (binder->expansions == 0)
        binder->allowance += WORK_PER_WRITTEN_NODE;
    if (!binder_spend(binder, span, 1))
        return false;
    binder->depth += levels;
    binder->deepest = MAX(binder->deepest, binder->depth);
    return true;
}

bool check_list_size(Context *cx, size_t count, const char *what)
{
    return count <= BIND_MAX_ITEMS ||
           reject(cx, SQLSTATE_LIMIT_EXCEEDED, "there may be at most %d %s", BIND_MAX_ITEMS, what);
}

void place_error(Context *cx, Span span)
{
    if (failed(cx) && cx->error.span.line == 0)
        cx->error.span = span;
}

const Rel *bind_query(Binder *binder, const AstQuery *query)
{
    return bind_nested_query(&(Scope){.binder = binder}, query);
}

const Rel *bind_whole_table(Binder *binder, AstPath path)
{
    AstItem star = {&(AstExpr){.kind = AST_STAR}};
    AstSelect select = {.items = {&star, 1}, .from = &(AstTable){.kind = AST_TABLE_NAMED, .path = path}};
    return bind_query(binder, &(AstQuery){.kind = AST_QUERY_SELECT, .select = &select});
}

static const Rel *assign_columns(Binder *binder, const Rel *rel, const BindTarget *targets)
{
    Context *cx = binder->cx;
    ExprList exprs = column_exprs(cx, rel->columns);
    ColumnList columns = {0};
    const Rel *input = rel->kind == REL_PROJECT ? rel->inputs[0] : rel;
    for (size_t i = 0; i < exprs.count; i++) {
        const Expr *value = expr_assign(cx, input == rel ? exprs.items[i] : rel->exprs[i], targets[i].type);
        if (!value || !push_output(cx, &columns, input, value, rel->columns.items[i].name))
            return NULL;
        if (binder->parameter_types)
            infer_parameters(binder, value);
        exprs.items[i] = value;
    }
    return rel_project(cx, input, columns, exprs.items);
}

const Rel *bind_query_into(Binder *binder, const AstQuery *query, const BindTarget *targets, size_t count)
{
    if (query->kind == AST_QUERY_VALUES && !query->with.count && !query->order.count && !query->limit && !query->offset)
        return bind_values(&(Scope){.binder = binder}, query->rows, targets, count);
    const Rel *rel = bind_query(binder, query);
    if (rel && rel->columns.count != count)
        return fail_at(binder->cx, query->span, SQLSTATE_VALUE_COUNT_MISMATCH,
                       "the query has %zu values for %zu columns", rel->columns.count, count);
    rel = rel ? assign_columns(binder, rel, targets) : NULL;
    place_error(binder->cx, query->span);
    return rel;
}

const Rel *bind_from(Binder *binder, const AstTable *from, Scope **scope)
{
    *scope = scope_of_columns(binder, "this place", NULL, (ColumnList){0});
    return *scope ? bind_table_reference(&(Scope){.binder = binder}, from, &(*scope)->ranges) : NULL;
}

Scope *scope_of_columns(Binder *binder, const char *clause, const char *table, ColumnList columns)
{
    Context *cx = binder->cx;
    Scope *scope = arena_new(cx, Scope);
    Range range;
    if (!scope)
        return NULL;
    *scope = (Scope){.binder = binder, .clause.name = clause};
    if (columns.count && (!range_of_columns(cx, table, columns, &range) || !list_push(cx, &scope->ranges, range)))
        return NULL;
    return scope;
}

Scope *scope_of_table(Binder *binder, const char *clause, const Table *table)
{
    Context *cx = binder->cx;
    Scope *scope = scope_of_columns(binder, clause, NULL, (ColumnList){0});
    size_t count = table->columns.count;
    Range range = {.columns = arena_array(cx, ScopeColumn, count), .column_count = count, .object = table->id};
    for (size_t i = 0; range.columns && i < count; i++) {
        const TableColumn *column = &table->columns.items[i];
        range.columns[i] = (ScopeColumn){column_new(cx, column->type, column->name), column->family, column->id};
    }
    return !failed(cx) && list_push(cx, &scope->ranges, range) ? scope : NULL;
}

bool bind_measure(Scope *scope, const AstExpr *ast, AggregateCall *call)
{
    Context *cx = scope->binder->cx;
    if (ast->kind != AST_CALL || !aggregate_exists(ast->name) || is_internal_function(ast->name) ||
        (ast->clauses && ast->clauses->over))
        return reject_at(cx, ast->span, SQLSTATE_SYNTAX, "a measure must be one aggregate call, such as SUM(price)");
    if (!bind_aggregate_call(scope, ast, call))
        place_error(cx, ast->span);
    return !failed(cx);
}

bool binder_is_repeatable(const Binder *binder)
{
    return !binder->is_volatile;
}

const Type *binder_parameter_types(const Binder *binder)
{
    return binder->parameter_types;
}

/* A view is noted after the tables in it, and it is the view that the user named. */
ColumnOrigin binder_column_origin(const Binder *binder, ColumnId column)
{
    for (size_t use = binder->table_uses.count; use-- > 0;) {
        const Range *range = &binder->table_uses.items[use];
        for (size_t i = 0; i < range->column_count; i++)
            if (range->columns[i].column.id == column)
                return (ColumnOrigin){range->schema, range->name, range->columns[i].column.name};
    }
    return (ColumnOrigin){0};
}
