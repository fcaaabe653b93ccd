/* exchange.h: one HTTP request, from its first line to the end of its reply, on its connection's thread. The route is
 * found and the caller checked before any of the body is kept. A refused body is still read, and dropped, so that the
 * client gets the reason and not a broken link. */
#pragma once
#include <microhttpd.h>

#include "base/buffer.h"
#include "http/avatica/avatica.h"
#include "http/connections.h"
#include "http/routes.h"
#include "io/file.h"
#include "service/access/login.h"
#include "service/request.h"

enum {
    MAX_PATH_ARGUMENTS = 3
};

/* What all exchanges share. */
typedef struct Site {
    Service *service;
    Avatica *avatica;
} Site;

typedef struct ReplyHeader {
    const char *name, *value;
} ReplyHeader;

struct Exchange {
    Context cx; /* freed after the reply has been sent */
    Service *service;
    Avatica *avatica;
    struct MHD_Connection *link;
    Connection *connection;
    const char *path; /* NULL until the headers are in */
    const Route *route;
    const char *steps[MAX_PATH_ARGUMENTS]; /* those of the path that stood for the route's braces */
    Identity identity;

    Buffer body;  /* BODY_IN_MEMORY */
    File *upload; /* BODY_IN_FILE */
    uint64_t received;
    uint64_t query_id;                /* for the reply's headers; may be 0 */
    const struct Reply *reply;        /* the same, if it lasts as long as the exchange; may be NULL */
    const ReplyHeader *reply_headers; /* further ones, up to one with no name; may be NULL */
};

/* These give NULL if there is none. */
const char *exchange_header(const Exchange *exchange, const char *name);
const char *exchange_argument(const Exchange *exchange, const char *name);

typedef LIST(const char *) ArgumentList;

/* Every value of an argument that may be repeated, or hold several between commas. */
ArgumentList exchange_arguments(Exchange *exchange, const char *name);

/* Gives a request the client's address, and the means to see it leave. */
void exchange_describe_client(Exchange *exchange, Request *request);

bool exchange_accepts(const Exchange *exchange, const char *media_type);

/* For a public route that checks its callers itself. The first login is by the Authorization header. */
MUST_USE bool exchange_check_origin(Exchange *exchange);
MUST_USE bool exchange_log_in(Exchange *exchange);
MUST_USE bool exchange_log_in_as(Exchange *exchange, String name, String secret);

/* libmicrohttpd's callbacks. The first takes the Site. */
void *exchange_begin(void *argument, const char *target, struct MHD_Connection *link);
enum MHD_Result exchange_step(void *unused, struct MHD_Connection *link, const char *path, const char *method,
                              const char *version, const char *data, size_t *length, void **state);
void exchange_end(void *unused, struct MHD_Connection *link, void **state, enum MHD_RequestTerminationCode reason);
