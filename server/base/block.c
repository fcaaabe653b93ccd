#include "base/block.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/pages.h"

enum {
    SMALLEST_MAPPED = 256 << 10,
    SMALLEST_OWN_PAGES = 16 << 20,
    KEPT_SHARES = 4, /* one of which, of the server's memory, may be pages that are kept for later blocks */
    SHARES = 8       /* one of which may stay in memory */
};

/* In place of the size of a block's own pages. */
enum {
    FROM_HEAP,
    FROM_FILE
};

typedef struct BlockHeader {
    size_t bytes;
    size_t pages;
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

static bool has_own_pages(const BlockHeader *header)
{
    return header->pages > FROM_FILE;
}

static Pages allocate(size_t bytes)
{
    if (bytes >= SMALLEST_OWN_PAGES)
        return pages_take(whole_size(bytes));
    void *memory = malloc(whole_size(bytes));
    if (memory)
        ask_for_huge_pages(memory, bytes);
    return (Pages){memory, FROM_HEAP};
}

static void *block_in(Pages pages, size_t bytes)
{
    BlockHeader *header = pages.memory;
    if (!header)
        return NULL;
    *header = (BlockHeader){bytes, pages.size};
    return header + 1;
}

void *block_take(Budget *budget, size_t bytes)
{
    if (should_map(budget, bytes))
        return block_in((Pages){map_file(budget->overflow_directory, whole_size(bytes)), FROM_FILE}, bytes);
    if (!budget_charge(budget, bytes))
        return NULL;
    void *block = block_in(allocate(bytes), bytes);
    if (!block)
        budget_release(budget, bytes);
    return block;
}

static void *grow_own_pages(Budget *budget, BlockHeader *header, size_t bytes)
{
    size_t extra = bytes - header->bytes;
    if (!budget_charge(budget, extra))
        return NULL;
    void *block = block_in(pages_grow((Pages){header, header->pages}, whole_size(bytes)), bytes);
    if (!block)
        budget_release(budget, extra);
    return block;
}

void *block_grow(Budget *budget, void *block, size_t bytes)
{
    if (!block)
        return block_take(budget, bytes);
    BlockHeader *header = (BlockHeader *)block - 1;
    if (has_own_pages(header) && !should_map(budget, bytes))
        return grow_own_pages(budget, header, bytes);
    void *larger = block_take(budget, bytes);
    if (larger) {
        memcpy(larger, block, header->bytes);
        block_give(budget, block);
    }
    return larger;
}

static size_t server_limit(const Budget *budget)
{
    while (budget && budget->parent)
        budget = budget->parent;
    return budget ? budget->limit : 0;
}

void block_give(Budget *budget, void *block)
{
    if (!block)
        return;
    BlockHeader *header = (BlockHeader *)block - 1;
    if (header->pages == FROM_FILE) {
        munmap(header, whole_size(header->bytes));
        return;
    }
    budget_release(budget, header->bytes);
    if (has_own_pages(header))
        pages_give((Pages){header, header->pages}, server_limit(budget) / KEPT_SHARES);
    else
        free(header);
}
