/* relocation.h: where merges have moved rows, so that a transaction can still delete a row whose part is gone.
 * Relocations form a chain in order of commit. Whoever holds one keeps all the later ones alive; only transactions
 * do, so the chain is short unless one that has deleted rows stays open. */
#pragma once
#include "catalog/marks.h"

/* One part that a merge consumed. */
typedef struct MovedPart {
    uint64_t serial;
    uint32_t *new_rows; /* for each of its rows; PART_NO_ROW for one that was deleted already */
} MovedPart;

typedef struct Relocation {
    atomic_size_t references;
    _Atomic(struct Relocation *) next;
    uint64_t commit;
    atomic_bool is_void; /* its commit failed */
    uint64_t new_serial;
    MovedPart *moved;
    size_t moved_count;
    Arena arena;
} Relocation;

MUST_USE Relocation *relocation_new(Context *cx);
Relocation *relocation_retain(Relocation *relocation);
/* Accepts NULL. */
void relocation_release(Relocation *relocation);

/* Changes a part's serial, and its rows, to what they were at `commit`, by the relocations after `start`. False if
 * one of the rows was deleted before it could move. The rows do not stay in order. */
MUST_USE bool relocation_follow(const Relocation *start, uint64_t commit, uint64_t *serial, RowSet rows);
