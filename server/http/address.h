/* address.h: the socket that the server listens on. */
#pragma once
#include <netdb.h>

#include "base/context.h"

enum {
    ADDRESS_TEXT_SIZE = 80
};

/* Listens, without blocking, on HOST:PORT or [HOST]:PORT. -1 on failure. */
int address_listen(Context *cx, const char *address, bool only_loopback);

/* In the same form, with numbers. */
void address_to_text(const struct sockaddr *address, char text[ADDRESS_TEXT_SIZE]);
