/* service.h: everything that one server holds. Faces use reply.h; statement handlers use statement.h. */
#pragma once
#include "catalog/database.h"
#include "service/config.h"

typedef struct Service {
    const Config *config;
    Budget budget; /* the parent of every statement's */
    Database *database;
    struct Logins *logins;
    struct Sessions *sessions;
    struct Cache *cache;
    struct Activity *activity;
    struct History *history;
} Service;

/* Opens the data directory, making it on the first start. The configuration must outlive the service. */
MUST_USE Service *service_open(Context *cx, const Config *config);

/* Cancels every statement, those that start later too, so that the faces can stop promptly. */
void service_interrupt(Service *service);

/* Every reply must have been freed. */
void service_close(Service *service);
