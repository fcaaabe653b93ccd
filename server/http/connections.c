#include "http/connections.h"

#include <poll.h>
#include <stdlib.h>

#include "service/wait.h"

enum {
    LISTING_WAITS = 50
};

void connections_init(Connections *connections)
{
    *connections = (Connections){.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .listed = PTHREAD_COND_INITIALIZER,
                                 .ring = {.previous = &connections->ring, .next = &connections->ring}};
}

static void shut(Connections *connections, Connection *connection)
{
    shutdown(connection->socket, SHUT_RDWR);
    connection->is_shut = true;
    connections->count--;
}

static bool is_full(const Connections *connections, size_t limit)
{
    return connections->count + connections->reserved >= limit;
}

bool connections_reserve(Connections *connections, size_t limit, bool *was_full)
{
    pthread_mutex_lock(&connections->lock);
    /* Only a listed connection can make way. */
    for (int waits = 0; is_full(connections, limit) && connections->reserved > 0 && waits < LISTING_WAITS; waits++) {
        struct timespec until = wait_slice();
        pthread_cond_timedwait(&connections->listed, &connections->lock, &until);
    }
    *was_full = is_full(connections, limit);
    for (Connection *other = connections->ring.next; other != &connections->ring && is_full(connections, limit);
         other = other->next)
        if (!other->is_known && !other->is_shut)
            shut(connections, other);
    bool has_room = !is_full(connections, limit);
    connections->reserved += has_room;
    pthread_mutex_unlock(&connections->lock);
    return has_room;
}

void connections_unreserve(Connections *connections)
{
    pthread_mutex_lock(&connections->lock);
    connections->reserved--;
    pthread_mutex_unlock(&connections->lock);
}

Connection *connection_add(Connections *connections, int socket, const struct sockaddr *peer, size_t room)
{
    Connection *connection = calloc(1, sizeof *connection + room);
    if (!connection) {
        connections_unreserve(connections);
        return NULL;
    }
    connection->socket = socket;
    connection->room = connection + 1;
    address_to_text(peer, connection->peer);
    pthread_mutex_lock(&connections->lock);
    connection->serial = ++connections->last_serial;
    connection->previous = connections->ring.previous;
    connection->next = &connections->ring;
    connection->previous->next = connections->ring.previous = connection;
    connections->count++;
    if (--connections->reserved == 0)
        pthread_cond_signal(&connections->listed);
    pthread_mutex_unlock(&connections->lock);
    return connection;
}

void connection_remove(Connections *connections, Connection *connection)
{
    pthread_mutex_lock(&connections->lock);
    connection->previous->next = connection->next;
    connection->next->previous = connection->previous;
    connections->count -= !connection->is_shut;
    pthread_mutex_unlock(&connections->lock);
    free(connection);
}

void connection_allow(Connection *connection, uint64_t micros)
{
    atomic_store_explicit(&connection->deadline, micros ? clock_monotonic_coarse() + (int64_t)micros : 0,
                          memory_order_relaxed);
}

void connections_shut_late(Connections *connections)
{
    int64_t now = clock_monotonic_coarse();
    pthread_mutex_lock(&connections->lock);
    for (Connection *connection = connections->ring.next; connection != &connections->ring;
         connection = connection->next) {
        int64_t deadline = connection->deadline;
        if (deadline && deadline < now && !connection->is_shut)
            shut(connections, connection);
    }
    pthread_mutex_unlock(&connections->lock);
}

bool connections_has_live(Connections *connections, uint64_t serial)
{
    pthread_mutex_lock(&connections->lock);
    Connection *connection = connections->ring.next;
    while (connection != &connections->ring && connection->serial != serial)
        connection = connection->next;
    bool is_live = connection != &connections->ring && !connection->is_shut && !connection_is_abandoned(connection);
    pthread_mutex_unlock(&connections->lock);
    return is_live;
}

bool connection_is_abandoned(void *connection)
{
    struct pollfd watch = {.fd = ((const Connection *)connection)->socket, .events = POLLRDHUP};
    return poll(&watch, 1, 0) > 0;
}
