/* pool.h: the process's worker threads. They only ever help: the thread that owns a piece of work runs it too, so
 * work never waits for a free worker and a long query cannot starve a short one. */
#pragma once
#include <pthread.h>

#include "base/context.h"

/* Every thread that parses, plans or evaluates needs this much stack for the stated nesting limits. */
enum {
    THREAD_STACK_SIZE = 16 << 20
};

/* As pthread_create, with that much stack. */
MUST_USE int thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Lets `threads` threads, the caller included, share one piece of work; 0 means one for each core. Until this is
 * called, all work runs on its caller. */
void pool_start(size_t threads);
void pool_stop(void);
size_t pool_threads(void);

/* An invitation for idle workers to call run(argument). */
typedef struct PoolOffer {
    void (*run)(void *argument);
    void *argument;
    size_t wanted, running; /* the rest is the pool's; start it zeroed */
    struct PoolOffer *next;
} PoolOffer;

/* Asks that up to `workers` more calls start. May be repeated. */
void pool_offer(PoolOffer *offer, size_t workers);
/* Lets no further call start, and waits for those that did. */
void pool_withdraw(PoolOffer *offer);

/* One item of parallel work. `lane` is below pool_threads(), and no two threads have the same lane at once. */
typedef bool (*ParallelTask)(Context *cx, void *argument, size_t item, size_t lane);

/* Runs the task for each item in [0, count) and waits. Lane 0 is the caller, with cx itself; the others get child
 * contexts whose memory passes to cx at the end. Stops at the first failure, which cx then holds. */
MUST_USE bool parallel_for(Context *cx, size_t count, ParallelTask task, void *argument);
