#include "catalog/bucket/ticker.h"

#include "base/clock.h"
#include "shared/calendar.h"

/* False once it is to stop. */
static bool rest(Ticker *ticker)
{
    int64_t until = clock_monotonic() + ticker->pause;
    struct timespec deadline = clock_timespec(until);
    pthread_mutex_lock(&ticker->lock);
    while (!ticker->control.cancelled &&
           pthread_cond_clockwait(&ticker->stopped, &ticker->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&ticker->lock);
    return !ticker->control.cancelled;
}

static void *run(void *argument)
{
    Ticker *ticker = argument;
    Error last = {0};
    while (rest(ticker)) {
        Context cx;
        context_init(&cx, &ticker->control);
        if (ticker->step(&cx, ticker->database->bucket)) {
            last.message[0] = '\0';
        } else if (!ticker->control.cancelled && strcmp(last.message, cx.error.message) != 0) {
            database_report(ticker->database, &cx);
            last = cx.error;
        }
        context_free(&cx);
    }
    return NULL;
}

bool ticker_start(Context *cx, Ticker *ticker, Database *database, bool (*step)(Context *, Bucket *), int64_t pause)
{
    *ticker = (Ticker){database, step, pause, .lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};
    ticker->is_running = pthread_create(&ticker->thread, NULL, run, ticker) == 0;
    return ticker->is_running || reject(cx, SQLSTATE_OVERLOADED, "cannot start a thread for object storage");
}

void ticker_stop(Ticker *ticker)
{
    if (!ticker->is_running)
        return;
    pthread_mutex_lock(&ticker->lock);
    ticker->control.cancelled = true;
    pthread_cond_signal(&ticker->stopped);
    pthread_mutex_unlock(&ticker->lock);
    pthread_join(ticker->thread, NULL);
    ticker->is_running = false;
}
