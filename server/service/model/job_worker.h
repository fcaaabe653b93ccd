/* job_worker.h: the thread that runs queued jobs, and refreshes models whose tables have changed. A refresh waits for
 * more writes to gather, rests for several times as long as it took, and after a failure waits longer each time.
 * It does nothing in a server that runs no builds. */
#pragma once
#include "service/service.h"

typedef struct JobWorker JobWorker;
MUST_USE JobWorker *job_worker_start(Context *cx, Service *service);
void job_worker_wake(JobWorker *worker);
/* After a query met damaged data: has it check the parts of every index, and build the damaged segments again. */
void job_worker_suspect_damage(JobWorker *worker);
/* Accepts NULL. A queued job that it interrupts stays queued. */
void job_worker_stop(JobWorker *worker);
