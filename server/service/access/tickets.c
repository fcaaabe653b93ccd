#include "service/access/tickets.h"

#include <pthread.h>

#include "base/clock.h"
#include "service/access/password.h"
#include "shared/calendar.h"

enum {
    MOST_TICKETS = 1024,
    MOST_TICKETS_OF_A_USER = 32,
    LIFETIME_MINUTES = 12 * 60
};

typedef struct Ticket {
    Digest digest;
    ObjectId user; /* 0 in a free slot */
    uint64_t user_version;
    int64_t expires_at;
} Ticket;

struct Tickets {
    pthread_mutex_t lock;
    Ticket slots[MOST_TICKETS];
};

Tickets *tickets_new(Context *cx)
{
    Tickets *tickets = arena_new(cx, Tickets);
    if (tickets)
        tickets->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return tickets;
}

static bool read_user_version(Service *service, ObjectId id, uint64_t *version)
{
    const Snapshot *snapshot = database_acquire(service->database);
    const Object *user = snapshot_object(snapshot, id);
    *version = user ? user->version : 0;
    snapshot_release(snapshot);
    return user != NULL;
}

static Ticket *slot_to_reuse(Tickets *tickets, ObjectId user)
{
    Ticket *oldest = tickets->slots, *oldest_own = NULL;
    size_t own_count = 0;
    for (Ticket *ticket = tickets->slots; ticket < tickets->slots + MOST_TICKETS; ticket++) {
        if (ticket->expires_at < oldest->expires_at)
            oldest = ticket;
        if (ticket->user != user)
            continue;
        own_count++;
        if (!oldest_own || ticket->expires_at < oldest_own->expires_at)
            oldest_own = ticket;
    }
    return own_count >= MOST_TICKETS_OF_A_USER ? oldest_own : oldest;
}

const char *ticket_issue(Context *cx, Service *service, ObjectId user)
{
    const char *secret = secret_new(cx);
    if (!secret)
        return NULL;
    Ticket ticket = {.digest = secret_digest(NULL, string_of(secret)),
                     .user = user,
                     .expires_at = clock_wall() + (int64_t)LIFETIME_MINUTES * MICROS_PER_MINUTE};
    if (!read_user_version(service, user, &ticket.user_version))
        return fail(cx, SQLSTATE_BAD_LOGIN, "the user has been dropped");
    pthread_mutex_lock(&service->tickets->lock);
    *slot_to_reuse(service->tickets, user) = ticket;
    pthread_mutex_unlock(&service->tickets->lock);
    return secret;
}

/* Under the lock. */
static Ticket *find_ticket(Tickets *tickets, const char *secret)
{
    Digest digest = secret_digest(NULL, string_of(secret));
    for (Ticket *ticket = tickets->slots; ticket < tickets->slots + MOST_TICKETS; ticket++)
        if (ticket->user && digest_equal(ticket->digest, digest))
            return ticket;
    return NULL;
}

bool ticket_check(Context *cx, Service *service, const char *secret, Identity *identity)
{
    pthread_mutex_lock(&service->tickets->lock);
    const Ticket *found = find_ticket(service->tickets, secret);
    Ticket ticket = found ? *found : (Ticket){0};
    pthread_mutex_unlock(&service->tickets->lock);
    uint64_t version;
    if (clock_wall() >= ticket.expires_at || !read_user_version(service, ticket.user, &version) ||
        version != ticket.user_version)
        return reject(cx, SQLSTATE_BAD_LOGIN, "the login has ended: log in again");
    *identity = (Identity){.user = ticket.user};
    return true;
}

void ticket_revoke(Service *service, const char *secret)
{
    pthread_mutex_lock(&service->tickets->lock);
    Ticket *ticket = find_ticket(service->tickets, secret);
    if (ticket)
        *ticket = (Ticket){0};
    pthread_mutex_unlock(&service->tickets->lock);
}
