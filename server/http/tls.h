/* tls.h: ends TLS with OpenSSL in front of the HTTP server. Each connection has a thread that copies between the
 * client and one end of a socket pair; the HTTP server sees plain text at the other. Closing either closes both. */
#pragma once
#include "base/context.h"

typedef struct Tls Tls;

/* Both files are PEM. It lives in cx. */
MUST_USE Tls *tls_new(Context *cx, const char *certificate_path, const char *key_path);

/* Takes over the client's socket and returns the plain one, or -1. */
int tls_relay(Tls *tls, int client);

/* Ends every relay and waits for its thread. */
void tls_stop(Tls *tls);

/* Records OpenSSL's latest error on this thread, after what was being done with `subject`. Returns false. */
bool tls_reject(Context *cx, const char *doing, const char *subject);
