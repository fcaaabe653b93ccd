#include "service/build/jobs.h"

#include "service/wait.h"
#include "shared/utf8.h"

#include <stdio.h>

enum {
    REMEMBERED_JOBS = 256
};

struct Jobs {
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    Job *active; /* oldest first */
    JobRecord ended[REMEMBERED_JOBS];
    size_t ended_count; /* ever */
};

Jobs *jobs_new(Context *cx)
{
    Jobs *jobs = arena_new(cx, Jobs);
    if (!jobs)
        return NULL;
    pthread_mutex_init(&jobs->lock, NULL);
    pthread_cond_init(&jobs->turn_changed, NULL);
    return jobs;
}

static bool has_turn(const Jobs *jobs, const Job *job)
{
    const Job *first = jobs->active;
    while (first->record.project != job->record.project)
        first = first->next;
    return first == job;
}

/* The link that points at the job; with NULL, the last link. */
static Job **link_to(Jobs *jobs, const Job *job)
{
    Job **link = &jobs->active;
    while (*link != job)
        link = &(*link)->next;
    return link;
}

bool job_begin(Context *cx, Jobs *jobs, Job *job, ObjectId id, ObjectId project, const char *kind, const char *model)
{
    *job = (Job){{id, project, .kind = kind}, cx->control};
    memcpy(job->record.model, model, utf8_truncate(string_of(model), JOB_NAME_BYTES - 1).length);
    pthread_mutex_lock(&jobs->lock);
    *link_to(jobs, NULL) = job;
    bool goes_on = true;
    while (goes_on && !has_turn(jobs, job))
        goes_on = wait_briefly(cx, &jobs->turn_changed, &jobs->lock);
    job->record.state = JOB_RUNNING;
    job->record.started_at = clock_wall();
    pthread_mutex_unlock(&jobs->lock);
    return goes_on;
}

static JobRecord record_of(const Job *job)
{
    JobRecord record = job->record;
    record.pieces_done = job->progress.done;
    record.piece_count = job->progress.total;
    return record;
}

void job_end(const Context *cx, Jobs *jobs, Job *job)
{
    pthread_mutex_lock(&jobs->lock);
    *link_to(jobs, job) = job->next;
    JobRecord *record = &jobs->ended[jobs->ended_count++ % REMEMBERED_JOBS];
    *record = record_of(job);
    record->ended_at = clock_wall();
    record->error = cx->error;
    record->state = !failed(cx) ? JOB_FINISHED : failed_with(cx, SQLSTATE_CANCELLED) ? JOB_CANCELLED : JOB_FAILED;
    pthread_cond_broadcast(&jobs->turn_changed);
    pthread_mutex_unlock(&jobs->lock);
}

static bool cancel(Jobs *jobs, ObjectId project, ObjectId id, const char *model)
{
    bool is_found = false;
    pthread_mutex_lock(&jobs->lock);
    for (Job *job = jobs->active; job; job = job->next) {
        if (job->record.project == project && (model ? strcmp(job->record.model, model) == 0 : job->record.id == id)) {
            job->control->cancelled = true;
            is_found = true;
        }
    }
    pthread_mutex_unlock(&jobs->lock);
    return is_found;
}

bool jobs_cancel(Jobs *jobs, ObjectId project, ObjectId id)
{
    return cancel(jobs, project, id, NULL);
}

void jobs_cancel_model(Jobs *jobs, ObjectId project, const char *model)
{
    cancel(jobs, project, 0, model);
}

bool jobs_read(Context *cx, Jobs *jobs, ObjectId project, JobRecordList *records)
{
    pthread_mutex_lock(&jobs->lock);
    for (size_t i = jobs->ended_count - MIN(jobs->ended_count, REMEMBERED_JOBS); i < jobs->ended_count; i++)
        if (jobs->ended[i % REMEMBERED_JOBS].project == project)
            list_push(cx, records, jobs->ended[i % REMEMBERED_JOBS]);
    for (const Job *job = jobs->active; job; job = job->next)
        if (job->record.project == project)
            list_push(cx, records, record_of(job));
    pthread_mutex_unlock(&jobs->lock);
    return !failed(cx);
}
