#include "service/access/caller.h"
#include "service/access/statements.h"

const Table *find_lasting_table(Statement *statement, AstPath path)
{
    const Table *table =
        statement_require(statement, RIGHT_ADMINISTRATION) ? statement_find_table(statement, path) : NULL;
    if (table && table->is_temporary)
        return fail(statement->cx, SQLSTATE_NOT_SUPPORTED, "a temporary table belongs to its connection alone");
    return table;
}

/* A sub-query would be read under its subject's own rights and temporary tables, which would let them steer it. */
static bool has_query_or_marker(const AstExpr *ast)
{
    for (size_t i = 0; i < ast->arguments.count; i++)
        if (ast->arguments.items[i] && has_query_or_marker(ast->arguments.items[i]))
            return true;
    return ast_query_of(ast) || ast->kind == AST_PARAMETER;
}

/* The policy is kept as text, so what it names can be neither dropped nor renamed under it. */
static bool check_condition(Statement *statement, const Table *table, DependencyList *dependencies)
{
    Context *cx = statement->cx;
    const AstExpr *ast = statement->ast->policy.condition;
    if (has_query_or_marker(ast))
        return reject_at(cx, ast->span, SQLSTATE_NOT_SUPPORTED, "a row policy cannot hold a sub-query or a parameter");
    ColumnList columns = {0};
    for (size_t i = 0; i < table->columns.count; i++)
        list_push(cx, &columns, column_new(cx, table->columns.items[i].type, table->columns.items[i].name));
    BindOptions options = statement_bind_options(statement, 0);
    options.dependencies = dependencies;
    Binder *binder = failed(cx) ? NULL : binder_new(cx, &options);
    Scope *scope = binder ? scope_of_columns(binder, "a row policy", NULL, columns) : NULL;
    const Expr *condition = scope ? bind_condition(scope, ast) : NULL;
    ColumnIdList used = {0};
    if (!condition || !expr_collect_columns(cx, condition, &used))
        return false;
    for (size_t i = 0; i < used.count; i++) {
        StoredColumnId column = table->columns.items[column_find(columns, used.items[i])].id;
        list_push(cx, dependencies, (Dependency){table->id, column, .is_by_name = true});
    }
    return !failed(cx);
}

bool run_create_policy(Statement *statement)
{
    Context *cx = statement->cx;
    const AstPolicy *ast = &statement->ast->policy;
    const Table *table = find_lasting_table(statement, ast->table);
    Object heading;
    if (!table || !begin_named(statement, OBJECT_POLICY, table->id, &heading))
        return !failed(cx);
    Policy policy = {.condition = arena_text(cx, statement_text(statement->ast, ast->condition->span))};
    for (size_t i = 0; i < ast->principals.count; i++) {
        const Object *principal = find_principal(statement, &ast->principals.items[i]);
        if (!principal || !list_push(cx, &policy.principals, principal->id))
            return false;
    }
    return check_condition(statement, table, &heading.dependencies) &&
           account_put_policy(cx, statement->transaction, heading, &policy);
}

bool run_drop_policy(Statement *statement)
{
    const Table *table = find_lasting_table(statement, statement->ast->policy.table);
    return table && drop_named(statement, OBJECT_POLICY, table->id);
}
