/* The life of a Part. What it holds is read in part_load.c. */
#include "storage/part.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "storage/part_state.h"

Part *part_new(Context *cx, const char *name, size_t size)
{
    size_t length = strlen(name) + 1;
    Part *part = allocate_on_heap(cx, 1, sizeof *part + length);
    if (!part)
        return NULL;
    part->references = 1;
    part->size = size;
    pthread_mutex_init(&part->lock, NULL);
    memcpy(part->name, name, length);
    return part;
}

Part *part_open(Context *cx, const char *path, size_t rows, size_t bytes)
{
    Part *part = part_new(cx, path, bytes);
    if (part) {
        part->is_file = true;
        part->rows = rows;
    }
    return part;
}

Part *part_retain(Part *part)
{
    atomic_fetch_add_explicit(&part->references, 1, memory_order_relaxed);
    return part;
}

void part_release(Part *part)
{
    if (!part || atomic_fetch_sub(&part->references, 1) > 1)
        return;
    for (size_t i = 0; part->columns && i < header_of(part)->column_count; i++)
        free(part->columns[i].dictionary.entries.strings);
    free(part->columns);
    if (!part->is_file)
        free(part->bytes);
    else if (part->bytes)
        munmap(part->bytes, part->size);
    if (part->is_file && part->should_remove)
        unlink(part->name);
    pthread_mutex_destroy(&part->lock);
    free(part);
}

static void release_deferred(void *part)
{
    part_release(part);
}

bool part_release_with(Context *cx, Part *part)
{
    return context_defer(cx, release_deferred, part);
}

void part_remove_when_released(Part *part, bool remove)
{
    part->should_remove = remove;
}

size_t part_row_count(const Part *part)
{
    return part->rows;
}

size_t part_byte_count(const Part *part)
{
    return part->size;
}

const char *part_path(const Part *part)
{
    return part->is_file ? part->name : NULL;
}

/* A reader pins and then looks at is_loaded; this clears is_loaded and then looks at the pins. One sees the other. */
bool part_unload(Part *part, uint64_t *first_chunk)
{
    size_t count = part->columns ? header_of(part)->column_count : 0;
    *first_chunk = part->columns ? part_directory_size(count, header_of(part)->key_count) : 0;
    for (size_t i = 0; i < count; i++)
        atomic_store(&part->columns[i].is_loaded, false);
    bool is_pinned = atomic_load(&part->pins) > 0;
    for (size_t i = 0; i < count; i++) {
        PartColumn *column = &part->columns[i];
        if (is_pinned) {
            atomic_store(&column->is_loaded, column->blocks != NULL);
            continue;
        }
        free(column->dictionary.entries.strings);
        column->dictionary = (Dictionary){0};
        column->blocks = NULL;
    }
    return !is_pinned;
}
