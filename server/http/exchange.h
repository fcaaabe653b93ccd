/* exchange.h: one HTTP request, from its first line to the end of its reply, on its connection's thread. */
#pragma once
#include <microhttpd.h>

#include "base/buffer.h"
#include "http/avatica/avatica.h"
#include "http/connections.h"
#include "http/routes.h"
#include "io/file.h"
#include "service/access/login.h"
#include "service/request.h"

#define LOGIN_COOKIE "ashlar_login"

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

/* Every value of an argument that may be repeated, or hold several between commas. */
TextList exchange_arguments(Exchange *exchange, const char *name);

/* Gives a request the client's address, and the means to see it leave. */
void exchange_describe_client(Exchange *exchange, Request *request);

bool exchange_accepts(const Exchange *exchange, const char *media_type);

/* For a public route that checks its callers itself. The first login is by the Authorization header. */
MUST_USE bool exchange_check_origin(Exchange *exchange);
MUST_USE bool exchange_log_in(Exchange *exchange);
MUST_USE bool exchange_log_in_as(Exchange *exchange, String name, String secret);

/* The console's scripts send a header that no form, link or page of another origin can. */
bool exchange_is_from_console(const Exchange *exchange);

/* The login ticket in the request's cookie. NULL if there is none, or if the console did not send the request. */
const char *exchange_ticket(const Exchange *exchange);
