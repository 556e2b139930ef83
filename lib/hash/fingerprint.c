#include "hash/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct fingerprint fingerprint_portable(const void *bytes, size_t size, uint64_t seed)
{
	XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, size, seed);
	return (struct fingerprint){hash.low64, hash.high64};
}

struct fingerprint fingerprint_of(const void *bytes, size_t size, uint64_t seed)
{
#ifdef __x86_64__
	if (cpu_has_avx2())
		return fingerprint_avx2(bytes, size, seed);
#endif
	return fingerprint_portable(bytes, size, seed);
}
