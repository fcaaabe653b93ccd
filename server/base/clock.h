/* clock.h: the time, in microseconds. */
#pragma once
#include <stdint.h>
#include <time.h>

enum {
    MICROS_PER_MILLI = 1000
};

static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Since 1970, in UTC. */
static inline int64_t clock_wall(void)
{
    return clock_read(CLOCK_REALTIME);
}

static inline int64_t clock_monotonic(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

/* Up to a scheduler tick behind clock_monotonic, and several times cheaper. */
static inline int64_t clock_monotonic_coarse(void)
{
    return clock_read(CLOCK_MONOTONIC_COARSE);
}
