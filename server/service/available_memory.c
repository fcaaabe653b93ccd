#include "service/available_memory.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t within_limit_of(const char *group, uint64_t memory)
{
    char text[PATH_MAX + 32];
    snprintf(text, sizeof text, "/sys/fs/cgroup%s/memory.max", group);
    FILE *file = fopen(text, "re");
    if (!file)
        return memory;
    uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0; /* "max" reads as 0 */
    (void)fclose(file);
    return limit ? MIN(limit, memory) : memory;
}

uint64_t available_memory(void)
{
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    char line[PATH_MAX], group[PATH_MAX] = "";
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && fgets(line, sizeof line, file) && sscanf(line, "0::%[^\n]", group) != 1)
        continue;
    if (file)
        (void)fclose(file);
    for (char *slash; (slash = strrchr(group, '/')); *slash = '\0')
        memory = within_limit_of(group, memory);
    return within_limit_of("", memory);
}
