#include "base/block.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"

enum {
    SMALLEST_MAPPED = 256 << 10,
    HUGE_PAGE = 2 << 20,
    SHARES = 8 /* one of which may stay in memory */
};

typedef struct BlockHeader {
    size_t bytes;
    bool is_mapped;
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

static void *allocate_charged(Budget *budget, size_t bytes)
{
    if (!budget_charge(budget, bytes))
        return NULL;
    void *memory = malloc(whole_size(bytes));
    if (memory)
        ask_for_huge_pages(memory, bytes);
    else
        budget_release(budget, bytes);
    return memory;
}

void *block_take(Budget *budget, size_t bytes)
{
    bool is_mapped = should_map(budget, bytes);
    BlockHeader *header =
        is_mapped ? map_file(budget->overflow_directory, whole_size(bytes)) : allocate_charged(budget, bytes);
    if (!header)
        return NULL;
    *header = (BlockHeader){bytes, is_mapped};
    return header + 1;
}

void block_give(Budget *budget, void *block)
{
    if (!block)
        return;
    BlockHeader *header = (BlockHeader *)block - 1;
    if (header->is_mapped) {
        munmap(header, whole_size(header->bytes));
    } else {
        budget_release(budget, header->bytes);
        free(header);
    }
}
