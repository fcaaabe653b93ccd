#include "catalog/relocation.h"

#include <stdlib.h>

#include "storage/part.h"

Relocation *relocation_new(Context *cx)
{
    Relocation *relocation = allocate_on_heap(cx, 1, sizeof *relocation);
    return relocation ? relocation_retain(relocation) : NULL;
}

Relocation *relocation_retain(Relocation *relocation)
{
    atomic_fetch_add(&relocation->references, 1);
    return relocation;
}

/* In a loop, since a chain can be far longer than a stack is deep. */
void relocation_release(Relocation *relocation)
{
    while (relocation && atomic_fetch_sub(&relocation->references, 1) == 1) {
        Relocation *next = atomic_load(&relocation->next);
        arena_free(&relocation->arena);
        free(relocation);
        relocation = next;
    }
}

static const MovedPart *find_moved(const Relocation *relocation, uint64_t serial)
{
    for (size_t i = 0; i < relocation->moved_count; i++)
        if (relocation->moved[i].serial == serial)
            return &relocation->moved[i];
    return NULL;
}

bool relocation_follow(const Relocation *start, uint64_t commit, uint64_t *serial, RowSet rows)
{
    for (const Relocation *step = atomic_load(&start->next); step; step = atomic_load(&step->next)) {
        const MovedPart *moved =
            step->commit > commit || atomic_load(&step->is_void) ? NULL : find_moved(step, *serial);
        if (!moved)
            continue;
        *serial = step->new_serial;
        for (size_t i = 0; i < rows.count; i++) {
            rows.rows[i] = moved->new_rows[rows.rows[i]];
            if (rows.rows[i] == PART_NO_ROW)
                return false;
        }
    }
    return true;
}
