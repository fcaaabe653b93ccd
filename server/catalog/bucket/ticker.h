/* ticker.h: a thread that does one thing again and again, with a pause before each time. */
#pragma once
#include "catalog/database_state.h"

typedef struct Ticker {
    Database *database; /* is told of a failure, unless it is the same as the last time's */
    bool (*step)(Context *cx, Bucket *bucket);
    int64_t pause;

    pthread_t thread;
    bool is_running;
    pthread_mutex_t lock;
    pthread_cond_t stopped;
    Control control;
} Ticker;

MUST_USE bool ticker_start(Context *cx, Ticker *ticker, Database *database, bool (*step)(Context *, Bucket *),
                           int64_t pause);
/* Cancels the step and waits for it. Accepts a zeroed ticker. */
void ticker_stop(Ticker *ticker);
