/* order_key.h: an integer or a double as 64 bits whose unsigned order is the values' own. */
#pragma once
#include "vector/sort_word.h"

static ALWAYS_INLINE uint64_t order_key(uint64_t bits, bool is_double)
{
    const uint64_t infinity = UINT64_C(0x7FF) << 52;
    if (!is_double)
        return bits ^ SIGN_BIT;
    uint64_t is_nan = (int64_t)(bits & ~SIGN_BIT) > (int64_t)infinity; /* all NaNs share the greatest key */
    return (bits ^ ((0 - (bits >> 63)) | SIGN_BIT)) | (0 - is_nan);
}

static inline uint64_t bits_of_key(uint64_t key, bool is_double)
{
    return is_double && !(key & SIGN_BIT) ? ~key : key ^ SIGN_BIT;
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
