/* service.h: everything that one server holds. Faces use reply.h; statement handlers use statement.h. */
#pragma once
#include "catalog/database.h"
#include "service/config.h"

typedef struct Service {
    const Config *config;
    Budget budget; /* the parent of every statement's */
    Database *database;
    const char *key_file; /* for catalog/secret.h */
    S3 *s3;               /* NULL unless the configuration names an s3:// URL */
    struct Logins *logins;
    struct Tickets *tickets;
    struct Sessions *sessions;
    struct Cache *cache;
    struct MemoryPieces *memory_pieces;
    struct Activity *activity;
    struct QueryLog *history;
    struct Metrics *metrics;
    struct Jobs *jobs;
    struct JobWorker *job_worker;
    struct Streams *streams;
    struct AuditLog *audit_log;
} Service;

/* Opens the data directory, making it on the first start. It lives in cx, and the configuration
 * must last as long. */
MUST_USE Service *service_open(Context *cx, const Config *config);

/* Housekeeping, to be called about once a second: reports slow queries, saves history, expires sessions and
 * starts the streams that could not start before. */
void service_tick(Service *service);

/* Cancels every statement, those that start later too, so that the faces can stop promptly. */
void service_interrupt(Service *service);

/* Every reply must have been freed. */
void service_close(Service *service);

/* Gives ADMIN every right and the password in ASHLAR_ADMIN_PASSWORD, or else a random one in a file that it logs. */
MUST_USE bool service_reset_admin(Context *cx, Database *database);
