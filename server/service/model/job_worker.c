#include "service/model/job_worker.h"

#include "base/buffer.h"
#include "base/log.h"
#include "base/pool.h"
#include "cube/coverage.h"
#include "service/build/jobs.h"
#include "service/build/schedule.h"
#include "service/model/advice.h"
#include "service/wait.h"
#include "shared/calendar.h"
#include "storage/part.h"

enum {
    MANY_UNCOVERED_ROWS = 65536,
    REST_FACTOR = 4,
    MAX_DOUBLINGS = 9
};

#define POLL_INTERVAL (MICROS_PER_SECOND / 4)
#define URGENT_DELAY MICROS_PER_SECOND
#define RELAXED_DELAY (5 * MICROS_PER_SECOND)
#define ADVICE_INTERVAL (10 * MICROS_PER_SECOND)
#define NO_NEED INT64_MAX

/* A model that needs a refresh, or is resting after one. Times are on clock_monotonic(). */
typedef struct Watch {
    ObjectId model;
    int64_t needed_since, rests_until;
    unsigned failures;
} Watch;

struct JobWorker {
    Service *service;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool is_woken;
    atomic_bool stops, suspects_damage;
    Buffer watches;
    uint64_t seen_commit;
    int64_t advised_at, next_advice_at; /* on clock_wall() */
};

static bool is_stopping(void *worker)
{
    return ((JobWorker *)worker)->stops;
}

static void drop_queued_job(Context *cx, Database *database, ObjectId id)
{
    Transaction *transaction = transaction_new(cx, database);
    const Snapshot *latest = transaction ? transaction_begin_statement(cx, transaction) : NULL;
    if (latest && snapshot_object(latest, id) && transaction_drop(cx, transaction, id, false) &&
        !transaction_commit(cx, transaction))
        log_failure(cx, "cannot end a job");
    transaction_free(transaction);
}

static Control job_control(JobWorker *worker)
{
    Service *service = worker->service;
    return (Control){.budget.parent = &service->budget,
                     .is_abandoned = is_stopping,
                     .abandoned_argument = worker,
                     .started_at = clock_wall(),
                     .spill_directory = service->config->spill_directory};
}

static bool run_job(JobWorker *worker, ObjectId id, const Model *model, BuildRequest request)
{
    Control control = job_control(worker);
    Context cx;
    context_init(&cx, &control);
    bool is_done = job_run_build(&cx, worker->service, id, model, request);
    if (!is_done && !failed_with(&cx, SQLSTATE_CANCELLED))
        log_message(NULL, LEVEL_WARNING, "%s of model %s failed: [%s] %s", build_kind_name(request.kind), model->name,
                    cx.error.sqlstate, cx.error.message);
    context_free(&cx);
    return is_done;
}

/* How long a refresh of the model should wait; NO_NEED if it would change nothing. */
static int64_t refresh_delay(const Snapshot *snapshot, const Model *model, SegmentList segments)
{
    const Table *fact = model_table(snapshot, model, FACT_ROLE);
    uint64_t covered = 0;
    bool has_new_rows = false;
    for (size_t i = 0; i < segments.count; i++) {
        const Segment *segment = &segments.items[i];
        bool ends_slice = i + 1 == segments.count || segments.items[i + 1].region.first_commit == 0;
        has_new_rows |= ends_slice && segment->region.last_commit < fact->last_append;
        covered += segment->fact_rows;
        if (!segment_is_fresh(snapshot, model, segment))
            return URGENT_DELAY;
        for (size_t j = 0; j < segment->pieces.count; j++)
            if (!model_index_by_id(model, segment->pieces.items[j].index))
                return 0;
    }
    return !has_new_rows ? NO_NEED : fact->row_count >= covered + MANY_UNCOVERED_ROWS ? URGENT_DELAY : RELAXED_DELAY;
}

static Watch watch_of(const JobWorker *worker, ObjectId model)
{
    const Watch *watches = (const Watch *)worker->watches.data;
    for (size_t i = 0; i < worker->watches.length / sizeof(Watch); i++)
        if (watches[i].model == model)
            return watches[i];
    return (Watch){model};
}

static void refresh(JobWorker *worker, const Model *model, BuildRequest request, Watch *watch)
{
    int64_t started = clock_monotonic();
    bool is_done = run_job(worker, database_new_id(worker->service->database), model, request);
    int64_t ended = clock_monotonic();
    watch->failures = is_done ? 0 : MIN(watch->failures + 1, MAX_DOUBLINGS);
    watch->needed_since = 0;
    watch->rests_until =
        ended + MAX((ended - started) * REST_FACTOR, is_done ? 0 : MICROS_PER_SECOND << watch->failures);
}

static void tend_model(Context *cx, JobWorker *worker, const Snapshot *snapshot, const Model *model, Buffer *watches)
{
    ObjectList queued = {0};
    SegmentList segments;
    if (!snapshot_children(cx, snapshot, OBJECT_JOB, model->id, &queued) ||
        !model_segments(cx, snapshot, model, &segments))
        return;
    Database *database = worker->service->database;
    if (queued.count) {
        const Snapshot *latest = database_snapshot(cx, database);
        const Object *job = latest ? snapshot_object(latest, queued.items[0]->id) : NULL;
        if (job && !run_job(worker, job->id, model, queued_job_request(job)) && !worker->stops)
            drop_queued_job(cx, database, job->id);
        job_worker_wake(worker);
        return;
    }
    Watch watch = watch_of(worker, model->id);
    int64_t now = clock_monotonic(), delay = model->is_paused ? NO_NEED : refresh_delay(snapshot, model, segments);
    watch.needed_since = delay == NO_NEED ? 0 : watch.needed_since ? watch.needed_since : now;
    BuildRequest scheduled;
    if (now >= watch.rests_until && scheduled_build(model, segments, &scheduled))
        refresh(worker, model, scheduled, &watch);
    else if (watch.needed_since && now - watch.needed_since >= delay && now >= watch.rests_until)
        refresh(worker, model, (BuildRequest){BUILD_CATCH_UP, INT64_MIN, INT64_MAX}, &watch);
    if (model_is_scheduled(model) || watch.needed_since || watch.rests_until > now)
        buffer_append(cx, watches, &watch, sizeof watch);
}

