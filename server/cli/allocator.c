#include "cli/allocator.h"

#ifdef ASHLAR_SANITIZED

void allocator_configure(void)
{
}

void allocator_trim(void)
{
}

#else

#include <mimalloc.h>

enum {
    KEEP_MILLIS = 10000
};

void allocator_configure(void)
{
#if MI_MALLOC_VERSION < 211
    mi_option_set(mi_option_decommit_delay, KEEP_MILLIS);
    mi_option_set(mi_option_segment_decommit_delay, KEEP_MILLIS);
#else
    mi_option_set(mi_option_purge_delay, KEEP_MILLIS);
#endif
}

void allocator_trim(void)
{
    mi_collect(true);
}

#endif
