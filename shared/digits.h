/* digits.h: up to eight decimal digits in one word, the first in its lowest byte, with no loop and no branch. */
#pragma once
#include "shared/macros.h"
#include <stddef.h>
#include <stdint.h>

enum {
    EIGHT_DIGITS = 100000000
};
#define ASCII_ZEROS UINT64_C(0x3030303030303030)

/* All eight, as numbers, by three rounds of division in parallel lanes. */
static ALWAYS_INLINE uint64_t spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return (twos - 10 * tens) << 8 | tens;
}

typedef struct ShortDigits {
    uint64_t text; /* without leading zeros; the bytes after it are zero */
    size_t length;
} ShortDigits;

static ALWAYS_INLINE ShortDigits short_digits(uint32_t value)
{
    uint64_t digits = spread_digits(value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    return (ShortDigits){(digits | ASCII_ZEROS) >> 8 * zeros, 8 - zeros};
}