static bool is_damaged(const Segment *segment)
{
    Context cx;
    context_init(&cx, NULL);
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < segment->parts.count; i++)
        is_sound = part_verify(&cx, segment->parts.items[i].part);
    bool has_damage = failed_with(&cx, SQLSTATE_DATA_DAMAGED);
    if (!is_sound)
        log_failure(&cx, has_damage ? "an index will be built again" : "cannot check an index");
    context_free(&cx);
    return has_damage;
}

static void repair_model(Context *cx, JobWorker *worker, const Snapshot *snapshot, const Model *model)
{
    SegmentList segments;
    if (!model_segments(cx, snapshot, model, &segments))
        return;
    for (size_t i = 0; i < segments.count && !worker->stops; i++) {
        const RowRegion *region = &segments.items[i].region;
        if (is_damaged(&segments.items[i]))
            run_job(worker, database_new_id(worker->service->database), model,
                    (BuildRequest){BUILD_AGAIN, region->low, region->high});
    }
}

static void tend_models(Context *cx, JobWorker *worker)
{
    const Snapshot *snapshot = database_snapshot(cx, worker->service->database);
    ObjectList projects = {0};
    ModelList models = {0};
    bool repairs = atomic_exchange(&worker->suspects_damage, false);
    if (!snapshot || (snapshot_commit(snapshot) == worker->seen_commit && !worker->watches.length && !repairs) ||
        !snapshot_children(cx, snapshot, OBJECT_PROJECT, 0, &projects))
        return;
    worker->seen_commit = snapshot_commit(snapshot);
    for (size_t i = 0; i < projects.count; i++)
        if (!project_models(cx, snapshot, projects.items[i]->id, &models))
            return;
    for (size_t i = 0; repairs && i < models.count; i++)
        repair_model(cx, worker, snapshot, models.items[i]);
    Buffer watches = {0};
    for (size_t i = 0; i < models.count && !worker->stops; i++) {
        tend_model(cx, worker, snapshot, models.items[i], &watches);
        if (failed(cx))
            log_failure(cx, "cannot look after a model");
        context_clear_error(cx);
    }
    buffer_free(&worker->watches);
    worker->watches = watches;
}

static void advise_project(JobWorker *worker, const Project *project)
{
    Control control = job_control(worker);
    Context cx;
    context_init(&cx, &control);
    if (!apply_advice(&cx, worker->service, project, worker->advised_at) && !worker->stops)
        log_failure(&cx, "cannot build the recommended indexes");
    context_free(&cx);
}

static void advise_projects(Context *cx, JobWorker *worker)
{
    int64_t started = clock_wall();
    const Snapshot *snapshot =
        started >= worker->next_advice_at ? database_snapshot(cx, worker->service->database) : NULL;
    ObjectList projects = {0};
    if (!snapshot || !snapshot_children(cx, snapshot, OBJECT_PROJECT, 0, &projects))
        return;
    for (size_t i = 0; i < projects.count; i++)
        if (project_setting(project_of(projects.items[i]), SETTING_AUTO_ACCELERATE))
            advise_project(worker, project_of(projects.items[i]));
    worker->advised_at = started;
    worker->next_advice_at = clock_wall() + MAX(ADVICE_INTERVAL, (clock_wall() - started) * REST_FACTOR);
}

static void wait_for_work(JobWorker *worker)
{
    struct timespec until = clock_timespec(clock_wall() + POLL_INTERVAL);
    pthread_mutex_lock(&worker->lock);
    if (!worker->is_woken)
        pthread_cond_timedwait(&worker->wake, &worker->lock, &until);
    worker->is_woken = false;
    pthread_mutex_unlock(&worker->lock);
}

static void *work(void *argument)
{
    JobWorker *worker = argument;
    while (!worker->stops) {
        Context cx;
        context_init(&cx, NULL);
        tend_models(&cx, worker);
        advise_projects(&cx, worker);
        if (failed(&cx))
            log_failure(&cx, "cannot look after the models");
        context_free(&cx);
        wait_for_work(worker);
    }
    return NULL;
}

JobWorker *job_worker_start(Context *cx, Service *service)
{
    JobWorker *worker = arena_new(cx, JobWorker);
    if (!worker)
        return NULL;
    worker->service = service;
    worker->stops = service->config->mode == MODE_QUERY;
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->wake, NULL);
    int error = thread_start(&worker->thread, work, worker);
    return error ? fail(cx, SQLSTATE_GENERAL, "cannot start the thread for builds: %s", strerror(error)) : worker;
}

void job_worker_wake(JobWorker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->is_woken = true;
    pthread_cond_signal(&worker->wake);
    pthread_mutex_unlock(&worker->lock);
}

void job_worker_suspect_damage(JobWorker *worker)
{
    worker->suspects_damage = true;
    job_worker_wake(worker);
}

void job_worker_stop(JobWorker *worker)
{
    if (!worker)
        return;
    worker->stops = true;
    job_worker_wake(worker);
    pthread_join(worker->thread, NULL);
    buffer_free(&worker->watches);
}
