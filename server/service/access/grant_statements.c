#include "service/access/caller.h"
#include "service/access/named.h"
#include "service/access/statements.h"

/* What the statement's privileges come to on its target. */
typedef struct Change {
    Grant grant;
    const Table *table; /* if the target is one */
    bool is_all;
} Change;

static bool find_target(Statement *statement, Change *change)
{
    const AstStatement *ast = statement->ast;
    ObjectId project = statement->project->id;
    const Object *target = NULL;
    switch (ast->grant.object) {
    case AST_ON_SERVER:
        return statement_require(statement, RIGHT_SERVER);
    case AST_ON_PROJECT:
        target = find_named(statement, OBJECT_PROJECT, 0, simple_name(statement));
        project = target ? target->id : 0;
        break;
    case AST_ON_SCHEMA:
        if (statement_require(statement, RIGHT_ADMINISTRATION))
            target = find_named(statement, OBJECT_SCHEMA, project, simple_name(statement));
        break;
    case AST_ON_TABLE:
        change->table = find_lasting_table(statement, ast->name);
        target = change->table ? table_object(change->table) : NULL;
        break;
    }
    change->grant = (Grant){.project = project, .target = target ? target->id : 0};
    Caller there;
    return target && caller_load(statement->cx, statement->snapshot, statement->caller->user->id, project, &there) &&
           caller_require(statement->cx, &there, RIGHT_ADMINISTRATION);
}

static bool add_columns(Statement *statement, Change *change, AstNameList names)
{
    for (size_t i = 0; i < names.count; i++) {
        ptrdiff_t place = table_find_column(change->table, NULL, names.items[i].text);
        if (place < 0)
            return reject_at(statement->cx, names.items[i].span, SQLSTATE_COLUMN_NOT_FOUND, "column \"%s\" not found",
                             names.items[i].text);
        list_push(statement->cx, &change->grant.columns, change->table->columns.items[place].id);
    }
    return !failed(statement->cx);
}

static Right privilege_right(const char *word, Right all)
{
    if (names_match(word, "SELECT"))
        return RIGHT_READ;
    if (names_match(word, "ALL"))
        return all;
    for (Right right = RIGHT_READ; right <= RIGHT_SERVER; right++)
        if (names_match(word, right_name(right)))
            return right;
    return RIGHT_UNDECLARED;
}

static bool add_privilege(Statement *statement, Change *change, const AstPrivilege *privilege)
{
    static const struct {
        Right all;
        const char *choices;
    } targets[] = {
        [AST_ON_TABLE] = {RIGHT_WRITE, "a table takes READ, READ (columns) and WRITE"},
        [AST_ON_SCHEMA] = {RIGHT_WRITE, "a schema takes READ and WRITE"},
        [AST_ON_PROJECT] = {RIGHT_ADMINISTRATION,
                            "a project takes READ, OPERATION, MANAGEMENT, ADMINISTRATION and WRITE"},
        [AST_ON_SERVER] = {RIGHT_SERVER, "only ADMIN is granted without ON"},
    };
    unsigned object = statement->ast->grant.object;
    Right right = privilege_right(privilege->name.text, targets[object].all);
    bool is_of_data = right == RIGHT_READ || right == RIGHT_WRITE;
    bool fits = object == AST_ON_SERVER ? right == RIGHT_SERVER
                                        : is_of_data || (object == AST_ON_PROJECT && right && right != RIGHT_SERVER);
    if (!fits || (privilege->columns.count > 0 && (!change->table || right != RIGHT_READ)))
        return reject_at(statement->cx, privilege->name.span, SQLSTATE_BAD_ARGUMENT, "%s", targets[object].choices);
    change->is_all |= names_match(privilege->name.text, "ALL");
    if (right == RIGHT_WRITE)
        change->grant.may_write = true;
    else if (privilege->columns.count == 0)
        change->grant.level = MAX(change->grant.level, right);
    return add_columns(statement, change, privilege->columns);
}

static Grant widened(Context *cx, Grant held, const Grant *more)
{
    held.may_write |= more->may_write;
    held.level = MAX(held.level, more->level);
    if (held.may_write)
        held.level = MAX(held.level, RIGHT_READ);
    for (size_t i = 0; i < more->columns.count; i++)
        if (!stored_column_listed(held.columns, more->columns.items[i]))
            list_push(cx, &held.columns, more->columns.items[i]);
    return held;
}

/* Taking a level away takes those above it too, and leaves READ unless that was the one. */
static Grant narrowed(Context *cx, Grant held, const Change *change)
{
    const Grant *less = &change->grant;
    Grant left = {held.project, held.target, held.level, held.may_write && !less->may_write};
    if (change->is_all || less->level == RIGHT_READ || less->level == RIGHT_SERVER)
        return (Grant){0};
    if (less->level && held.level >= less->level)
        left.level = RIGHT_READ;
    for (size_t i = 0; i < held.columns.count; i++)
        if (!stored_column_listed(less->columns, held.columns.items[i]))
            list_push(cx, &left.columns, held.columns.items[i]);
    return left;
}

static bool grant_to(Statement *statement, const Change *change, const Object *principal, const Object *existing,
                     Grant held)
{
    Grant grant = widened(statement->cx, held, &change->grant);
    return account_put_grant(statement->cx, statement->transaction, account_id(statement->transaction, existing),
                             principal->id, &grant);
}

static bool revoke_from(Statement *statement, const Change *change, const Object *principal, const Object *existing,
                        Grant held)
{
    Context *cx = statement->cx;
    if (!change->grant.target && names_match(principal->name, ADMIN_USER))
        return reject(cx, SQLSTATE_BAD_ARGUMENT, "the user " ADMIN_USER " keeps every right");
    Grant left = narrowed(cx, held, change);
    /* Succeeding would suggest that they have lost something. */
    if (!existing || (change->grant.columns.count > 0 && left.level) ||
        (left.level == held.level && left.may_write == held.may_write && left.columns.count == held.columns.count))
        return reject(cx, SQLSTATE_OBJECT_NOT_FOUND,
                      "%s holds no such grant of their own; SYSTEM.GRANTS shows what they and their groups hold",
                      principal->name);
    if (!left.level && left.columns.count == 0)
        return transaction_drop(cx, statement->transaction, existing->id, false);
    return account_put_grant(cx, statement->transaction, existing->id, principal->id, &left);
}

typedef bool (*GrantAction)(Statement *statement, const Change *change, const Object *principal, const Object *existing,
                            Grant held);

static bool change_grants(Statement *statement, GrantAction action)
{
    const AstGrant *ast = &statement->ast->grant;
    Change change = {0};
    if (!find_target(statement, &change))
        return false;
    for (size_t i = 0; i < ast->privileges.count; i++)
        if (!add_privilege(statement, &change, &ast->privileges.items[i]))
            return false;
    for (size_t i = 0; i < ast->principals.count; i++) {
        const Object *principal = find_principal(statement, &ast->principals.items[i]);
        if (!principal)
            return false;
        const Object *existing =
            account_find_link(statement->snapshot, OBJECT_GRANT, principal->id, change.grant.target);
        const Grant *held =
            existing ? grant_of(statement->cx, existing) : &(Grant){change.grant.project, change.grant.target};
        if (!held || !action(statement, &change, principal, existing, *held) || !statement_refresh(statement))
            return false;
    }
    return true;
}

bool run_grant(Statement *statement)
{
    return change_grants(statement, grant_to);
}

bool run_revoke(Statement *statement)
{
    return change_grants(statement, revoke_from);
}
