#include "service/access/permission.h"

#include "service/access/caller.h"
#include "service/dispatch.h"

static bool check_write(Statement *statement, const AstStatement *ast, const Table **target)
{
    if (!statement_require(statement, RIGHT_READ))
        return false;
    *target = statement_find_table(statement, ast->name);
    /* COPY may create its table, and then checks for itself. */
    if (ast->kind == STATEMENT_COPY_FROM && failed_with(statement->cx, SQLSTATE_TABLE_NOT_FOUND)) {
        context_clear_error(statement->cx);
        return true;
    }
    if (*target && !(*target)->is_temporary && !database_check_writable(statement->cx, statement->service->database))
        return false;
    return *target && (caller_may_write(statement->cx, statement->caller, *target) ||
                       reject(statement->cx, SQLSTATE_ACCESS_DENIED,
                              "access denied: changing %s needs WRITE, and no row policy or column grant that hides "
                              "part of it",
                              (*target)->name));
}

static bool concerns_temporary_table(Statement *statement, const AstStatement *ast)
{
    if (ast->kind == STATEMENT_CREATE_TABLE)
        return ast->create_table.temporary;
    if (ast->kind != STATEMENT_DROP_TABLE && ast->kind != STATEMENT_ALTER_TABLE && ast->kind != STATEMENT_TRUNCATE)
        return false;
    const Table *table = statement_find_table(statement, ast->name);
    context_clear_error(statement->cx);
    return table && table->is_temporary;
}

bool check_permission(Statement *statement, const AstStatement *ast, const Table **target)
{
    Context *cx = statement->cx;
    const Dispatch *dispatch = &dispatch_table[ast->kind];
    if (dispatch->effect == EFFECT_WRITES)
        return check_write(statement, ast, target);
    if (!statement_has_right(statement, dispatch->right))
        return statement_require(statement, concerns_temporary_table(statement, ast) ? RIGHT_READ : dispatch->right);
    if (dispatch->effect == EFFECT_BUILDS && statement->service->config->mode == MODE_QUERY)
        return reject(cx, SQLSTATE_READ_ONLY, "this server runs in query mode, and builds nothing");
    return true;
}
