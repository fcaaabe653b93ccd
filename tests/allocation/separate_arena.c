/* Stands in for base/arena.c when linked ahead of the server's library. It never leaves room in an arena, so every
 * allocation comes here and gets a block of its own: it can fail alone, and a sanitizer sees where its life ends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/block.h"

/* Fills the slack, which may be read but not written. */
static const char guard[ARENA_READ_SLACK] = "A write past the end of an allocation spoils one of these bytes";

struct ArenaChunk {
    ArenaChunk *next;
    size_t size;
    char memory[];
};

struct ArenaCleanup {
    ArenaCleanup *next;
    void (*run)(void *);
    void *argument;
};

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

bool arena_defer(Arena *arena, void (*cleanup)(void *), void *argument)
{
    ArenaCleanup *entry = arena_take(arena, sizeof *entry);
    if (entry) {
        *entry = (ArenaCleanup){arena->cleanups, cleanup, argument};
        arena->cleanups = entry;
    } else {
        cleanup(argument);
    }
    return entry != NULL;
}

static void free_chunk(Arena *arena, ArenaChunk *chunk)
{
    if (memcmp(chunk->memory + chunk->size, guard, sizeof guard) != 0) {
        fprintf(stderr, "something wrote past the end of %zu bytes of an arena\n", chunk->size);
        abort();
    }
    block_give(arena->budget, chunk);
}

void arena_reset(Arena *arena)
{
    for (ArenaCleanup *entry; (entry = arena->cleanups);) {
        arena->cleanups = entry->next;
        entry->run(entry->argument);
    }
    for (ArenaChunk *chunk; (chunk = arena->chunks);) {
        arena->chunks = chunk->next;
        free_chunk(arena, chunk);
    }
    arena->size = 0;
}

void arena_free(Arena *arena)
{
    arena_reset(arena);
}

void arena_adopt(Arena *into, Arena *from)
{
    ArenaChunk **last_chunk = &from->chunks;
    ArenaCleanup **last_cleanup = &from->cleanups;
    while (*last_chunk)
        last_chunk = &(*last_chunk)->next;
    while (*last_cleanup)
        last_cleanup = &(*last_cleanup)->next;
    *last_chunk = into->chunks;
    *last_cleanup = into->cleanups;
    *into = (Arena){
        .chunks = from->chunks, .cleanups = from->cleanups, .budget = into->budget, .size = into->size + from->size};
    *from = (Arena){.budget = from->budget};
}
