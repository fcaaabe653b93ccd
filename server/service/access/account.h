/* account.h: users, groups, tokens, grants and row policies, as objects of the catalog. They commit, are backed up and
 * are dropped like any other, and a statement's snapshot says what its caller may do.
 *
 *     object       parent          name              goes with
 *     user, group  none            its own
 *     membership   user            the group's id    the group
 *     token        user            its own
 *     grant        user or group   the target's id   the project, schema or table; 0 is the server
 *     row policy   table           its own
 */
#pragma once
#include "catalog/transaction.h"
#include "service/access/password.h"
#include "service/access/rights.h"

#define ADMIN_USER "ADMIN"

typedef LIST(StoredColumnId) StoredColumnList;

typedef struct Token {
    Digest digest;
    int64_t expires_at; /* on clock_wall(); 0 for never */
} Token;

typedef struct Grant {
    ObjectId project, target;
    Right level; /* RIGHT_UNDECLARED if it gives only some columns */
    bool may_write;
    StoredColumnList columns;
} Grant;

typedef struct Policy {
    ObjectIdList principals;
    const char *condition;
} Policy;

bool object_id_listed(ObjectIdList list, ObjectId id);
bool stored_column_listed(StoredColumnList list, StoredColumnId id);

/* These give NULL or false for a damaged payload, and record it if they have a context. */
const PasswordHash *user_password(const Object *user);
bool token_of(const Object *object, Token *token);
MUST_USE const Grant *grant_of(Context *cx, const Object *object);
MUST_USE const Policy *policy_of(Context *cx, const Object *object);
ObjectId membership_group(const Object *membership);

/* A principal's grant on a target, or a user's membership of a group. NULL if there is none. */
const Object *account_find_link(const Snapshot *snapshot, ObjectKind kind, ObjectId parent, ObjectId target);

/* A new id for an object, unless it replaces one. */
ObjectId account_id(Transaction *transaction, const Object *replaced);

MUST_USE bool account_put_user(Context *cx, Transaction *transaction, ObjectId id, const char *name, String password);
MUST_USE bool account_put_membership(Context *cx, Transaction *transaction, ObjectId user, ObjectId group);
MUST_USE bool account_put_token(Context *cx, Transaction *transaction, Object heading, const Token *token);
MUST_USE bool account_put_grant(Context *cx, Transaction *transaction, ObjectId id, ObjectId principal,
                                const Grant *grant);
MUST_USE bool account_put_policy(Context *cx, Transaction *transaction, Object heading, const Policy *policy);

/* Makes ADMIN a user with this password and every right, and commits. */
MUST_USE bool account_reset_admin(Context *cx, Database *database, String password);
