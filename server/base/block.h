/* block.h: the memory behind arenas and buffers, charged to a budget.
 *
 * Under a budget that has an overflow directory, large blocks past a fair share are mapped from nameless files there
 * and not charged. That is the last resort for data that an operator cannot split, such as one window partition. */
#pragma once
#include "base/budget.h"

/* Readable ARENA_READ_SLACK past its end. NULL when memory, the disk or the budget runs out. */
MUST_USE void *block_take(Budget *budget, size_t bytes);
/* Keeps the contents, perhaps at a new address. The block may be NULL, and on failure is as it was. */
MUST_USE void *block_grow(Budget *budget, void *block, size_t bytes);
/* Accepts NULL. */
void block_give(Budget *budget, void *block);
