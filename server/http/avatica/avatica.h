/* avatica.h: the face for Avatica's JDBC driver and phoenixdb (docs/jdbc.md). Their connections, statements and cursors
 * outlast a socket, so the server keeps them here. Thread-safe. */
#pragma once
#include "http/connections.h"
#include "service/service.h"

typedef struct Avatica Avatica;

/* It lives in cx. */
MUST_USE Avatica *avatica_new(Context *cx, Service *service, Connections *sockets);

/* Closes the cursors that have been idle for idle_timeout, and the connections idle for session_timeout. */
void avatica_expire(Avatica *avatica);

/* Closes every connection. No request may be running. */
void avatica_stop(Avatica *avatica);
