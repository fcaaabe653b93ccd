/* dispatch.h: takes a request from libmicrohttpd to its route's handler. The route is found and the caller checked
 * before any of the body is kept. A refused body is still read, and dropped, so that the client gets the reason and
 * not a broken link. */
#pragma once
#include "http/exchange.h"

/* libmicrohttpd's callbacks. The first takes the Site. */
void *exchange_begin(void *argument, const char *target, struct MHD_Connection *link);
enum MHD_Result exchange_step(void *unused, struct MHD_Connection *link, const char *path, const char *method,
                              const char *version, const char *data, size_t *length, void **state);
void exchange_end(void *unused, struct MHD_Connection *link, void **state, enum MHD_RequestTerminationCode reason);
