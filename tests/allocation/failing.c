/* Makes one allocation fail, as the test says through the file in ASHLAR_ALLOCATIONS. The linker's --wrap sends our own
 * code's calls here, and cJSON takes hooks. */
#include <cJSON.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STACK_DEPTH = 12,
    SITE_DEPTH = 8,
    SITE_SLOTS = 1 << 15,
    PAGE_BYTES = 4096 /* an address within its page is the same after a restart */
};

/* A place that allocates, known by the calls that lead to it. These two structures are as in sweep.py. */
typedef struct Site {
    int64_t hash, attempt, visits; /* in that attempt */
    int64_t failed_visit;
} Site;

typedef struct Switch {
    _Atomic int64_t countdown;  /* the allocation that takes it from 1 to 0 fails */
    _Atomic int64_t live;       /* our own allocations less our own frees */
    int64_t stack[STACK_DEPTH]; /* of the one that failed, as offsets in this program or library */
    int64_t visit, attempt;     /* unless `visit` is 0, only that visit to a site counts, and only once in a sweep */
    Site sites[SITE_SLOTS];
} Switch;

static Switch before_start, *shared = &before_start;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker chooses these names */
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);
void __real_free(void *memory), __wrap_free(void *memory);
char *__real_strdup(const char *text), *__wrap_strdup(const char *text);

static void record_stack(void)
{
    void *frames[STACK_DEPTH] = {0};
    Dl_info self;
    backtrace(frames, STACK_DEPTH);
    dladdr(&before_start, &self);
    for (size_t i = 0; i < STACK_DEPTH; i++)
        shared->stack[i] = (intptr_t)frames[i] - (intptr_t)self.dli_fbase;
}

static Site *find_site(void)
{
    void *frames[SITE_DEPTH] = {0};
    backtrace(frames, SITE_DEPTH);
    uint64_t hash = 0;
    for (size_t i = 0; i < SITE_DEPTH; i++)
        hash = (hash + (uintptr_t)frames[i] % PAGE_BYTES) * UINT64_C(0x9E3779B97F4A7C15) + 1;
    size_t slot = (hash >> 32) % SITE_SLOTS;
    while (shared->sites[slot].hash && shared->sites[slot].hash != (int64_t)hash)
        slot = (slot + 1) % SITE_SLOTS;
    shared->sites[slot].hash = (int64_t)hash;
    return &shared->sites[slot];
}

static bool is_untried_visit(void)
{
    Site *site = find_site();
    site->visits = site->attempt == shared->attempt ? site->visits + 1 : 1;
    site->attempt = shared->attempt;
    if (site->visits != shared->visit || site->failed_visit == shared->visit)
        return false;
    site->failed_visit = shared->visit;
    return true;
}

static bool must_fail(void)
{
    if (shared->countdown <= 0 || (shared->visit && !is_untried_visit()))
        return false;
    if (atomic_fetch_sub(&shared->countdown, 1) != 1)
        return false;
    record_stack();
    errno = ENOMEM;
    return true;
}

static void *counted(void *memory)
{
    shared->live += memory != NULL;
    return memory;
}

void *__wrap_malloc(size_t size)
{
    return must_fail() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size)
{
    if (!memory)
        return __wrap_malloc(size);
    return must_fail() ? NULL : __real_realloc(memory, size);
}

char *__wrap_strdup(const char *text)
{
    return must_fail() ? NULL : counted(__real_strdup(text));
}

void __wrap_free(void *memory)
{
    shared->live -= memory != NULL;
    __real_free(memory);
}

__attribute__((constructor)) static void start(void)
{
    int file = open(getenv("ASHLAR_ALLOCATIONS"), O_RDWR | O_CLOEXEC);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        abort();
    close(file);
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, __wrap_free});
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */
