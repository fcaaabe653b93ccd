/* connection.h: what the server keeps for one Avatica connection. Its requests take turns: all here but the
 * last three members belongs to the thread that has acquired it. */
#pragma once
#include "http/avatica/avatica.h"
#include "service/reply.h"
#include "shared/bytes.h"

#define SQLSTATE_BAD_STATEMENT "26000"

typedef struct AvaticaStatement {
    int32_t id;
    Bytes prepared_sql;
    uint64_t max_rows;

    Reply *reply; /* NULL unless rows remain */
    const Result *result;
    Batch batch;
    size_t next_row;

    Bytes frame; /* the latest, kept for a client that asks again; empty without a cursor */
    int64_t frame_offset, next_offset;
    int64_t fetched_at;
    struct AvaticaStatement *next;
} AvaticaStatement;

/* The latest request, if it must not run twice. */
typedef struct Receipt {
    uint64_t body_hash, socket;
    int64_t answered_at; /* 0 for none */
} Receipt;

typedef struct AvaticaConnection {
    Context cx;
    char *id;
    Identity identity;
    String user, secret; /* NULL data if each request brings its own */
    Request request;     /* what all its statements share */
    bool is_read_only;
    Receipt receipt;

    AvaticaStatement *statements;
    size_t statement_count;
    int32_t last_statement_id;

    pthread_mutex_t turn;
    pthread_mutex_t socket_lock;
    Connection *socket; /* of the request that has the turn */

    /* Under the list's lock. */
    size_t holders;
    int64_t used_at;
    struct AvaticaConnection *next;
    bool is_closed; /* also under the turn */
} AvaticaConnection;

/* Makes a connection like the model, of which it reads the id, the credentials, the project and the zone. */
MUST_USE bool avatica_connection_open(Context *cx, Avatica *avatica, const AvaticaConnection *model);

/* Waits for the turn. NULL if there is no such connection. */
AvaticaConnection *avatica_connection_acquire(Avatica *avatica, const char *id, Connection *socket);
void avatica_connection_release(Avatica *avatica, AvaticaConnection *connection, bool closes);

/* Whether a request may be the one on the receipt, sent again because its answer was lost with its socket. */
bool avatica_may_be_resent(Avatica *avatica, const Receipt *receipt, uint64_t body_hash);

MUST_USE AvaticaStatement *avatica_statement_new(Context *cx, AvaticaConnection *connection);
MUST_USE AvaticaStatement *avatica_statement_find(Context *cx, AvaticaConnection *connection, int32_t id);
void avatica_statement_close(AvaticaConnection *connection, int32_t id);
void avatica_statement_close_cursor(AvaticaStatement *statement);
