#include "base/arena.h"

#include "base/block.h"

enum {
    SMALLEST_CHUNK = 8 << 10,
    SMALLEST_UNBUDGETED_CHUNK = 512, /* such arenas hold the catalog's objects, which are many and mostly small */
    LARGEST_CHUNK = 1 << 20
};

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

static ArenaChunk *take_spare(Arena *arena, size_t bytes)
{
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->next) {
        ArenaChunk *chunk = *link;
        if (chunk->size >= bytes) {
            *link = chunk->next;
            return chunk;
        }
    }
    return NULL;
}

static void free_chunks(Arena *arena, ArenaChunk *chunk)
{
    while (chunk) {
        ArenaChunk *next = chunk->next;

        arena->size -= chunk->size;
        block_give(arena->budget, chunk);
        chunk = next;
    }
}

static ArenaChunk *new_chunk(Arena *arena, size_t bytes)
{
    /* The spares were all too small; keeping them would let a scratch arena grow without bound. */
    free_chunks(arena, arena->spare);
    arena->spare = NULL;
    size_t smallest = arena->budget ? SMALLEST_CHUNK : SMALLEST_UNBUDGETED_CHUNK;
    size_t usual = MIN(MAX(arena->size, smallest), (size_t)LARGEST_CHUNK);
    size_t size = MAX(bytes, usual);
    ArenaChunk *chunk = block_take(arena->budget, sizeof *chunk + size);
    if (!chunk)
        return NULL;
    chunk->size = size;
    arena->size += size;
    return chunk;
}

void *arena_take_slowly(Arena *arena, size_t bytes)
{
    if (bytes > SIZE_MAX / 4)
        return NULL;
    bytes = round_to_word(bytes);
    ArenaChunk *chunk = take_spare(arena, bytes);
    if (!chunk)
        chunk = new_chunk(arena, bytes);
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    if (chunk->size - bytes >= (size_t)(arena->end - arena->next)) {
        arena->next = chunk->memory + bytes;
        arena->end = chunk->memory + chunk->size;
    }
    return chunk->memory;
}

bool arena_defer(Arena *arena, void (*cleanup)(void *), void *argument)
{
    ArenaCleanup *entry = arena_take(arena, sizeof *entry);
    if (!entry) {
        cleanup(argument);
        return false;
    }
    *entry = (ArenaCleanup){arena->cleanups, cleanup, argument};
    arena->cleanups = entry;
    return true;
}

bool arena_deferred_last(const Arena *arena, void (*cleanup)(void *), const void *argument)
{
    return arena->cleanups && arena->cleanups->run == cleanup && arena->cleanups->argument == argument;
}

void arena_reset(Arena *arena)
{
    while (arena->cleanups) {
        ArenaCleanup *entry = arena->cleanups;
        arena->cleanups = entry->next;
        entry->run(entry->argument);
    }
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        chunk->next = arena->spare;
        arena->spare = chunk;
    }
    arena->next = arena->end = NULL;
}

void arena_free(Arena *arena)
{
    arena_reset(arena);
    free_chunks(arena, arena->spare);
    arena->spare = NULL;
}

void arena_adopt(Arena *into, Arena *from)
{
    free_chunks(from, from->spare);
    ArenaChunk **last_chunk = &from->chunks;
    while (*last_chunk)
        last_chunk = &(*last_chunk)->next;
    *last_chunk = into->chunks;
    into->chunks = from->chunks;

    ArenaCleanup **last_cleanup = &from->cleanups;
    while (*last_cleanup)
        last_cleanup = &(*last_cleanup)->next;
    *last_cleanup = into->cleanups;
    into->cleanups = from->cleanups;

    into->size += from->size;
    *from = (Arena){.budget = from->budget};
}
