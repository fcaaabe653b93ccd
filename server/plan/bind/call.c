/* Calls: which kind of function a name is, and the expansion of users' functions. */
#include "plan/bind/binding.h"
#include "plan/bind/near_name.h"
#include "sql/parser.h"

/* An argument is bound at each use, in the caller's scope, so that the limits see the tree that results. */
struct Expansion {
    const SqlFunction *function;
    const AstExpr *call;
    Scope *caller;
    const StoredText *callers_text;
    size_t *uses;
};

static const Expr *bind_argument(const Expansion *expansion, size_t index)
{
    Context *cx = expansion->caller->binder->cx;
    const SqlParameter *parameter = &expansion->function->parameters.items[index];
    const Expr *argument = bind_operand(expansion->caller, expansion->call->arguments.items[index]);
    if (argument && expansion->uses[index]++ > 0 && expr_is_volatile(argument))
        return fail(cx, SQLSTATE_NOT_SUPPORTED, "\"%s\" is read twice, so its argument cannot be random",
                    parameter->name);
    return expr_assign(cx, argument, parameter->type);
}

const Expr *bind_function_parameter(Scope *scope, AstName name)
{
    Binder *binder = scope->binder;
    SqlParameterList parameters = scope->expansion->function->parameters;
    NameSearch search = name_search(binder, name.text);
    size_t found = 0;
    for (size_t i = 0; i < parameters.count; i++)
        if (name_search_offer(&search, parameters.items[i].name))
            found = i;
    if (search.count != 1)
        return NULL;
    const StoredText *body = binder->stored;
    binder->stored = scope->expansion->callers_text;
    scope_mark_used(scope);
    const Expr *argument = bind_argument(scope->expansion, found);
    binder->stored = body;
    return argument;
}

static const Expr *expand_function(Scope *caller, const AstExpr *ast, const Object *object)
{
    const SqlFunction *function = sql_function_of(object);
    Binder *binder = caller->binder;
    Context *cx = binder->cx;
    size_t count = function->parameters.count;
    if (ast->arguments.count != count)
        return fail(cx, SQLSTATE_SYNTAX, "%s takes %zu argument%s", function->name, count, count == 1 ? "" : "s");
    Expansion expansion = {function, ast, caller, binder->stored, arena_array(cx, size_t, count)};
    Scope scope = {.binder = binder, .clause.name = "the body of a function", .expansion = &expansion};
    StoredText text = {object->dependencies};
    enter_stored_text(binder, &text);
    const AstExpr *body = failed(cx) ? NULL : parse_expression(cx, string_of(function->body));
    const Expr *result = body ? bind_operand(&scope, body) : NULL;
    leave_stored_text(binder, ast->span, "the call of", function->name);
    for (size_t i = 0; result && i < count; i++)
        if (expansion.uses[i] == 0 && !bind_argument(&expansion, i))
            return NULL;
    return function->result.id == TYPE_NULL ? result : expr_assign(cx, result, function->result);
}

static const Object *find_user_function(const Binder *binder, const char *schema, const char *name)
{
    const BindOptions *options = &binder->options;
    if (!options->project)
        return NULL;
    const Object *found = snapshot_find_function(options->snapshot, options->project->id, schema, name);
    return binder->stored ? object_as_defined(binder, found, OBJECT_FUNCTION, schema, name) : found;
}

/* MASSIN(value, 'table') asks whether the table's first column holds the value. */
static const Expr *bind_massin(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    if (ast->arguments.count != 2 || ast->arguments.items[1]->kind != AST_STRING)
        return fail(cx, SQLSTATE_SYNTAX, "MASSIN takes a value and the name of a table as a string");
    const AstExpr *name = ast->arguments.items[1];
    const Expr *value = bind_operand(scope, ast->arguments.items[0]);
    if (!value)
        return NULL;
    const AstTable *table = parse_from_clause(cx, name->text);
    RangeList ranges = {0};
    ColumnList columns = {0};
    if (table && table->kind != AST_TABLE_NAMED)
        return fail_at(cx, name->span, SQLSTATE_SYNTAX, "this is not the name of a table");
    const Rel *rel = table ? bind_table_reference(scope, table, &ranges) : NULL;
    if (!rel) {
        cx->error.span = name->span;
        return NULL;
    }
    if (!visible_columns(scope->binder, ranges, &columns) || ranges.items[0].has_hidden_columns)
        return fail(cx, SQLSTATE_ACCESS_DENIED, "MASSIN needs the right to read the whole table");
    columns.count = 1;
    const Expr *member = column_expr(cx, columns.items[0]), *test = expr_compare(cx, COMPARE_EQUAL, value, member);
    rel = rel_project(cx, rel, columns, &member);
    return rel ? expr_subquery(cx, SUBQUERY_SOME, rel, test, test->type) : NULL;
}

