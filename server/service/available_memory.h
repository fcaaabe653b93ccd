/* available_memory.h: how much memory the server's process may have. */
#pragma once
#include "base/compiler.h"

/* The machine's, or the less that a container, a service or its slice has: the kernel kills what passes that. */
uint64_t available_memory(void);
