// xxHash picks its vector code when it is compiled, so the AVX2 build needs a file of its own.
#include "hash/fingerprint.h"

#ifdef __x86_64__
#include <immintrin.h>
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC target("avx2")
#endif
#define XXH_VECTOR 2 // XXH_AVX2
#define XXH_INLINE_ALL
#include <xxhash.h>

struct fingerprint fingerprint_avx2(const void *bytes, size_t size, uint64_t seed)
{
	XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, size, seed);
	return (struct fingerprint){hash.low64, hash.high64};
}
#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
