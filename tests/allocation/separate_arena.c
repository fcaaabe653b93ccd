/* Stands in for base/arena.c when linked ahead of the server's library. It never leaves room in an arena, so every
 * allocation comes here and gets a block of its own: it can fail alone, and a sanitizer sees where its life ends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

/* The real arena, with three of its functions set aside under other names. */
void *pooled_take(Arena *arena, size_t bytes);
void pooled_reset(Arena *arena);
void pooled_free(Arena *arena);
#define arena_take_slowly pooled_take
#define arena_reset pooled_reset
#define arena_free pooled_free
#include "base/arena.c" /* NOLINT(bugprone-suspicious-include) */
#undef arena_take_slowly
#undef arena_reset
#undef arena_free

/* Fills the slack, which may be read but not written. */
static const char guard[ARENA_READ_SLACK] = "A write past the end of an allocation spoils one of these bytes";

void *arena_take_slowly(Arena *arena, size_t bytes)
{
    ArenaChunk *chunk = bytes > SIZE_MAX / 4 ? NULL : block_take(arena->budget, sizeof *chunk + bytes);
    if (!chunk)
        return NULL;
    *chunk = (ArenaChunk){arena->chunks, bytes};
    memcpy(chunk->memory + bytes, guard, sizeof guard);
    arena->chunks = chunk;
    arena->size += bytes;
    return chunk->memory;
}

void arena_reset(Arena *arena)
{
    pooled_reset(arena);
    for (const ArenaChunk *chunk = arena->spare; chunk; chunk = chunk->next) {
        if (memcmp(chunk->memory + chunk->size, guard, sizeof guard) != 0) {
            fprintf(stderr, "something wrote past the end of %zu bytes of an arena\n", chunk->size);
            abort();
        }
    }
    pooled_free(arena);
}

void arena_free(Arena *arena)
{
    arena_reset(arena);
}
