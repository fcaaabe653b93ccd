/* activity.h: the statements that are running now. It gives out query ids, keeps each project within its limit on
 * concurrent statements, cancels on request, and notices those that are slow. Thread-safe. */
#pragma once
#include "service/config.h"
#include "service/query_log.h"

typedef struct Activity Activity;

/* One statement's place in the list. Its owner fills the first fields, which must not change while it is listed. */
typedef struct Running {
    Control *control;
    const Limits *limits;
    ObjectId project, user;
    String sql;
    const char *label; /* may be NULL */
    bool skips_queue;

    bool is_queued, was_reported;
    struct Running *previous, *next;
} Running;

/* It lives in cx. */
MUST_USE Activity *activity_new(Context *cx, uint64_t last_id);
uint64_t activity_new_id(Activity *activity);

/* Lists the statement and waits for its turn; 53000 if the queue is full. After a failure it is not listed. */
MUST_USE bool activity_enter(Context *cx, Activity *activity, Running *running);
void activity_leave(Activity *activity, Running *running);

/* Calls `visit` for each, oldest first, with the list locked. */
void activity_visit(Activity *activity, void (*visit)(Running *running, void *argument), void *argument);

typedef struct ActivityCounts {
    size_t running, queued;
} ActivityCounts;

/* Of one project, or with 0 of all. */
ActivityCounts activity_counts(Activity *activity, ObjectId project);

/* Cancels every statement, now and from now on. */
void activity_interrupt(Activity *activity);

/* Logs, once, each statement that has been running for longer than its project's slow_query_time. */
void activity_report_slow(Activity *activity);

/* Marks a record as slow, and adds the state of the machine. */
void record_mark_slow(QueryRecord *record);
