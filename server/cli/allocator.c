#include "cli/allocator.h"

#ifdef ASHLAR_SANITIZED

void allocator_configure(void)
{
}

void allocator_trim(void)
{
}

#else

#include <mimalloc.h>
#include <pthread.h>
#include <unistd.h>

#include "base/pool.h"

enum {
    KEEP_MILLIS = 10000,
    TURN_MICROS = 20000
};

void allocator_configure(void)
{
#if MI_MALLOC_VERSION < 211
    mi_option_set(mi_option_decommit_delay, KEEP_MILLIS);
    mi_option_set(mi_option_segment_decommit_delay, KEEP_MILLIS);
#else
    mi_option_set(mi_option_purge_delay, KEEP_MILLIS);
#endif
}

static void collect(void *unused)
{
    (void)unused;
    mi_collect(true);
    usleep(TURN_MICROS); /* so that each call falls to another worker */
}

static void *collect_abandoned(void *unused)
{
    mi_collect(true);
    return unused;
}

/* A thread frees only its own heap. The main thread would adopt those of ended threads instead of emptying them. */
void allocator_trim(void)
{
    PoolOffer offer = {.run = collect};
    pool_offer(&offer, pool_threads() - 1);
    usleep(TURN_MICROS);
    pool_withdraw(&offer);
    pthread_t thread;
    if (pthread_create(&thread, NULL, collect_abandoned, NULL) == 0)
        pthread_join(thread, NULL);
}

#endif
