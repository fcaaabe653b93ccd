/* scratch.h: files in the spill directory that last as long as a context. */
#pragma once
#include "io/file.h"

/* Empty and open for writing. */
MUST_USE File *scratch_file(Context *cx, const char *spill_directory);
/* Empty; it goes with all that it comes to hold. */
MUST_USE const char *scratch_directory(Context *cx, const char *spill_directory);

/* Makes the directory, and removes what a server that was killed left in it. */
MUST_USE bool scratch_prepare(Context *cx, const char *spill_directory);
