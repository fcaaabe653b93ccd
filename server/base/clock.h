/* clock.h: the time, in microseconds. */
#pragma once
#include <stdint.h>
#include <time.h>

#include "shared/calendar.h"

enum {
    MICROS_PER_MILLI = 1000,
    NANOS_PER_MICRO = 1000
};

static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * MICROS_PER_SECOND + now.tv_nsec / NANOS_PER_MICRO;
}

/* A reading of any of these clocks, as pthread's timed waits take it. */
static inline struct timespec clock_timespec(int64_t time)
{
    return (struct timespec){time / MICROS_PER_SECOND, time % MICROS_PER_SECOND * NANOS_PER_MICRO};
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
