/* part_memory.h: how the writer hands its bytes to a part. */
#pragma once
#include "storage/part.h"

/* Takes over memory from malloc, even on failure. The bytes are trusted, having never left the process. */
MUST_USE Part *part_adopt(Context *cx, char *bytes, size_t size);
