#include "function/registry.h"

#define FAMILIES(X)    \
    X(arithmetic)      \
    X(math)            \
    X(degrees)         \
    X(bucket)          \
    X(bitwise)         \
    X(conditional)     \
    X(text)            \
    X(text_search)     \
    X(text_encoding)   \
    X(number_format)   \
    X(url)             \
    X(like)            \
    X(text_regex)      \
    X(time_field)      \
    X(time_arithmetic) \
    X(time_format)     \
    X(instant)         \
    X(system)          \
    X(count)           \
    X(sum)             \
    X(total)           \
    X(extreme)         \
    X(listagg)         \
    X(hyperloglog)     \
    X(distinct_set)    \
    X(moments)         \
    X(percentile)      \
    X(histogram)

#define DECLARE(name) extern const Family name##_family;
FAMILIES(DECLARE)

#define ADDRESS(name) &name##_family,
const Family *const function_families[] = {FAMILIES(ADDRESS)};
const size_t function_family_count = COUNT_OF(function_families);
