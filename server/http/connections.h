/* connections.h: the open connections, each with a deadline. One that stalls is shut down from outside, which ends
 * its thread. Thread-safe. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>

#include "http/address.h"

typedef struct Connection {
    int socket;
    uint64_t serial; /* never used twice */
    char peer[ADDRESS_TEXT_SIZE];
    _Atomic int64_t deadline; /* 0 for none */
    atomic_bool is_known;     /* it has sent good credentials */
    bool is_shut;
    struct Connection *previous, *next;
    void *room; /* for its requests, one at a time, so that each can be answered however short memory is */
} Connection;

typedef struct Connections {
    pthread_mutex_t lock;
    Connection ring;
    pthread_cond_t listed;
    uint64_t last_serial;
    size_t count;    /* those that are listed and not shut */
    size_t reserved; /* those that have a place and are not yet listed */
} Connections;

void connections_init(Connections *connections);

/* Takes a place for a connection that is about to be added. At the limit, it shuts the oldest one that never logged
 * in, so that a flood cannot lock users out, and fails if there is none. */
bool connections_reserve(Connections *connections, size_t limit, bool *was_full);
void connections_unreserve(Connections *connections);

/* Fills a reserved place. NULL if out of memory. */
Connection *connection_add(Connections *connections, int socket, const struct sockaddr *peer, size_t room);
/* Before the socket is closed. */
void connection_remove(Connections *connections, Connection *connection);

/* Gives the client this long to make its next move; 0 for ever. */
void connection_allow(Connection *connection, uint64_t micros);
void connections_shut_late(Connections *connections);

/* Whether the connection with this serial is still open at both ends. */
bool connections_has_live(Connections *connections, uint64_t serial);

/* Whether the client of this Connection has closed its end. */
bool connection_is_abandoned(void *connection);
