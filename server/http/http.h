/* http.h: the server's listener. Each connection has a thread, which reads a request, runs it and writes the reply. */
#pragma once
#include "service/service.h"

typedef struct HttpServer HttpServer;

/* Binds the configured address and loads any certificate, but accepts nothing yet. An address beyond loopback is
 * refused without TLS, unless a proxy is said to end it. The server lives in cx. */
MUST_USE HttpServer *http_bind(Context *cx, const Config *config);
MUST_USE bool http_start(Context *cx, HttpServer *server, Service *service);

/* Such as http://127.0.0.1:7070, with the port that was really bound. */
const char *http_url(const HttpServer *server);

/* After http_start: closes every connection and waits for its thread. */
void http_stop(HttpServer *server);
