/* counted.h: heap memory with a reference count, for the structures that snapshots share. Each of them starts with
 * a Counted. Thread-safe. */
#pragma once
#include "base/context.h"

typedef struct Counted {
    atomic_size_t references;
    void (*release_members)(void *self); /* may be NULL */
} Counted;

/* With one reference. `size` bytes are zeroed, and `tail` more are not. */
MUST_USE void *counted_new_with_tail(Context *cx, size_t size, size_t tail, void (*release_members)(void *self));

MUST_USE static inline void *counted_new(Context *cx, size_t size, void (*release_members)(void *self))
{
    return counted_new_with_tail(cx, size, 0, release_members);
}

/* Both accept NULL. */
static inline void *counted_retain(const void *item)
{
    if (item)
        atomic_fetch_add_explicit(&((Counted *)item)->references, 1, memory_order_relaxed);
    return (void *)item;
}

void counted_release(const void *item);

/* Hands a reference, which may be NULL, to cx. Returns the item, or NULL if that fails. */
MUST_USE void *counted_defer(Context *cx, const void *item);

/* Whether the caller's reference is the only one, so that it may change the item. */
static inline bool counted_is_unique(const void *item)
{
    return atomic_load_explicit(&((const Counted *)item)->references, memory_order_acquire) == 1;
}
