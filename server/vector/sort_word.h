/* sort_word.h: values as unsigned words that order as they do. */
#pragma once
#include <endian.h>

#include "vector/value.h"

#define SIGN_BIT (UINT64_C(1) << 63)

enum {
    TEXT_BYTES_PER_WORD = 7 /* the eighth byte says how many of them there are */
};

static inline uint64_t real_word(double value)
{
    double canonical = canonical_double(value);
    uint64_t bits;
    memcpy(&bits, &canonical, sizeof bits);
    return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

static inline uint64_t text_word(String text, size_t offset)
{
    size_t left = text.length - offset;
    uint64_t bytes = 0;
    if (left > TEXT_BYTES_PER_WORD) {
        memcpy(&bytes, text.data + offset, sizeof bytes);
        return (be64toh(bytes) & ~UINT64_C(0xFF)) | (TEXT_BYTES_PER_WORD + 1);
    }
    for (size_t i = 0; i < left; i++)
        bytes |= (uint64_t)(uint8_t)text.data[offset + i] << (56 - 8 * i);
    return bytes | left;
}
