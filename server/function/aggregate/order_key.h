/* order_key.h: an integer or a double as 64 bits whose unsigned order is the values' own. */
#pragma once
#include <math.h>

#include "base/context.h"

#define KEY_SIGN (UINT64_C(1) << 63)

static ALWAYS_INLINE uint64_t order_key(uint64_t bits, bool is_double)
{
    const uint64_t infinity = UINT64_C(0x7FF) << 52;
    if (!is_double)
        return bits ^ KEY_SIGN;
    uint64_t is_nan = (int64_t)(bits & ~KEY_SIGN) > (int64_t)infinity; /* all NaNs share the greatest key */
    return (bits ^ ((0 - (bits >> 63)) | KEY_SIGN)) | (0 - is_nan);
}

static inline uint64_t bits_of_key(uint64_t key, bool is_double)
{
    return is_double && !(key & KEY_SIGN) ? ~key : key ^ KEY_SIGN;
}

/* One NaN and one zero, so that equal values have equal bits. */
static inline double canonical_double(double value)
{
    return isnan(value) ? NAN : value + 0.0;
}

static inline uint64_t key_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return order_key(bits, true);
}

static inline double double_of_key(uint64_t key)
{
    uint64_t bits = bits_of_key(key, true);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
