/* budget.h: counts bytes against a limit. A statement's budget has the server's as its parent. Thread-safe. */
#pragma once
#include <stdatomic.h>

#include "base/compiler.h"

typedef struct Budget {
    struct Budget *parent;
    size_t limit; /* 0 for none */
    atomic_size_t used;
    atomic_size_t peak;
    const char *overflow_directory; /* see block.h; usually NULL */
} Budget;

/* Charges the budget and its ancestors, or none of them. A NULL budget admits everything. */
MUST_USE bool budget_charge(Budget *budget, size_t bytes);
void budget_release(Budget *budget, size_t bytes);

/* The bytes that could still be charged; SIZE_MAX if nothing limits them. */
size_t budget_available(const Budget *budget);

/* True once half of a limit is used: operators that can spill should start to. */
bool budget_is_tight(const Budget *budget);
