/* wait.h: waiting for other statements without becoming deaf to a cancellation or a timeout. */
#pragma once
#include <pthread.h>

#include "base/clock.h"
#include "base/context.h"

/* When a wait that starts now should next look at its statement, for pthread's timed waits. */
static inline struct timespec wait_slice(void)
{
    int64_t until = clock_wall() + 20 * (int64_t)MICROS_PER_MILLI;
    return clock_timespec(until);
}

/* One turn of a loop around a condition. False once the statement must stop. The lock is held either way. */
MUST_USE static inline bool wait_briefly(Context *cx, pthread_cond_t *condition, pthread_mutex_t *lock)
{
    struct timespec until = wait_slice();
    pthread_cond_timedwait(condition, lock, &until);
    return context_check(cx);
}
