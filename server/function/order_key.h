/* order_key.h: an integer or a double as 64 bits whose unsigned order is the values' own. */
#pragma once
#include "base/context.h"

#define KEY_SIGN (UINT64_C(1) << 63)

static ALWAYS_INLINE uint64_t order_key(uint64_t bits, bool is_double)
{
    const uint64_t infinity = UINT64_C(0x7FF) << 52;
    if (!is_double)
        return bits ^ KEY_SIGN;
    if ((bits & ~KEY_SIGN) > infinity)
        return UINT64_MAX; /* every NaN, and itself the key of one */
    return bits & KEY_SIGN ? ~bits : bits | KEY_SIGN;
}

static inline uint64_t bits_of_key(uint64_t key, bool is_double)
{
    return is_double && !(key & KEY_SIGN) ? ~key : key ^ KEY_SIGN;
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
