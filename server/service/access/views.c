/* The system views of users, groups, tokens, grants and row policies. They never show a hash. */
#include "service/access/caller.h"
#include "service/system/system_view.h"
#include "service/system/visible_tables.h"

static ObjectList children_of(Statement *statement, ObjectKind kind, ObjectId parent)
{
    ObjectList children = {0};
    return snapshot_children(statement->cx, statement->snapshot, kind, parent, &children) ? children : (ObjectList){0};
}

/* All of them for a caller with the right; for any other, the caller and their groups. */
static ObjectList known_principals(Statement *statement, ObjectKind kind, Right right)
{
    ObjectList all = children_of(statement, kind, 0), known = {0};
    for (size_t i = 0; i < all.count; i++)
        if (statement_has_right(statement, right) || object_id_listed(statement->caller->principals, all.items[i]->id))
            list_push(statement->cx, &known, all.items[i]);
    return known;
}

static void fill_users(Statement *statement, Rows *rows)
{
    ObjectList users = known_principals(statement, OBJECT_USER, RIGHT_ADMINISTRATION);
    for (size_t i = 0; i < users.count; i++) {
        Caller user;
        if (caller_load(statement->cx, statement->snapshot, users.items[i]->id, 0, &user))
            rows_add(rows, text_value(user.user->name), integer_value(caller_has(&user, RIGHT_SERVER)));
    }
}

static const RowsColumn user_columns[] = {{"USER_NAME", TYPE_VARCHAR}, {"IS_ADMIN", TYPE_BOOLEAN}};

const SystemView users_view = {"SYSTEM",  "USERS", "Users", RIGHT_READ, user_columns, COUNT_OF(user_columns),
                               fill_users};

static void fill_groups(Statement *statement, Rows *rows)
{
    ObjectList groups = known_principals(statement, OBJECT_GROUP, RIGHT_ADMINISTRATION);
    ObjectList users = known_principals(statement, OBJECT_USER, RIGHT_ADMINISTRATION);
    for (size_t i = 0; i < groups.count; i++) {
        const Object *group = groups.items[i];
        size_t before = rows->cells.count;
        for (size_t user = 0; user < users.count; user++)
            if (account_find_link(statement->snapshot, OBJECT_MEMBERSHIP, users.items[user]->id, group->id))
                rows_add(rows, text_value(group->name), text_value(users.items[user]->name));
        if (rows->cells.count == before)
            rows_add(rows, text_value(group->name), NULL_VALUE);
    }
}

static const RowsColumn group_columns[] = {{"GROUP_NAME", TYPE_VARCHAR}, {"USER_NAME", TYPE_VARCHAR}};

const SystemView groups_view = {
    "SYSTEM", "GROUPS", "Groups and their members", RIGHT_READ, group_columns, COUNT_OF(group_columns), fill_groups};

static void fill_tokens(Statement *statement, Rows *rows)
{
    ObjectList users = known_principals(statement, OBJECT_USER, RIGHT_SERVER);
    for (size_t i = 0; i < users.count; i++) {
        ObjectList tokens = children_of(statement, OBJECT_TOKEN, users.items[i]->id);
        Token token;
        for (size_t place = 0; place < tokens.count && token_of(tokens.items[place], &token); place++)
            rows_add(rows, text_value(users.items[i]->name), text_value(tokens.items[place]->name),
                     token.expires_at ? integer_value(token.expires_at) : NULL_VALUE);
    }
}

static const RowsColumn token_columns[] = {
    {"USER_NAME", TYPE_VARCHAR}, {"TOKEN_NAME", TYPE_VARCHAR}, {"EXPIRES_AT", TYPE_TIMESTAMP}};

const SystemView tokens_view = {"SYSTEM",   "TOKENS",      "API tokens, without their secrets",
                                RIGHT_READ, token_columns, COUNT_OF(token_columns),
                                fill_tokens};

