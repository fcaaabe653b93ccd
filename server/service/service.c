#include "service/service.h"

#include <stdlib.h>

#include "base/log.h"
#include "io/scratch.h"
#include "service/access/account.h"
#include "service/access/login.h"
#include "service/access/tickets.h"
#include "service/activity.h"
#include "service/audit_log.h"
#include "service/build/jobs.h"
#include "service/build/memory_pieces.h"
#include "service/cache.h"
#include "service/metrics.h"
#include "service/model/job_worker.h"
#include "service/object_storage.h"
#include "service/session.h"
#include "service/stream/streams.h"
#include "source/remote/remote.h"

static void log_background_failure(void *unused, const Error *error)
{
    (void)unused;
    log_message(NULL, LEVEL_ERROR, "upkeep failed: [%s] %s", error->sqlstate, error->message);
}

/* The file is written first, so that a crash in between cannot leave a password that nobody knows. */
static const char *publish_random_password(Context *cx, const char *directory, const char *path)
{
    const char *password = secret_new(cx);
    const char *line = password ? arena_printf(cx, "%s\n", password) : NULL;
    if (!line || !file_save(cx, path, string_of(line)) || !directory_sync(cx, directory))
        return NULL;
    log_message(NULL, LEVEL_WARNING, "the password of " ADMIN_USER " is in %s", path);
    return password;
}

bool service_reset_admin(Context *cx, Database *database)
{
    const char *directory = database_directory(database), *path = path_join(cx, directory, "admin-password");
    if (!path || !file_remove(cx, path))
        return false;
    const char *password = getenv("ASHLAR_ADMIN_PASSWORD");
    if (!password || !*password)
        password = publish_random_password(cx, directory, path);
    return password && account_reset_admin(cx, database, string_of(password));
}

static bool ensure_admin(Context *cx, Service *service)
{
    const Snapshot *snapshot = database_acquire(service->database);
    bool exists = snapshot_find(snapshot, OBJECT_USER, 0, ADMIN_USER) != NULL;
    snapshot_release(snapshot);
    return exists || service_reset_admin(cx, service->database);
}

/* A snapshot in the service's own context would keep its parts from ever being removed. */
static bool run_apart(Context *cx, Service *service, bool (*step)(Context *, Service *))
{
    Context scratch;
    context_init_child(&scratch, cx);
    bool is_done = step(&scratch, service);
    return context_end_child(cx, &scratch) && is_done;
}

static bool open_members(Context *cx, Service *service)
{
    const Config *config = service->config;
    service->history = query_log_open(cx, config->data_directory, config->history_size);
    if (!service->history)
        return false;
    service->activity = activity_new(cx, query_log_last_id(service->history));
    service->sessions = sessions_new(cx, service->database);
    service->cache = cache_new(cx, config->cache_size);
    service->memory_pieces = memory_pieces_new(cx, &service->budget);
    service->logins = logins_new(cx);
    service->tickets = tickets_new(cx);
    service->metrics = metrics_new(cx);
    service->jobs = jobs_new(cx);
    service->streams = streams_new(cx, service);
    service->audit_log = audit_log_open(cx, config->data_directory, config->audit_log_size);
    return !failed(cx) && scratch_prepare(cx, config->spill_directory) &&
           (is_query_node(config) || run_apart(cx, service, ensure_admin));
}

static bool start_streams(Context *cx, Service *service)
{
    return streams_start(cx, service->streams);
}

Service *service_open(Context *cx, const Config *config)
{
    Service *service = arena_new(cx, Service);
    if (!service)
        return NULL;
    service->config = config;
    service->budget.limit = config->server_memory;
    service->key_file =
        config->secret_key_file ? config->secret_key_file : path_join(cx, config->data_directory, "secret.key");
    if (!service->key_file)
        return NULL;
    remote_start((RemoteRules){config->trino_urls, config->odbc_dsns, config->spark_launchers,
                               config->spark_directory ? config->spark_directory : config->spill_directory,
                               service->key_file});
    DatabaseOptions options = {is_query_node(config), .budget = &service->budget,
                               .spill_directory = config->spill_directory, .report = log_background_failure};
    if (!object_storage_configure(cx, config, &service->s3, &options.bucket))
        return NULL;
    service->database = database_open(cx, config->data_directory, &options);
    if (!service->database)
        return NULL;
    service->job_worker = open_members(cx, service) ? job_worker_start(cx, service) : NULL;
    if (service->job_worker && run_apart(cx, service, start_streams))
        return service;
    if (service->job_worker)
        service_close(service);
    else
        database_close(service->database);
    return NULL;
}

static void save_history(Service *service)
{
    Context cx;
    context_init(&cx, NULL);
    if (!query_log_save(&cx, service->history))
        log_failure(&cx, "cannot save the history");
    context_free(&cx);
}

void service_tick(Service *service)
{
    activity_report_slow(service->activity);
    streams_tick(service->streams);
    save_history(service);
    if (service->config->session_timeout)
        sessions_expire(service->sessions, (int64_t)service->config->session_timeout);
}

void service_interrupt(Service *service)
{
    activity_interrupt(service->activity);
}

void service_close(Service *service)
{
    streams_stop(service->streams);
    job_worker_stop(service->job_worker);
    sessions_expire(service->sessions, 0);
    remote_stop();
    save_history(service);
    database_close(service->database);
}
