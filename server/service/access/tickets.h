/* tickets.h: secrets that a browser holds in place of a password. Thread-safe. They are kept in memory only, and end
 * after twelve hours or when their user changes. A user who has too many loses the oldest. */
#pragma once
#include "service/access/login.h"

typedef struct Tickets Tickets;

/* It lives in cx. */
MUST_USE Tickets *tickets_new(Context *cx);

MUST_USE const char *ticket_issue(Context *cx, Service *service, ObjectId user);

/* Fails with 28000. */
MUST_USE bool ticket_check(Context *cx, Service *service, const char *secret, Identity *identity);

void ticket_revoke(Service *service, const char *secret);
