#include "service/activity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/sysinfo.h>

#include "base/log.h"
#include "service/wait.h"
#include "shared/utf8.h"

enum {
    LOGGED_TEXT_BYTES = 1000
};

struct Activity {
    pthread_mutex_t lock;
    pthread_cond_t admitted;
    Running ring; /* stands before the oldest and after the newest */
    _Atomic uint64_t last_id;
    bool is_interrupted;
};

Activity *activity_new(Context *cx, uint64_t last_id)
{
    Activity *activity = arena_new(cx, Activity);
    if (activity)
        *activity = (Activity){.lock = PTHREAD_MUTEX_INITIALIZER,
                               .admitted = PTHREAD_COND_INITIALIZER,
                               .ring = {.previous = &activity->ring, .next = &activity->ring},
                               .last_id = last_id};
    return activity;
}

uint64_t activity_new_id(Activity *activity)
{
    return atomic_fetch_add_explicit(&activity->last_id, 1, memory_order_relaxed) + 1;
}

static ActivityCounts count_locked(const Activity *activity, ObjectId project)
{
    ActivityCounts counts = {0};
    for (const Running *other = activity->ring.next; other != &activity->ring; other = other->next) {
        if (other->skips_queue || (project && other->project != project))
            continue;
        counts.queued += other->is_queued;
        counts.running += !other->is_queued;
    }
    return counts;
}

ActivityCounts activity_counts(Activity *activity, ObjectId project)
{
    pthread_mutex_lock(&activity->lock);
    ActivityCounts counts = count_locked(activity, project);
    pthread_mutex_unlock(&activity->lock);
    return counts;
}

static bool is_limited(const Running *running)
{
    return running->limits->max_running_queries && !running->skips_queue;
}

/* A statement that ran hands its turn to the one of its project that has waited longest. */
static void leave_locked(Activity *activity, Running *running)
{
    running->previous->next = running->next;
    running->next->previous = running->previous;
    if (!is_limited(running) || running->is_queued)
        return;
    for (Running *other = activity->ring.next; other != &activity->ring; other = other->next) {
        if (other->is_queued && other->project == running->project) {
            other->is_queued = false;
            pthread_cond_broadcast(&activity->admitted);
            return;
        }
    }
}

static bool enter_locked(Context *cx, Activity *activity, Running *running)
{
    const Limits *limits = running->limits;
    if (activity->is_interrupted)
        return reject(cx, SQLSTATE_CANCELLED, "the server is stopping");
    if (is_limited(running)) {
        ActivityCounts counts = count_locked(activity, running->project);
        running->is_queued = counts.running >= limits->max_running_queries;
        if (running->is_queued && counts.queued >= limits->max_queued_queries)
            return reject(cx, SQLSTATE_OVERLOADED,
                          "the project is busy: %zu statements are running (max_running_queries) and %zu are waiting "
                          "(max_queued_queries)",
                          counts.running, counts.queued);
    }
    running->previous = activity->ring.previous;
    running->next = &activity->ring;
    running->previous->next = activity->ring.previous = running;
    while (running->is_queued) {
        if (!wait_briefly(cx, &activity->admitted, &activity->lock)) {
            leave_locked(activity, running);
            return false;
        }
    }
    return true;
}

bool activity_enter(Context *cx, Activity *activity, Running *running)
{
    pthread_mutex_lock(&activity->lock);
    bool has_entered = enter_locked(cx, activity, running);
    pthread_mutex_unlock(&activity->lock);
    return has_entered;
}

void activity_leave(Activity *activity, Running *running)
{
    pthread_mutex_lock(&activity->lock);
    leave_locked(activity, running);
    pthread_mutex_unlock(&activity->lock);
}

void activity_visit(Activity *activity, void (*visit)(Running *running, void *argument), void *argument)
{
    pthread_mutex_lock(&activity->lock);
    for (Running *running = activity->ring.next; running != &activity->ring; running = running->next)
        visit(running, argument);
    pthread_mutex_unlock(&activity->lock);
}

void activity_interrupt(Activity *activity)
{
    pthread_mutex_lock(&activity->lock);
    activity->is_interrupted = true;
    for (Running *running = activity->ring.next; running != &activity->ring; running = running->next)
        running->control->cancelled = true;
    pthread_mutex_unlock(&activity->lock);
}

void record_mark_slow(QueryRecord *record)
{
    struct sysinfo machine = {0};
    sysinfo(&machine);
    record->figures.is_slow = true;
    record->figures.load_percent = machine.loads[0] * 100 >> SI_LOAD_SHIFT;
    record->figures.free_memory = (uint64_t)machine.freeram * machine.mem_unit;
    record->version = PACKAGE_VERSION;
}

static void report_if_slow(Running *running, void *unused)
{
    (void)unused;
    int64_t elapsed = clock_wall() - running->control->started_at,
            threshold = (int64_t)running->limits->slow_query_time;
    if (running->was_reported || !threshold || elapsed < threshold)
        return;
    running->was_reported = true;
    QueryRecord record = {0};
    record_mark_slow(&record);
    String text = utf8_truncate(running->sql, LOGGED_TEXT_BYTES);
    log_message(&(Context){.control = running->control}, LEVEL_WARNING,
                "slow statement, still running after %.1f s (load %.2f, %" PRIu64 " MB free, version %s): %.*s",
                (double)elapsed / MICROS_PER_SECOND, (double)record.figures.load_percent / 100,
                record.figures.free_memory >> 20, record.version, (int)text.length, text.data);
}

void activity_report_slow(Activity *activity)
{
    activity_visit(activity, report_if_slow, NULL);
}
