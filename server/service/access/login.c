#include "service/access/login.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hash.h"
#include "service/access/account.h"
#include "service/audit_log.h"
#include "service/metrics.h"
#include "shared/ascii.h"
#include "shared/calendar.h"
#include "shared/number_text.h"

#define TOKEN_PREFIX "ashlar_"

enum {
    SLOT_COUNT = 1024,
    FIRST_DELAY = 50 * MICROS_PER_MILLI,
    MOST_DOUBLINGS = 6
};

/* A password that was right for this version of the user. */
typedef struct Verified {
    ObjectId user;
    uint64_t version;
    Digest digest;
} Verified;

typedef struct Failures {
    unsigned count;
    int64_t last_at;
} Failures;

struct Logins {
    pthread_mutex_t lock;
    pthread_mutex_t hashing; /* one slow hash at a time, so that guesses cannot take every core */
    Verified verified[SLOT_COUNT];
    Failures failures[SLOT_COUNT]; /* by the name that was tried */
};

Logins *logins_new(Context *cx)
{
    Logins *logins = arena_new(cx, Logins);
    if (logins)
        logins->lock = logins->hashing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return logins;
}

const char *login_token_text(Context *cx, ObjectId token)
{
    const char *secret = secret_new(cx);
    return secret ? arena_printf(cx, TOKEN_PREFIX "%" PRIu64 "_%s", token, secret) : NULL;
}

/* The user whose live token this is, or NULL. */
static const Object *token_owner(const Snapshot *snapshot, String secret)
{
    size_t prefix = strlen(TOKEN_PREFIX);
    if (secret.length < prefix || memcmp(secret.data, TOKEN_PREFIX, prefix) != 0)
        return NULL;
    const char *digits = secret.data + prefix, *end = memchr(digits, '_', secret.length - prefix);
    int64_t id;
    if (!end || parse_integer((String){digits, (size_t)(end - digits)}, &id) != PARSE_OK)
        return NULL;
    const Object *object = snapshot_object(snapshot, (ObjectId)id);
    Token token;
    if (!object || object->kind != OBJECT_TOKEN || !token_of(object, &token))
        return NULL;
    bool is_live = digest_equal(secret_digest(NULL, secret), token.digest) &&
                   (!token.expires_at || clock_wall() < token.expires_at);
    return is_live ? snapshot_object(snapshot, object->parent) : NULL;
}

static Verified *slot_of(Logins *logins, ObjectId user)
{
    return &logins->verified[hash_word(user) % SLOT_COUNT];
}

static bool is_remembered(Logins *logins, const Verified *claim)
{
    pthread_mutex_lock(&logins->lock);
    Verified known = *slot_of(logins, claim->user);
    pthread_mutex_unlock(&logins->lock);
    return known.user == claim->user && known.version == claim->version && digest_equal(known.digest, claim->digest);
}

/* `user` may be NULL, which takes as long as a wrong password. */
static bool check_password(Service *service, const Object *user, String password, const char *peer)
{
    Logins *logins = service->logins;
    const PasswordHash *hash = user ? user_password(user) : NULL;
    Verified claim = hash ? (Verified){user->id, user->version, secret_digest(hash->salt, password)} : (Verified){0};
    if (claim.user && is_remembered(logins, &claim))
        return true;
    pthread_mutex_lock(&logins->hashing);
    bool is_right = claim.user && is_remembered(logins, &claim); /* by a login that was ahead in the queue */
    if (!is_right && password_matches(password, hash) && user) {
        is_right = true;
        pthread_mutex_lock(&logins->lock);
        *slot_of(logins, user->id) = claim;
        pthread_mutex_unlock(&logins->lock);
        audit_log_write(service->audit_log, NULL, "login of %s from %s", user->name, peer);
    }
    pthread_mutex_unlock(&logins->hashing);
    return is_right;
}

/* Doubles with each recent failure under the name. */
static unsigned failure_delay(Logins *logins, String name)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = hash_word(hash + (unsigned char)ascii_upper(name.data[i]));
    int64_t now = clock_monotonic();
    pthread_mutex_lock(&logins->lock);
    Failures *failures = &logins->failures[hash % SLOT_COUNT];
    unsigned doublings = now - failures->last_at < MICROS_PER_MINUTE ? failures->count : 0;
    *failures = (Failures){MIN(doublings + 1, (unsigned)MOST_DOUBLINGS), now};
    pthread_mutex_unlock(&logins->lock);
    return (unsigned)FIRST_DELAY << doublings;
}

bool login_check(Context *cx, Service *service, String name, String secret, const char *peer, Identity *identity)
{
    const char *text = arena_text(cx, name);
    if (!text || !database_check_lease(cx, service->database))
        return false;
    const Snapshot *snapshot = database_acquire(service->database);
    const Object *named = strlen(text) == name.length ? snapshot_find(snapshot, OBJECT_USER, 0, text) : NULL;
    const Object *user = token_owner(snapshot, secret);
    bool by_token = user && (name.length == 0 || user == named);
    if (!by_token)
        user = check_password(service, named, secret, peer) ? named : NULL;
    /* An unknown name is left out of the log: it may be a password typed in the wrong field. */
    if (!user)
        audit_log_write(service->audit_log, NULL, "failed login of %s from %s", named ? named->name : "an unknown user",
                        peer);
    *identity = (Identity){user ? user->id : 0, by_token};
    snapshot_release(snapshot);
    if (identity->user)
        return true;
    metrics_add(service->metrics, COUNTER_FAILED_LOGINS, 1);
    usleep(failure_delay(service->logins, name));
    return reject(cx, SQLSTATE_BAD_LOGIN, "the user name or password is wrong");
}
