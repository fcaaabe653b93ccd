/* exchange.h: one request and its reply, on a socket borrowed from the connection. It adds the connection's part of the
 * request, keeps the session's state up to date, and turns failures into diagnostics. */
#pragma once
#include "driver/connection.h"
#include "shared/query_request.h"

/* What a successful END said of its last statement's rows. */
typedef struct Provenance {
    bool is_known;
    bool is_pushed_down;
    uint64_t as_of; /* as in FrameEnd */
} Provenance;

/* Zero but for `connection` when new. It can be used again and again. */
typedef struct Exchange {
    Connection *connection;
    Client *client; /* NULL between requests; changed under the connection's shared lock */
    bool cancelled; /* likewise */
    Bytes body;
    uint64_t number; /* among the session's requests; 0 for a request outside the session */
    unsigned process_generation;
    bool has_rows;
    bool may_write_late;   /* later statements run only as its rows are read */
    const Frame *ahead;    /* looked at but not taken */
    bool met_stranger;     /* the last reply was not in frames */
    Provenance provenance; /* outlasts exchange_end */
    KylinReply kylin;      /* its `call` may be set after exchange_end, for the next request */
} Exchange;

/* A request that names a project runs outside the session. A `patience` of 0 seconds is endless. */
bool exchange_begin(Exchange *exchange, void *handle, QueryRequest request, uint64_t patience);
/* In manual-commit mode, takes a transaction to be open until an END says otherwise. */
void exchange_presume_writes(const Exchange *exchange);
/* The next frame. NULL after a failure, the server's included, which is recorded on `handle` and ends the exchange. */
const Frame *exchange_take(Exchange *exchange, void *handle);
/* The same without taking it. An END with an error is returned like any other frame. */
const Frame *exchange_peek(Exchange *exchange, void *handle);
/* Reads to the end of the reply and ends the exchange. */
bool exchange_drain(Exchange *exchange, void *handle);
/* Returns the socket, or closes it if the reply is still coming. Frames are no longer valid. */
void exchange_end(Exchange *exchange);
/* Ends the exchange over a frame that should not be where it is. Returns false. */
bool exchange_reject_frame(Exchange *exchange, void *handle);

/* From any thread. It reaches the exchange that is running, or that begins before the next exchange_forget_cancel. */
void exchange_cancel(Exchange *exchange);
void exchange_forget_cancel(Exchange *exchange);

void exchange_free(Exchange *exchange);
void exchange_close_idle_sockets(Connection *connection);
