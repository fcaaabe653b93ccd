#include "base/clock.h"
#include "service/access/caller.h"
#include "service/access/login.h"
#include "service/access/named.h"
#include "service/access/statements.h"
#include "service/quantity.h"

static bool begin_principal(Statement *statement, ObjectKind kind, Object *heading)
{
    ObjectKind other = kind == OBJECT_USER ? OBJECT_GROUP : OBJECT_USER;
    if (!begin_named(statement, kind, 0, heading))
        return false;
    if (snapshot_find(statement->snapshot, other, 0, heading->name))
        return reject(statement->cx, SQLSTATE_OBJECT_EXISTS, "\"%s\" is already the name of a %s", heading->name,
                      object_kind_name(other));
    /* HTTP Basic ends the name at the first colon. */
    return !strchr(heading->name, ':') || reject(statement->cx, SQLSTATE_BAD_ARGUMENT, "the name may not hold a colon");
}

static bool refuse_option(Statement *statement, const AstOption *option)
{
    return reject_at(statement->cx, option->span, SQLSTATE_BAD_ARGUMENT, "unknown option %s", option->name.text);
}

static bool put_user(Statement *statement, ObjectId id, const char *name)
{
    const AstStatement *ast = statement->ast;
    if (ast->options.count > 0)
        return refuse_option(statement, &ast->options.items[0]);
    return account_put_user(statement->cx, statement->transaction, id, name, ast->user.password);
}

bool run_create_user(Statement *statement)
{
    Object heading;
    return begin_principal(statement, OBJECT_USER, &heading) ? put_user(statement, heading.id, heading.name)
                                                             : !failed(statement->cx);
}

/* The caller, or for an administrator of the server any user. A name with no text means the caller. */
static const Object *find_self_or_other(Statement *statement, AstName name)
{
    const Object *self = statement->caller->user;
    if (failed(statement->cx))
        return NULL;
    if (!name.text || snapshot_find(statement->snapshot, OBJECT_USER, 0, name.text) == self)
        return self;
    return statement_require(statement, RIGHT_SERVER) ? find_named(statement, OBJECT_USER, 0, name) : NULL;
}

bool run_alter_user(Statement *statement)
{
    const Object *user = find_self_or_other(statement, simple_name(statement));
    if (!user)
        return false;
    /* Otherwise a stolen token could be turned into the password. */
    String old_password = statement->ast->user.old_password;
    if (statement->identity.by_token && !old_password.data && !statement_has_right(statement, RIGHT_SERVER))
        return reject(statement->cx, SQLSTATE_ACCESS_DENIED,
                      "access denied: under a token, add REPLACE 'old password'");
    if (old_password.data && !password_matches(old_password, user_password(user)))
        return reject(statement->cx, SQLSTATE_BAD_LOGIN, "the old password is wrong");
    return put_user(statement, user->id, user->name);
}

bool run_drop_user(Statement *statement)
{
    AstName name = simple_name(statement);
    if (name.text && names_match(name.text, ADMIN_USER))
        return reject_at(statement->cx, name.span, SQLSTATE_BAD_ARGUMENT, ADMIN_USER " cannot be dropped");
    return drop_named(statement, OBJECT_USER, 0);
}

bool run_create_group(Statement *statement)
{
    Object heading;
    return begin_principal(statement, OBJECT_GROUP, &heading)
               ? transaction_put(statement->cx, statement->transaction, &heading)
               : !failed(statement->cx);
}

bool run_drop_group(Statement *statement)
{
    return drop_named(statement, OBJECT_GROUP, 0);
}

static bool change_membership(Statement *statement, ObjectId group, AstName member)
{
    const Object *user = find_named(statement, OBJECT_USER, 0, member);
    if (!user)
        return false;
    const Object *membership = account_find_link(statement->snapshot, OBJECT_MEMBERSHIP, user->id, group);
    if (statement->ast->kind == STATEMENT_ADD_TO_GROUP)
        return membership || account_put_membership(statement->cx, statement->transaction, user->id, group);
    if (!membership)
        return reject_at(statement->cx, member.span, SQLSTATE_OBJECT_NOT_FOUND, "%s is not in the group", user->name);
    return transaction_drop(statement->cx, statement->transaction, membership->id, false);
}

bool run_alter_group(Statement *statement)
{
    const Object *group = find_named(statement, OBJECT_GROUP, 0, simple_name(statement));
    AstNameList members = statement->ast->members;
    for (size_t i = 0; group && i < members.count; i++)
        if (!change_membership(statement, group->id, members.items[i]) || !statement_refresh(statement))
            return false;
    return group != NULL;
}

static bool read_expiry(Statement *statement, int64_t *expires_at)
{
    AstOptionList options = statement->ast->options;
    for (size_t i = 0; i < options.count; i++) {
        const AstOption *option = &options.items[i];
        uint64_t lifetime;
        if (!names_match(option->name.text, "EXPIRES_IN"))
            return refuse_option(statement, option);
        if (!option->value.data || !parse_duration(option->value.data, &lifetime) || lifetime > INT64_C(1) << 52)
            return reject_at(statement->cx, option->span, SQLSTATE_BAD_ARGUMENT,
                             "EXPIRES_IN needs a time such as '30d'");
        *expires_at = clock_wall() + (int64_t)lifetime;
    }
    return true;
}

bool run_create_token(Statement *statement)
{
    static const RowsColumn columns[] = {{"TOKEN", TYPE_VARCHAR}};
    Context *cx = statement->cx;
    /* Otherwise a token could outlive its expiry, or its DROP, through another. */
    if (statement->identity.by_token)
        return reject(cx, SQLSTATE_ACCESS_DENIED, "access denied: making a token needs a login with a password");
    const Object *owner = find_self_or_other(statement, statement->ast->owner);
    Rows *rows = statement_return_rows(statement, columns, COUNT_OF(columns));
    Object heading;
    Token token = {0};
    if (!owner || !rows || !read_expiry(statement, &token.expires_at) ||
        !begin_named(statement, OBJECT_TOKEN, owner->id, &heading))
        return !failed(cx);
    const char *text = login_token_text(cx, heading.id);
    if (!text)
        return false;
    token.digest = secret_digest(NULL, string_of(text));
    return account_put_token(cx, statement->transaction, heading, &token) && rows_add(rows, text_value(text));
}

bool run_drop_token(Statement *statement)
{
    const Object *owner = find_self_or_other(statement, statement->ast->owner);
    return owner && drop_named(statement, OBJECT_TOKEN, owner->id);
}
