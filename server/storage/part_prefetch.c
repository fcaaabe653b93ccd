#include "storage/part_prefetch.h"

#include "storage/part_state.h"

enum {
    PREFETCH_THREADS = 16 /* they wait for the network, not for a core */
};

typedef struct Prefetch {
    Part *const *parts;
    size_t count;
    atomic_size_t next;
} Prefetch;

static bool prefetch_part(Part *part)
{
    Context cx;
    context_init(&cx, NULL);
    pthread_mutex_lock(&part->lock);
    bool is_fetched =
        !part->cache || part_cache_has_copy(part) || part_cache_fetch(&cx, part, 0, first_fetch_size(part));
    pthread_mutex_unlock(&part->lock);
    context_free(&cx);
    return is_fetched;
}

static void *run(void *argument)
{
    Prefetch *prefetch = argument;
    for (size_t next; (next = atomic_fetch_add(&prefetch->next, 1)) < prefetch->count;)
        if (!prefetch_part(prefetch->parts[next]))
            break;
    return NULL;
}

void parts_prefetch(Part *const *parts, size_t count)
{
    Prefetch prefetch = {parts, count};
    pthread_t threads[PREFETCH_THREADS];
    size_t started = 0;
    while (started < MIN(count, COUNT_OF(threads)) && pthread_create(&threads[started], NULL, run, &prefetch) == 0)
        started++;
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
