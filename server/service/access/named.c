#include "service/access/named.h"

#include "service/access/account.h"

const Object *find_named(Statement *statement, ObjectKind kind, ObjectId parent, AstName name)
{
    const Object *object = name.text ? snapshot_find(statement->snapshot, kind, parent, name.text) : NULL;
    return object || !name.text ? object
                                : fail_at(statement->cx, name.span, SQLSTATE_OBJECT_NOT_FOUND, "%s \"%s\" not found",
                                          object_kind_name(kind), name.text);
}

const Object *find_principal(Statement *statement, const AstPrincipal *principal)
{
    bool is_group = principal->kind == AST_PRINCIPAL_GROUP ||
                    (principal->kind == AST_PRINCIPAL_ANY &&
                     snapshot_find(statement->snapshot, OBJECT_GROUP, 0, principal->name.text));
    return find_named(statement, is_group ? OBJECT_GROUP : OBJECT_USER, 0, principal->name);
}

AstName simple_name(Statement *statement)
{
    AstPath path = statement->ast->name;
    if (path.count == 1)
        return path.items[0];
    context_record_error(statement->cx, path.items[0].span, SQLSTATE_SYNTAX, "a name with a dot needs double quotes");
    return (AstName){0};
}

bool drop_named(Statement *statement, ObjectKind kind, ObjectId parent)
{
    AstName name = simple_name(statement);
    if (name.text && statement->ast->if_exists && !snapshot_find(statement->snapshot, kind, parent, name.text))
        return true;
    const Object *object = find_named(statement, kind, parent, name);
    return object && transaction_drop(statement->cx, statement->transaction, object->id, false);
}

bool begin_named(Statement *statement, ObjectKind kind, ObjectId parent, Object *heading)
{
    AstName name = simple_name(statement);
    if (!name.text)
        return false;
    const Object *existing = snapshot_find(statement->snapshot, kind, parent, name.text);
    if (existing && !statement->ast->or_replace)
        return !statement->ast->if_not_exists &&
               reject_at(statement->cx, name.span, SQLSTATE_OBJECT_EXISTS, "%s \"%s\" already exists",
                         object_kind_name(kind), name.text);
    *heading = (Object){kind, account_id(statement->transaction, existing), parent,
                        existing ? existing->name : name.text, STRING("")};
    return true;
}

const Table *find_lasting_table(Statement *statement, AstPath path)
{
    const Table *table =
        statement_require(statement, RIGHT_ADMINISTRATION) ? statement_find_table(statement, path) : NULL;
    if (table && table->is_temporary)
        return fail(statement->cx, SQLSTATE_NOT_SUPPORTED, "a temporary table belongs to its connection alone");
    return table;
}
