#include "base/pages.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    MOST_SPARES = 32
};

typedef struct Spare {
    Pages pages;
    bool is_stale;
} Spare;

static struct {
    pthread_mutex_t lock;
    Spare spares[MOST_SPARES];
    size_t spare_count;
    atomic_size_t mapped;
} kept = {PTHREAD_MUTEX_INITIALIZER};

static size_t whole_pages(size_t bytes)
{
    return (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

static void unmap(Pages pages)
{
    munmap(pages.memory, pages.size);
    kept.mapped -= pages.size;
}

/* The smallest that is large enough is best, and failing that the largest. */
static bool fits_better(size_t size, size_t rival, size_t bytes)
{
    return rival < bytes ? size > rival : size >= bytes && size < rival;
}

static Pages take_spare(size_t bytes)
{
    pthread_mutex_lock(&kept.lock);
    Spare *best = kept.spares;
    for (Spare *spare = best; spare < kept.spares + kept.spare_count; spare++)
        best = fits_better(spare->pages.size, best->pages.size, bytes) ? spare : best;
    Pages pages = {0};
    if (kept.spare_count > 0) {
        pages = best->pages;
        *best = kept.spares[--kept.spare_count];
    }
    pthread_mutex_unlock(&kept.lock);
    return pages;
}

Pages pages_take(size_t bytes)
{
    Pages spare = take_spare(bytes);
    if (spare.memory) {
        Pages grown = pages_grow(spare, bytes);
        if (!grown.memory)
            unmap(spare);
        return grown;
    }
    size_t size = whole_pages(bytes);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return (Pages){0};
    madvise(memory, size, MADV_HUGEPAGE);
    kept.mapped += size;
    return (Pages){memory, size};
}

Pages pages_grow(Pages pages, size_t bytes)
{
    if (bytes <= pages.size)
        return pages;
    size_t size = whole_pages(bytes);
    void *memory = mremap(pages.memory, pages.size, size, MREMAP_MAYMOVE);
    if (memory == MAP_FAILED)
        return (Pages){0};
    kept.mapped += size - pages.size;
    return (Pages){memory, size};
}

void pages_give(Pages pages, size_t most_mapped)
{
    pthread_mutex_lock(&kept.lock);
    bool is_kept = kept.spare_count < MOST_SPARES && kept.mapped <= most_mapped;
    if (is_kept)
        kept.spares[kept.spare_count++] = (Spare){pages};
    pthread_mutex_unlock(&kept.lock);
    if (!is_kept)
        unmap(pages);
}

void pages_trim(void)
{
    Pages stale[MOST_SPARES];
    size_t stale_count = 0, fresh_count = 0;
    pthread_mutex_lock(&kept.lock);
    for (size_t i = 0; i < kept.spare_count; i++) {
        Spare spare = kept.spares[i];
        if (spare.is_stale)
            stale[stale_count++] = spare.pages;
        else
            kept.spares[fresh_count++] = (Spare){spare.pages, true};
    }
    kept.spare_count = fresh_count;
    pthread_mutex_unlock(&kept.lock);
    for (size_t i = 0; i < stale_count; i++)
        unmap(stale[i]);
}