static void add_grant(Statement *statement, Rows *rows, const Object *principal, const Grant *grant)
{
    const Object *target = snapshot_object(statement->snapshot, grant->target);
    const Table *table = snapshot_table(statement->snapshot, grant->target);
    const char *schema = table ? snapshot_schema_name(statement->snapshot, table) : NULL;
    if (target && target->kind == OBJECT_SCHEMA)
        schema = target->name;
    Value row[] = {text_value(principal->name),
                   text_value(right_name(grant->level)),
                   text_value(target ? statement->project->name : NULL),
                   text_value(schema),
                   text_value(table ? table->name : NULL),
                   NULL_VALUE};
    if (grant->level)
        rows_add_values(rows, row);
    row[1] = text_value(right_name(RIGHT_WRITE));
    if (grant->may_write)
        rows_add_values(rows, row);
    row[1] = text_value(right_name(RIGHT_READ));
    for (size_t i = 0; table && i < table->columns.count; i++) {
        row[COUNT_OF(row) - 1] = text_value(table->columns.items[i].name);
        if (stored_column_listed(grant->columns, table->columns.items[i].id))
            rows_add_values(rows, row);
    }
}

static void add_grants_of(Statement *statement, Rows *rows, ObjectKind kind)
{
    ObjectList principals = known_principals(statement, kind, RIGHT_ADMINISTRATION);
    for (size_t i = 0; i < principals.count; i++) {
        ObjectList grants = children_of(statement, OBJECT_GRANT, principals.items[i]->id);
        for (size_t place = 0; place < grants.count; place++) {
            const Grant *grant = grant_of(statement->cx, grants.items[place]);
            if (grant && (!grant->project || grant->project == statement->project->id))
                add_grant(statement, rows, principals.items[i], grant);
        }
    }
}

static void fill_grants(Statement *statement, Rows *rows)
{
    add_grants_of(statement, rows, OBJECT_USER);
    add_grants_of(statement, rows, OBJECT_GROUP);
}

static const RowsColumn grant_columns[] = {{"GRANTEE", TYPE_VARCHAR},      {"PRIVILEGE", TYPE_VARCHAR},
                                           {"PROJECT_NAME", TYPE_VARCHAR}, {"SCHEMA_NAME", TYPE_VARCHAR},
                                           {"TABLE_NAME", TYPE_VARCHAR},   {"COLUMN_NAME", TYPE_VARCHAR}};

const SystemView grants_view = {"SYSTEM",   "GRANTS",      "Grants on the server and in the project",
                                RIGHT_READ, grant_columns, COUNT_OF(grant_columns),
                                fill_grants};

static void add_policy(Statement *statement, Rows *rows, const VisibleTable *visible, const Object *object)
{
    const Policy *policy = policy_of(statement->cx, object);
    for (size_t i = 0; policy && i < policy->principals.count; i++) {
        const Object *principal = snapshot_object(statement->snapshot, policy->principals.items[i]);
        rows_add(rows, text_value(visible->schema), text_value(visible->table->name), text_value(object->name),
                 text_value(principal ? principal->name : NULL), text_value(policy->condition));
    }
}

static void fill_policies(Statement *statement, Rows *rows)
{
    VisibleTableList tables = visible_tables(statement);
    for (size_t i = 0; i < tables.count; i++) {
        ObjectList policies = children_of(statement, OBJECT_POLICY, tables.items[i].table->id);
        for (size_t place = 0; place < policies.count; place++)
            add_policy(statement, rows, &tables.items[i], policies.items[place]);
    }
}

static const RowsColumn policy_columns[] = {{"SCHEMA_NAME", TYPE_VARCHAR},
                                            {"TABLE_NAME", TYPE_VARCHAR},
                                            {"POLICY_NAME", TYPE_VARCHAR},
                                            {"GRANTEE", TYPE_VARCHAR},
                                            {"ROW_CONDITION", TYPE_VARCHAR}};

const SystemView policies_view = {"SYSTEM",
                                  "ROW_POLICIES",
                                  "The project's row policies",
                                  RIGHT_ADMINISTRATION,
                                  policy_columns,
                                  COUNT_OF(policy_columns),
                                  fill_policies};
