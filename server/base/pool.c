#include "base/pool.h"

#include <pthread.h>
#include <sched.h>

enum {
    MAX_THREADS = 256
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t offered, finished;
    PoolOffer *offers; /* those that still want workers, oldest first */
    pthread_t workers[MAX_THREADS];
    size_t worker_count;
    bool stopping;
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

static PoolOffer **link_to(const PoolOffer *offer)
{
    PoolOffer **link = &pool.offers;
    while (*link && *link != offer)
        link = &(*link)->next;
    return link;
}

static void *work(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    while (!pool.stopping) {
        PoolOffer *offer = pool.offers;
        if (!offer) {
            pthread_cond_wait(&pool.offered, &pool.lock);
            continue;
        }
        if (--offer->wanted == 0)
            pool.offers = offer->next;
        offer->running++;
        pthread_mutex_unlock(&pool.lock);
        offer->run(offer->argument);
        pthread_mutex_lock(&pool.lock);
        if (--offer->running == 0)
            pthread_cond_broadcast(&pool.finished);
    }
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

int thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    int error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

void pool_start(size_t threads)
{
    cpu_set_t cores;
    if (threads == 0)
        threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    pool.stopping = false;
    while (pool.worker_count + 1 < MIN(threads, (size_t)MAX_THREADS) &&
           thread_start(&pool.workers[pool.worker_count], work, NULL) == 0)
        pool.worker_count++;
}

void pool_stop(void)
{
    pthread_mutex_lock(&pool.lock);
    pool.stopping = true;
    pthread_cond_broadcast(&pool.offered);
    pthread_mutex_unlock(&pool.lock);
    for (size_t i = 0; i < pool.worker_count; i++)
        pthread_join(pool.workers[i], NULL);
    pool.worker_count = 0;
}

size_t pool_threads(void)
{
    return pool.worker_count + 1;
}

void pool_offer(PoolOffer *offer, size_t workers)
{
    if (workers == 0)
        return;
    pthread_mutex_lock(&pool.lock);
    if (offer->wanted == 0) {
        offer->next = NULL;
        *link_to(NULL) = offer;
    }
    offer->wanted = MAX(offer->wanted, workers);
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.offered);
}

void pool_withdraw(PoolOffer *offer)
{
    pthread_mutex_lock(&pool.lock);
    if (offer->wanted > 0)
        *link_to(offer) = offer->next;
    offer->wanted = 0;
    while (offer->running > 0)
        pthread_cond_wait(&pool.finished, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

typedef struct Loop {
    ParallelTask task;
    void *argument;
    size_t count;
    atomic_size_t next_item, helpers;
    Context *children; /* one for each helper */
} Loop;

static void run_items(Loop *loop, Context *cx, size_t lane)
{
    for (size_t item; (item = atomic_fetch_add(&loop->next_item, 1)) < loop->count;) {
        if (!context_check(cx) || !loop->task(cx, loop->argument, item, lane))
            atomic_store(&loop->next_item, loop->count);
    }
}

static void help(void *argument)
{
    Loop *loop = argument;
    size_t helper = atomic_fetch_add(&loop->helpers, 1);
    run_items(loop, &loop->children[helper], helper + 1);
}

bool parallel_for(Context *cx, size_t count, ParallelTask task, void *argument)
{
    Loop loop = {.task = task, .argument = argument, .count = count};
    size_t helpers = count ? MIN(count, pool_threads()) - 1 : 0;
    if (helpers == 0) {
        run_items(&loop, cx, 0);
        return !failed(cx);
    }
    loop.children = scratch_array(cx, &cx->arena, Context, helpers);
    if (!loop.children)
        return false;
    for (size_t i = 0; i < helpers; i++) {
        context_init_child(&loop.children[i], cx);
        loop.children[i].arena.budget = cx->arena.budget; /* which may be one of its own */
    }
    PoolOffer offer = {.run = help, .argument = &loop};
    pool_offer(&offer, helpers);
    run_items(&loop, cx, 0);
    pool_withdraw(&offer);
    for (size_t i = 0; i < helpers; i++) {
        context_take_error(cx, &loop.children[i]);
        arena_adopt(&cx->arena, &loop.children[i].arena);
    }
    return !failed(cx);
}
