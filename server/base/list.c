#include "base/list.h"

bool list_grow(Context *cx, void *items, size_t count, size_t *capacity, size_t item_size)
{
    size_t larger = MAX(count * 2, (size_t)4);
    void *grown = allocate_in(cx, &cx->arena, larger, item_size);
    if (!grown)
        return false;
    void *old;
    memcpy(&old, items, sizeof old);
    if (count)
        memcpy(grown, old, count * item_size);
    memcpy(items, &grown, sizeof grown);
    *capacity = larger;
    return true;
}
