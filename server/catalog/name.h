/* name.h: compares SQL names without regard to case, in any script. */
#pragma once
#include <stdbool.h>

/* Orders names as if both were in upper case. */
int name_compare_ignoring_case(const char *a, const char *b);

static inline bool names_match(const char *a, const char *b)
{
    return name_compare_ignoring_case(a, b) == 0;
}
