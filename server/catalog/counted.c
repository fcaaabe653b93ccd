#include "catalog/counted.h"

#include <stdlib.h>

void *counted_new_with_tail(Context *cx, size_t size, size_t tail, void (*release_members)(void *self))
{
    Counted *counted = malloc(size + tail);
    if (!counted) {
        context_record_out_of_memory(cx);
        return NULL;
    }
    memset(counted, 0, size);
    atomic_init(&counted->references, 1);
    counted->release_members = release_members;
    return counted;
}

static void release(void *item)
{
    Counted *counted = item;
    if (!counted || atomic_fetch_sub_explicit(&counted->references, 1, memory_order_acq_rel) != 1)
        return;
    if (counted->release_members)
        counted->release_members(counted);
    free(counted);
}

void counted_release(const void *item)
{
    release((void *)item);
}

void *counted_defer(Context *cx, const void *item)
{
    return item && context_defer(cx, release, (void *)item) ? (void *)item : NULL;
}
