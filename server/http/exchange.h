/* exchange.h: one HTTP request, from its first line to the end of its reply, on its connection's thread. The route is
 * found and the caller checked before any of the body is kept. A refused body is still read, and dropped, so that the
 * client gets the reason and not a broken link. */
#pragma once
#include <microhttpd.h>

#include "base/buffer.h"
#include "http/connections.h"
#include "http/routes.h"
#include "io/file.h"
#include "service/login.h"

struct Exchange {
    Context cx; /* freed after the reply has been sent */
    Service *service;
    struct MHD_Connection *link;
    Connection *connection;
    const char *path; /* NULL until the headers are in */
    const Route *route;
    Identity identity;

    Buffer body;  /* BODY_IN_MEMORY */
    File *upload; /* BODY_IN_FILE */
    uint64_t received;
    uint64_t query_id; /* for the reply's headers; may be 0 */
};

/* These give NULL if there is none. */
const char *exchange_header(const Exchange *exchange, const char *name);
const char *exchange_argument(const Exchange *exchange, const char *name);

bool exchange_accepts(const Exchange *exchange, const char *media_type);

/* libmicrohttpd's callbacks. The first takes the Service. */
void *exchange_begin(void *service, const char *target, struct MHD_Connection *link);
enum MHD_Result exchange_step(void *unused, struct MHD_Connection *link, const char *path, const char *method,
                              const char *version, const char *data, size_t *length, void **state);
void exchange_end(void *unused, struct MHD_Connection *link, void **state, enum MHD_RequestTerminationCode reason);
