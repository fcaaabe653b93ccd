#include "base/block.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"

enum {
    SMALLEST_MAPPED = 256 << 10,
    HUGE_PAGE = 2 << 20,
    SMALLEST_OWN_PAGES = 16 << 20, /* the allocator too would take these from the system each time */
    SHARES = 8                     /* one of which may stay in memory */
};

typedef enum BlockSource {
    FROM_HEAP,
    FROM_OWN_PAGES,
    FROM_FILE
} BlockSource;

typedef struct BlockHeader {
    size_t bytes;
    BlockSource source;
} BlockHeader;

static size_t whole_size(size_t bytes)
{
    return sizeof(BlockHeader) + bytes + ARENA_READ_SLACK;
}

static bool should_map(const Budget *budget, size_t bytes)
{
    return budget && budget->overflow_directory && bytes >= SMALLEST_MAPPED &&
           budget->used + bytes > budget_available(budget) / SHARES;
}

/* Space is reserved first, since a full disk under a mapping would end the process. */
static void *map_file(const char *directory, size_t size)
{
    int file = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0)
        return NULL;
    bool has_room = posix_fallocate(file, 0, (off_t)size) == 0;
    void *memory = has_room ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Large blocks are hash tables and the like, whose scattered reads would otherwise miss the page tables' cache. */
static void ask_for_huge_pages(char *memory, size_t bytes)
{
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= (size_t)2 * HUGE_PAGE)
        madvise(memory + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

static size_t own_pages_size(size_t bytes)
{
    return (whole_size(bytes) + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
}

static void *map_own_pages(size_t bytes)
{
    void *memory = mmap(NULL, own_pages_size(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, own_pages_size(bytes), MADV_HUGEPAGE);
    return memory;
}

static void *allocate_charged(Budget *budget, size_t bytes, BlockSource source)
{
    if (!budget_charge(budget, bytes))
        return NULL;
    void *memory = source == FROM_HEAP ? malloc(whole_size(bytes)) : map_own_pages(bytes);
    if (!memory)
        budget_release(budget, bytes);
    else if (source == FROM_HEAP)
        ask_for_huge_pages(memory, bytes);
    return memory;
}

void *block_take(Budget *budget, size_t bytes)
{
    BlockSource source = should_map(budget, bytes)     ? FROM_FILE
                         : bytes >= SMALLEST_OWN_PAGES ? FROM_OWN_PAGES
                                                       : FROM_HEAP;
    BlockHeader *header = source == FROM_FILE ? map_file(budget->overflow_directory, whole_size(bytes))
                                              : allocate_charged(budget, bytes, source);
    if (!header)
        return NULL;
    *header = (BlockHeader){bytes, source};
    return header + 1;
}

/* The system moves the pages without copying or clearing them. */
static void *grow_own_pages(Budget *budget, BlockHeader *header, size_t bytes)
{
    size_t extra = bytes - header->bytes;
    if (!budget_charge(budget, extra))
        return NULL;
    BlockHeader *moved = mremap(header, own_pages_size(header->bytes), own_pages_size(bytes), MREMAP_MAYMOVE);
    if (moved == MAP_FAILED) {
        budget_release(budget, extra);
        return NULL;
    }
    moved->bytes = bytes;
    return moved + 1;
}

void *block_grow(Budget *budget, void *block, size_t bytes)
{
    if (!block)
        return block_take(budget, bytes);
    BlockHeader *header = (BlockHeader *)block - 1;
    if (header->source == FROM_OWN_PAGES && !should_map(budget, bytes))
        return grow_own_pages(budget, header, bytes);
    void *larger = block_take(budget, bytes);
    if (larger) {
        memcpy(larger, block, header->bytes);
        block_give(budget, block);
    }
    return larger;
}

void block_give(Budget *budget, void *block)
{
    if (!block)
        return;
    BlockHeader *header = (BlockHeader *)block - 1;
    if (header->source == FROM_FILE) {
        munmap(header, whole_size(header->bytes));
        return;
    }
    budget_release(budget, header->bytes);
    if (header->source == FROM_OWN_PAGES)
        munmap(header, own_pages_size(header->bytes));
    else
        free(header);
}
