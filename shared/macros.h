/* macros.h: attributes and small macros that hold on every platform. */
#pragma once

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Builds a function for baseline x86-64, AVX2 and AVX-512; the loader picks one. The resolvers run before a
 * sanitizer has started, so sanitizer builds get the baseline alone. Put it on static functions only. */
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__) && !defined(ASHLAR_SANITIZED)
#define SIMD_CLONES __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else
#define SIMD_CLONES
#endif
