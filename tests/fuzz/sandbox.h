/* sandbox.h: a service in this process, which can be put back as a script left it. It lasts until exit. */
#pragma once
#include "service/reply.h"

#define SHOP_SCRIPT "tests/fuzz/shop.test"

enum {
    SANDBOX_TIMEOUT = 500000 /* microseconds, for each query */
};

typedef struct Sandbox {
    Service *service; /* NULL while it is closed */
    Identity admin;
    Config config;
    bool is_forged;  /* its stored values may lie outside their types, and need only be safe to read */
    uint64_t commit; /* the latest, when it was opened */

    Context cx, service_cx;
    const char *script, *original;
    struct Sandbox *next;
} Sandbox;

/* The one that has run the `statement` records of a SQL script of the repository, or with "" nothing. NULL if there
 * is no such script. */
Sandbox *sandbox_after(const char *script);

/* Closes it, and puts its data directory back. */
void sandbox_restore(Sandbox *sandbox);
/* False if the service refuses the data directory. */
bool sandbox_open(Sandbox *sandbox);
/* Leaves it open, with nothing committed since the script. */
void sandbox_refresh(Sandbox *sandbox);

/* Runs the request as ADMIN in project `default`, and checks all that comes back. */
void sandbox_run(Sandbox *sandbox, Request request);
