#include "function/registry.h"

#define FAMILIES(X)    \
    X(arithmetic)      \
    X(like)            \
    X(time_field)      \
    X(time_arithmetic) \
    X(count)           \
    X(sum)             \
    X(total)           \
    X(extreme)

#define DECLARE(name) extern const Family name##_family;
FAMILIES(DECLARE)

#define ADDRESS(name) &name##_family,
const Family *const function_families[] = {FAMILIES(ADDRESS)};
const size_t function_family_count = COUNT_OF(function_families);
