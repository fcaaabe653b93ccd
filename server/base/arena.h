/* arena.h: memory that is freed all at once. One thread at a time. A zeroed Arena is empty and ready.
 * Most code allocates through its Context, which also records the failure. */
#pragma once
#include "base/budget.h"

/* Every allocation may be read this far past its end, so that kernels can load whole SIMD registers. */
enum {
    ARENA_READ_SLACK = 64
};

typedef struct ArenaChunk ArenaChunk;
typedef struct ArenaCleanup ArenaCleanup;

typedef struct Arena {
    char *next, *end;
    ArenaChunk *chunks; /* in use, newest first */
    ArenaChunk *spare;  /* kept by arena_reset */
    ArenaCleanup *cleanups;
    Budget *budget; /* may be NULL */
    size_t size;    /* bytes held */
} Arena;

static inline size_t round_to_word(size_t bytes)
{
    return (bytes + 7) & ~(size_t)7;
}

MUST_USE void *arena_take_slowly(Arena *arena, size_t bytes);

/* Uninitialised and 8-byte aligned. NULL only when memory or the budget runs out. */
MUST_USE static inline void *arena_take(Arena *arena, size_t bytes)
{
    size_t rounded = round_to_word(bytes);
    if (UNLIKELY(rounded < bytes || rounded >= (size_t)(arena->end - arena->next)))
        return arena_take_slowly(arena, bytes);
    void *memory = arena->next;
    arena->next += rounded;
    return memory;
}

/* Calls cleanup(argument) when the arena is reset or freed, latest first. On failure, calls it now. */
MUST_USE bool arena_defer(Arena *arena, void (*cleanup)(void *), void *argument);
/* Whether that is the latest cleanup. */
bool arena_deferred_last(const Arena *arena, void (*cleanup)(void *), const void *argument);

/* Forgets every allocation but keeps the memory, for scratch space that is reused batch after batch. */
void arena_reset(Arena *arena);

/* Leaves the arena empty and usable. */
void arena_free(Arena *arena);

/* Moves all that `from` owns into `into`, leaving `from` empty. They must share a budget. */
void arena_adopt(Arena *into, Arena *from);