static const Expr *bind_built_in(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    ExprList arguments = {0};
    if (!bind_operands(scope, ast->arguments, &arguments))
        return NULL;
    /* ODBC's LENGTH leaves out trailing blanks. */
    if (ast->flag && arguments.count == 1 && strcmp(ast->name, "LENGTH") == 0)
        arguments.items[0] = expr_call(cx, "RTRIM", arguments.items, 1);
    return expr_call(cx, ast->name, arguments.items, arguments.count);
}

static const Expr *report_missing_function(Context *cx, const AstExpr *ast, const char *schema)
{
    NearName near = near_name(ast->name);
    for (size_t i = 0; !schema && builtin_name(i); i++)
        if (builtin_name(i)[0] >= 'A' && builtin_name(i)[0] <= 'Z')
            near_name_offer(&near, builtin_name(i));
    for (WindowFunction function = WINDOW_ROW_NUMBER; function <= WINDOW_NTH_VALUE && !schema; function++)
        near_name_offer(&near, window_function_name(function));
    return fail(cx, SQLSTATE_SYNTAX, "function \"%s%s%s\" not found%s", schema ? schema : "", schema ? "." : "",
                ast->name, near_name_hint(cx, &near));
}

bool is_internal_function(const char *name)
{
    return name[0] == '$' && strcmp(name, "$SUM0") != 0;
}

static bool is_grouping_function(const char *name)
{
    return strcmp(name, "GROUPING") == 0 || strcmp(name, "GROUPING_ID") == 0 || strcmp(name, "GROUP_ID") == 0;
}

static bool check_scalar_clauses(Context *cx, const AstExpr *ast)
{
    const AstCallClauses *clauses = ast->clauses;
    if (clauses && (clauses->distinct || clauses->star || clauses->ignore_nulls || clauses->order.count ||
                    clauses->within_distinct.count || clauses->filter || clauses->over))
        return reject(cx, SQLSTATE_SYNTAX, "%s is not an aggregate or a window function", ast->name);
    return true;
}

const Expr *bind_call(Scope *scope, const AstExpr *ast)
{
    Context *cx = scope->binder->cx;
    const char *name = ast->name, *schema = ast->clauses ? ast->clauses->schema.text : NULL;
    bool is_windowed = ast->clauses && ast->clauses->over;
    if (!schema && !is_internal_function(name)) {
        if (aggregate_exists(name))
            return is_windowed ? bind_window_call(scope, ast) : bind_aggregate(scope, ast);
        if (function_exists(name))
            return check_scalar_clauses(cx, ast) ? bind_built_in(scope, ast) : NULL;
        if (window_function_find(name) != WINDOW_AGGREGATE)
            return is_windowed ? bind_window_call(scope, ast) : fail(cx, SQLSTATE_SYNTAX, "%s needs OVER", name);
        if (is_grouping_function(name))
            return check_scalar_clauses(cx, ast) ? bind_grouping_function(scope, ast) : NULL;
        if (strcmp(name, "CURRENT_SCHEMA") == 0 && ast->arguments.count == 0)
            return check_scalar_clauses(cx, ast) ? expr_text(cx, STRING(DEFAULT_SCHEMA)) : NULL;
        if (strcmp(name, "MASSIN") == 0)
            return check_scalar_clauses(cx, ast) ? bind_massin(scope, ast) : NULL;
    }
    const Object *object = find_user_function(scope->binder, schema, name);
    if (!object)
        return report_missing_function(cx, ast, schema);
    if (!check_scalar_clauses(cx, ast) || !note_dependency(scope->binder, object->id, 0))
        return NULL;
    return expand_function(scope, ast, object);
}

const Expr *bind_bare_function(Scope *scope, AstName name)
{
    const char *function = bare_function_named(name);
    return function ? bind_call(scope, &(AstExpr){.kind = AST_CALL, .span = name.span, .name = function}) : NULL;
}
