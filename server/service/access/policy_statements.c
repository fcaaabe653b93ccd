#include "service/access/caller.h"
#include "service/access/named.h"
#include "service/access/statements.h"
#include "service/ddl/support.h"
#include "sql/parser.h"

/* The policy is kept as text, so what it names can be neither dropped nor renamed under it. */
static bool check_condition(Statement *statement, const Table *table, DependencyList *dependencies)
{
    const AstExpr *ast = statement->ast->policy.condition;
    Binder *binder = binder_for_stored_text(statement, dependencies);
    Scope *scope = binder ? scope_of_table(binder, "a row policy", table) : NULL;
    const Expr *condition = scope ? bind_condition(scope, ast) : NULL;
    return condition && check_fit_for_policy(statement->cx, condition, ast->span);
}

bool run_create_policy(Statement *statement)
{
    Context *cx = statement->cx;
    const AstPolicy *ast = &statement->ast->policy;
    const Table *table = find_lasting_table(statement, ast->table);
    Object heading;
    if (!table || !begin_named(statement, OBJECT_POLICY, table->id, &heading))
        return !failed(cx);
    Policy policy = {.condition = statement_portable_text(cx, statement->ast, ast->condition->span)};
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
