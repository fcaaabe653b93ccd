/* session.h: the state of one client connection, which outlasts its socket: the open transaction, temporary tables
 * and settings. A session is kept only while a request uses it or it has state. Its requests may overlap, so its
 * fields are used under its lock. */
#pragma once
#include "catalog/transaction.h"
#include "function/time/time_zone.h"

enum {
    SESSION_NAME_MAX_BYTES = 64
};

/* Zeroed while nothing is set. */
typedef struct SessionSettings {
    const TimeZone *zone;
    uint64_t timeout;
    bool has_zone, no_cache, no_indexes;
} SessionSettings;

typedef struct Session {
    Transaction *transaction;
    bool is_held; /* by BEGIN */
    SessionSettings settings;
} Session;

typedef struct Sessions Sessions;

/* It lives in cx. */
MUST_USE Sessions *sessions_new(Context *cx, Database *database);
/* Rolls back and discards those that no request has used for this long. */
void sessions_expire(Sessions *sessions, int64_t idle_micros);
size_t sessions_count(Sessions *sessions);
bool session_exists(Sessions *sessions, ObjectId user, const char *name);

/* Finds or makes the user's session of that name. With no name, it is the caller's alone and ends on release. */
MUST_USE Session *session_acquire(Context *cx, Sessions *sessions, ObjectId user, const char *name);
void session_release(Sessions *sessions, Session *session);

/* Fails if the statement is cancelled while it waits. */
MUST_USE bool session_lock(Context *cx, Session *session);
void session_unlock(Session *session);

/* As of the last unlock; they need no lock. */
bool session_has_state(const Session *session);
bool session_in_transaction(const Session *session);

/* Under the lock: rolls back, and forgets temporary tables and settings. */
bool session_reset(Context *cx, Session *session);
