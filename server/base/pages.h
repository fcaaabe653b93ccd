/* pages.h: whole mappings for very large blocks. One grows without being copied, and one that is given back is kept
 * for a while, since faulting its pages in again would cost a query more than its work. Thread-safe. */
#pragma once
#include "base/compiler.h"

enum {
    HUGE_PAGE = 2 << 20
};

typedef struct Pages {
    void *memory; /* NULL on failure */
    size_t size;
} Pages;

/* At least so many bytes, with any contents. */
MUST_USE Pages pages_take(size_t bytes);

/* The contents stay, perhaps at a new address. On failure the old pages are as they were. */
MUST_USE Pages pages_grow(Pages pages, size_t bytes);

/* They are kept only if all mappings, in use or not, come to no more than `most_mapped`. */
void pages_give(Pages pages, size_t most_mapped);

/* Frees what has not been used since the call before. */
void pages_trim(void);
