/* routes.h: every endpoint, with the right that it needs. A face is a handler here and a line in routes.c's table. */
#pragma once
#include "base/compiler.h"
#include "service/access/rights.h"

typedef struct Exchange Exchange;

typedef enum BodyUse {
    BODY_IGNORED,
    BODY_IN_MEMORY,
    BODY_IN_FILE
} BodyUse;

/* Called once the whole body is in. It responds, or returns false with an error in exchange->cx. */
typedef bool (*RouteHandler)(Exchange *exchange);

typedef struct Route {
    const char *method;
    const char *path; /* a step in braces matches any one step; the first route that matches is taken */
    /* Held on the server. A route that runs statements needs RIGHT_LOGIN, and each statement then needs its own. */
    Right right;
    BodyUse body;
    RouteHandler handler;
} Route;

extern const Route routes[];
extern const size_t route_count;

bool handle_health(Exchange *exchange);
bool handle_metrics(Exchange *exchange);
bool handle_query(Exchange *exchange);
bool handle_describe(Exchange *exchange);
bool handle_upload(Exchange *exchange);
bool handle_backup(Exchange *exchange);
bool handle_avatica(Exchange *exchange);
