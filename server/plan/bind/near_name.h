/* near_name.h: finds the name that a misspelt one was probably meant to be. */
#pragma once
#include "base/context.h"

typedef struct NearName {
    const char *wanted, *best;
    size_t distance; /* a candidate must be nearer than this */
} NearName;

NearName near_name(const char *wanted);
/* The name may be NULL. */
void near_name_offer(NearName *near, const char *name);
/* `; did you mean "NAME"?`, or empty text. Never NULL. */
const char *near_name_hint(Context *cx, const NearName *near);
