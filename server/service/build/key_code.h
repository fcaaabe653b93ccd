/* key_code.h: finds the values that an index's dimensions can take, to build it by a key code. */
#pragma once
#include "cube/key_code.h"
#include "service/build/state.h"

/* A code of the targets' numbers, if they are several, and then the dimensions. NULL with no error if that would not
 * pay, or cannot be. It lives in `work`. */
const KeyCode *build_key_code(Context *work, const Build *build, const ModelIndex *index, TargetList targets);
