#include "service/session.h"

#include <stdlib.h>

#include "base/hash.h"
#include "service/wait.h"

enum {
    BUCKET_COUNT = 1024,
    MAX_SESSIONS_PER_USER = 10000
};

typedef struct Entry {
    Session session;
    pthread_mutex_t lock;
    atomic_bool has_state, in_transaction;
    /* The rest is under the table's lock. */
    struct Entry *next;
    bool is_listed;
    size_t requests;
    int64_t used_at;
    ObjectId user;
    char name[SESSION_NAME_MAX_BYTES + 1];
} Entry;

struct Sessions {
    Database *database;
    pthread_mutex_t lock;
    size_t count;
    Entry *buckets[BUCKET_COUNT];
};

Sessions *sessions_new(Context *cx, Database *database)
{
    Sessions *sessions = arena_new(cx, Sessions);
    if (sessions) {
        sessions->database = database;
        pthread_mutex_init(&sessions->lock, NULL);
    }
    return sessions;
}

static Entry *entry_new(Context *cx, Sessions *sessions)
{
    Entry *entry = malloc(sizeof *entry);
    if (!entry) {
        context_record_out_of_memory(cx);
        return NULL;
    }
    *entry = (Entry){.session.transaction = transaction_new(cx, sessions->database), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (entry->session.transaction)
        return entry;
    free(entry);
    return NULL;
}

static void entry_free(Entry *entry)
{
    transaction_free(entry->session.transaction);
    free(entry);
}

/* The link that points to the session, or the empty one at the end of its bucket. */
static Entry **link_to(Sessions *sessions, ObjectId user, const char *name)
{
    Entry **link = &sessions->buckets[hash_combine(hash_word(user), hash_bytes(name, strlen(name))) % BUCKET_COUNT];
    while (*link && ((*link)->user != user || strcmp((*link)->name, name) != 0))
        link = &(*link)->next;
    return link;
}

void sessions_expire(Sessions *sessions, int64_t idle_micros)
{
    int64_t now = clock_monotonic_coarse();
    Entry *expired = NULL;
    pthread_mutex_lock(&sessions->lock);
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        for (Entry **link = &sessions->buckets[i], *entry; (entry = *link);) {
            if (entry->requests > 0 || now - entry->used_at < idle_micros) {
                link = &entry->next;
                continue;
            }
            *link = entry->next;
            entry->next = expired;
            expired = entry;
            sessions->count--;
        }
    }
    pthread_mutex_unlock(&sessions->lock);
    for (Entry *next; expired; expired = next) {
        next = expired->next;
        entry_free(expired);
    }
}

size_t sessions_count(Sessions *sessions)
{
    pthread_mutex_lock(&sessions->lock);
    size_t count = sessions->count;
    pthread_mutex_unlock(&sessions->lock);
    return count;
}

bool session_exists(Sessions *sessions, ObjectId user, const char *name)
{
    pthread_mutex_lock(&sessions->lock);
    bool exists = *link_to(sessions, user, name) != NULL;
    pthread_mutex_unlock(&sessions->lock);
    return exists;
}

static bool has_too_many(const Sessions *sessions, ObjectId user)
{
    size_t count = 0;
    for (size_t i = 0; sessions->count >= MAX_SESSIONS_PER_USER && i < BUCKET_COUNT; i++)
        for (const Entry *entry = sessions->buckets[i]; entry; entry = entry->next)
            count += entry->user == user;
    return count >= MAX_SESSIONS_PER_USER;
}

static Entry *add_entry(Context *cx, Sessions *sessions, ObjectId user, const char *name)
{
    if (has_too_many(sessions, user))
        return fail(cx, SQLSTATE_OVERLOADED, "the user already has %d sessions", MAX_SESSIONS_PER_USER);
    Entry *entry = entry_new(cx, sessions);
    if (!entry)
        return NULL;
    entry->is_listed = true;
    entry->user = user;
    memcpy(entry->name, name, strlen(name) + 1);
    sessions->count++;
    return entry;
}

Session *session_acquire(Context *cx, Sessions *sessions, ObjectId user, const char *name)
{
    if (!name)
        return (Session *)entry_new(cx, sessions);
    if (strlen(name) > SESSION_NAME_MAX_BYTES)
        return fail(cx, SQLSTATE_LIMIT_EXCEEDED, "a session's name may have %d bytes", SESSION_NAME_MAX_BYTES);
    pthread_mutex_lock(&sessions->lock);
    Entry **link = link_to(sessions, user, name);
    if (!*link)
        *link = add_entry(cx, sessions, user, name);
    Entry *entry = *link;
    if (entry)
        entry->requests++;
    pthread_mutex_unlock(&sessions->lock);
    return (Session *)entry;
}

void session_release(Sessions *sessions, Session *session)
{
    Entry *entry = (Entry *)session;
    bool is_over = true;
    if (entry->is_listed) {
        pthread_mutex_lock(&sessions->lock);
        entry->used_at = clock_monotonic_coarse();
        is_over = --entry->requests == 0 && !entry->has_state;
        if (is_over) {
            *link_to(sessions, entry->user, entry->name) = entry->next;
            sessions->count--;
        }
        pthread_mutex_unlock(&sessions->lock);
    }
    if (is_over)
        entry_free(entry);
}

bool session_lock(Context *cx, Session *session)
{
    Entry *entry = (Entry *)session;
    do {
        struct timespec until = wait_slice();
        if (pthread_mutex_timedlock(&entry->lock, &until) == 0)
            return true;
    } while (context_check(cx));
    return false;
}

void session_unlock(Session *session)
{
    Entry *entry = (Entry *)session;
    const SessionSettings *settings = &session->settings;
    bool in_transaction = session->is_held || transaction_has_writes(session->transaction);
    entry->in_transaction = in_transaction;
    entry->has_state = in_transaction || transaction_has_temporary_tables(session->transaction) || settings->has_zone ||
                       settings->timeout || settings->no_cache || settings->no_indexes;
    pthread_mutex_unlock(&entry->lock);
}

bool session_has_state(const Session *session)
{
    return ((const Entry *)session)->has_state;
}

bool session_in_transaction(const Session *session)
{
    return ((const Entry *)session)->in_transaction;
}

bool session_reset(Context *cx, Session *session)
{
    Transaction *fresh = transaction_new(cx, transaction_database(session->transaction));
    if (!fresh)
        return false;
    transaction_free(session->transaction);
    *session = (Session){.transaction = fresh};
    return true;
}
