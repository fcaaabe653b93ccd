/* hash.h: 64-bit hashes. Every bit of a result is usable. Sketches and checksums store them: never change them. */
#pragma once
#include "base/compiler.h"

uint64_t hash_bytes(const void *data, size_t length);

static inline uint64_t hash_word(uint64_t word)
{
    word = (word ^ (word >> 32)) * 0xD6E8FEB86659FD93ULL;
    word = (word ^ (word >> 32)) * 0xD6E8FEB86659FD93ULL;
    return word ^ (word >> 32);
}

/* Depends on the order of its arguments, which must both be hashes. */
static inline uint64_t hash_combine(uint64_t first, uint64_t second)
{
    return first * 0x9E3779B97F4A7C15ULL + second;
}
