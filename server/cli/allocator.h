/* allocator.h: a busy server keeps the memory that it frees, since faulting it in again would cost a query more than
 * its work. An idle one gives it back. */
#pragma once

void allocator_configure(void);
void allocator_trim(void);
