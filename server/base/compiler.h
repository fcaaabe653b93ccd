/* compiler.h: what every floor of the server assumes of the compiler. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shared/macros.h"

/* Aligned like any other value, so that states and rows need no padding. */
typedef __int128 Int128 __attribute__((aligned(8)));
typedef unsigned __int128 UInt128 __attribute__((aligned(8)));
