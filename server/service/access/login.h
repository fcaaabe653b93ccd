/* login.h: turns a password or a token into an identity. Thread-safe. A password is hashed slowly once, and then
 * remembered until the user changes. Failures are slowed and audited. */
#pragma once
#include "service/service.h"

typedef struct Identity {
    ObjectId user;
    bool by_token;
} Identity;

typedef struct Logins Logins;

/* It lives in cx. */
MUST_USE Logins *logins_new(Context *cx);

/* A new secret for the token with this id. */
MUST_USE const char *login_token_text(Context *cx, ObjectId token);

/* The secret is the user's password or one of their tokens. With an empty name it must be a token. `peer` is the
 * client's address, for the audit log. Fails with 28000. */
MUST_USE bool login_check(Context *cx, Service *service, String name, String secret, const char *peer,
                          Identity *identity);
