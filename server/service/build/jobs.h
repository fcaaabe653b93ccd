/* jobs.h: builds as jobs that can be watched and cancelled. A project runs one at a time. One that is not waited for
 * is kept in the catalog until it ends, and so outlasts a restart. model/job_worker.h runs those.
 * Thread-safe. */
#pragma once
#include "service/build/build.h"
#include "service/service.h"

typedef enum JobState {
    JOB_WAITING,
    JOB_RUNNING,
    JOB_FINISHED,
    JOB_FAILED,
    JOB_CANCELLED
} JobState;

enum {
    JOB_NAME_BYTES = 256
};

/* What is known of a job. Times are on clock_wall(), and 0 until they come. */
typedef struct JobRecord {
    ObjectId id, project;
    char model[JOB_NAME_BYTES];
    const char *kind; /* a literal */
    JobState state;
    size_t pieces_done, piece_count;
    int64_t started_at, ended_at;
    Error error;
} JobRecord;

typedef LIST(JobRecord) JobRecordList;

/* Lives with the thread that runs it, from job_begin to job_end. */
typedef struct Job {
    JobRecord record;
    Control *control;
    BuildProgress progress;
    struct Job *next;
} Job;

typedef struct Jobs Jobs;

/* It lives in cx. */
MUST_USE Jobs *jobs_new(Context *cx);

/* Lists a job that cx's controls govern, and waits for its turn. job_end must follow, even if this fails. */
MUST_USE bool job_begin(Context *cx, Jobs *jobs, Job *job, ObjectId id, ObjectId project, const char *kind,
                        const char *model);
/* Records how cx ended. */
void job_end(const Context *cx, Jobs *jobs, Job *job);

/* Whether the project has such a job, waiting or running. */
bool jobs_cancel(Jobs *jobs, ObjectId project, ObjectId id);
void jobs_cancel_model(Jobs *jobs, ObjectId project, const char *model);

/* The project's recent jobs, oldest first, and then those that have not ended. */
MUST_USE bool jobs_read(Context *cx, Jobs *jobs, ObjectId project, JobRecordList *records);

const char *build_kind_name(BuildKind kind);

/* Runs a whole job on the caller's thread, and commits it. `id` may be that of a queued job, which then goes. */
MUST_USE bool job_run_build(Context *cx, Service *service, ObjectId id, const Model *model, BuildRequest request);

/* A queued job is an object under its model. */
MUST_USE bool job_queue(Context *cx, Transaction *transaction, ObjectId id, const Model *model, BuildRequest request);
BuildRequest queued_job_request(const Object *job);
