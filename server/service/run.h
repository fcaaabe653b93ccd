/* run.h: one statement from its start to its last row, as the service itself sees it. Handlers see only its first
 * member. */
#pragma once
#include "base/clock.h"
#include "service/access/caller.h"
#include "service/activity.h"
#include "service/cache.h"
#include "service/session.h"
#include "service/statement.h"

typedef struct Run {
    Statement statement;
    Context *cx;    /* statement.cx, whatever a handler puts there */
    Context *outer; /* the reply's, for what must outlast the statement's own */
    ObjectId user, project;
    uint64_t commit; /* that it reads */
    Session *session;
    bool is_described; /* and not run */
    Toggles toggles;   /* the request's, with the session's settings */
    Caller caller;
    Running running;
    bool is_listed;
    QueryRecord record;
    int64_t began_at, stage_began_at;

    /* What validation met. */
    TableVersionList tables;
    size_t system_views_read;
    bool is_restricted;  /* the caller sees only part of some table */
    bool reads_external; /* it names an external table, whose rows may change unseen */
    bool explains;       /* asks index matching for its reasons */
    TextList remarks;
    const Type *parameter_types; /* of a described statement; may be NULL */

    /* The answer, whose rows come from one of the three that follow it. */
    Result result;
    Execution *execution;
    CacheEntry *cached;
    Rows *rows;
    bool is_rows_finished;
    const Vector *row_vectors;
    Vector *slices;
    size_t position;
    CacheEntry *filling; /* takes a copy of the execution's rows */
} Run;

static inline Run *run_of(Statement *statement)
{
    return (Run *)statement;
}

/* Charges the time since the last call to the stage. */
static inline void run_end_stage(Run *run, Stage stage)
{
    int64_t now = clock_monotonic();
    run->record.figures.stages[stage] += (uint64_t)(now - run->stage_began_at);
    run->stage_began_at = now;
}

/* The caller has set the contexts, user, project, session and is_described, and the statement's ast, service, request,
 * limits and parameters. Waits for a turn, checks the right, and calls the handler. */
MUST_USE bool run_start(Run *run);

/* Readies the table that the handler has filled, if any. A handler that commits by itself calls it first, so that a
 * statement cannot take effect and then fail. */
MUST_USE bool run_finish_rows(Run *run);

/* False at the end, and on failure. */
MUST_USE bool run_next(Run *run, Batch *batch);

/* Stops it, whether or not it started well, frees its context, and records it. */
void run_end(Run *run);

/* Like statement_execute, with a clock on each operator. */
MUST_USE Execution *run_execute_profiled(Run *run, const Rel *planned);

/* Tells the history, the metrics and the logs of a statement that has ended, or of text that failed to parse. */
void run_record(Run *run);
void record_unparsed(Context *cx, Service *service, ObjectId project, ObjectId user, String text);
