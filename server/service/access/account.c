#include "service/access/account.h"

#include "io/codec.h"
#include "shared/number_text.h"

bool object_id_listed(ObjectIdList list, ObjectId id)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == id)
            return true;
    return false;
}

bool stored_column_listed(StoredColumnList list, StoredColumnId id)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == id)
            return true;
    return false;
}

const PasswordHash *user_password(const Object *user)
{
    return user->payload.length == sizeof(PasswordHash) ? (const PasswordHash *)user->payload.data : NULL;
}

bool token_of(const Object *object, Token *token)
{
    if (object->payload.length != sizeof *token)
        return false;
    memcpy(token, object->payload.data, sizeof *token);
    return true;
}

static const void *checked(Context *cx, const Object *object, const Decoder *in, const void *decoded)
{
    if (in->is_damaged)
        return fail(cx, SQLSTATE_DATA_DAMAGED, "a %s is damaged", object_kind_name(object->kind));
    return failed(cx) ? NULL : decoded;
}

static const void *decode_grant(Context *cx, const Object *object)
{
    Decoder in = {object->payload};
    Grant *grant = arena_new(cx, Grant);
    if (!grant)
        return NULL;
    grant->project = decode_number(&in);
    grant->target = decode_number(&in);
    grant->level = (Right)decode_choice(&in, RIGHT_SERVER + 1);
    grant->may_write = decode_number(&in);
    for (size_t left = decode_count(&in); left > 0; left--)
        list_push(cx, &grant->columns, (StoredColumnId)decode_number(&in));
    grant->columns.capacity = 0; /* shared: whoever adds to it must copy it */
    return checked(cx, object, &in, grant);
}

const Grant *grant_of(Context *cx, const Object *object)
{
    return object_decoded(cx, object, decode_grant);
}

static const void *decode_policy(Context *cx, const Object *object)
{
    Decoder in = {object->payload};
    Policy *policy = arena_new(cx, Policy);
    if (!policy)
        return NULL;
    policy->condition = decode_required_text(&in);
    for (size_t left = decode_count(&in); left > 0; left--)
        list_push(cx, &policy->principals, decode_number(&in));
    return checked(cx, object, &in, policy);
}

const Policy *policy_of(Context *cx, const Object *object)
{
    return object_decoded(cx, object, decode_policy);
}

ObjectId membership_group(const Object *membership)
{
    return membership->dependencies.items[0].object;
}

static const char *link_name(ObjectId target, char name[NUMBER_TEXT_SIZE])
{
    name[format_unsigned(target, name)] = '\0';
    return name;
}

const Object *account_find_link(const Snapshot *snapshot, ObjectKind kind, ObjectId parent, ObjectId target)
{
    char name[NUMBER_TEXT_SIZE];
    return snapshot_find(snapshot, kind, parent, link_name(target, name));
}

ObjectId account_id(Transaction *transaction, const Object *replaced)
{
    return replaced ? replaced->id : database_new_id(transaction_database(transaction));
}

static bool put_link(Context *cx, Transaction *transaction, Object link, ObjectId target, Buffer *payload)
{
    char name[NUMBER_TEXT_SIZE];
    Dependency dependency = {.object = target, .is_automatic = true};
    link.name = link_name(target, name);
    link.dependencies = (DependencyList){&dependency, target ? 1 : 0};
    return transaction_put_encoded(cx, transaction, link, payload);
}

bool account_put_user(Context *cx, Transaction *transaction, ObjectId id, const char *name, String password)
{
    PasswordHash hash;
    Object user = {.kind = OBJECT_USER, .id = id, .name = name, .payload = {(const char *)&hash, sizeof hash}};
    return password_hash(cx, password, &hash) && transaction_put(cx, transaction, &user);
}

bool account_put_membership(Context *cx, Transaction *transaction, ObjectId user, ObjectId group)
{
    Object membership = {.kind = OBJECT_MEMBERSHIP, .id = account_id(transaction, NULL), .parent = user};
    return put_link(cx, transaction, membership, group, &(Buffer){0});
}

bool account_put_token(Context *cx, Transaction *transaction, Object heading, const Token *token)
{
    heading.payload = (String){(const char *)token, sizeof *token};
    return transaction_put(cx, transaction, &heading);
}

bool account_put_grant(Context *cx, Transaction *transaction, ObjectId id, ObjectId principal, const Grant *grant)
{
    Buffer payload = buffer_for(cx);
    Encoder out = {cx, &payload};
    encode_number(&out, grant->project);
    encode_number(&out, grant->target);
    encode_number(&out, grant->level);
    encode_number(&out, grant->may_write);
    encode_number(&out, grant->columns.count);
    for (size_t i = 0; i < grant->columns.count; i++)
        encode_number(&out, grant->columns.items[i]);
    Object link = {.kind = OBJECT_GRANT, .id = id, .parent = principal};
    return put_link(cx, transaction, link, grant->target, &payload);
}

bool account_put_policy(Context *cx, Transaction *transaction, Object heading, const Policy *policy)
{
    Buffer payload = buffer_for(cx);
    Encoder out = {cx, &payload};
    encode_text(&out, policy->condition);
    encode_number(&out, policy->principals.count);
    for (size_t i = 0; i < policy->principals.count; i++)
        encode_number(&out, policy->principals.items[i]);
    return transaction_put_encoded(cx, transaction, heading, &payload);
}

static bool put_admin(Context *cx, Transaction *transaction, String password)
{
    const Snapshot *snapshot = transaction_begin_statement(cx, transaction);
    if (!snapshot)
        return false;
    ObjectId user = account_id(transaction, snapshot_find(snapshot, OBJECT_USER, 0, ADMIN_USER));
    ObjectId grant = account_id(transaction, account_find_link(snapshot, OBJECT_GRANT, user, 0));
    return account_put_user(cx, transaction, user, ADMIN_USER, password) &&
           account_put_grant(cx, transaction, grant, user, &(Grant){.level = RIGHT_SERVER}) &&
           transaction_commit(cx, transaction);
}

bool account_reset_admin(Context *cx, Database *database, String password)
{
    Context work;
    context_init_child(&work, cx);
    Transaction *transaction = transaction_new(&work, database);
    bool is_reset = transaction && put_admin(&work, transaction, password);
    context_end_child(cx, &work);
    transaction_free(transaction);
    return is_reset;
}
