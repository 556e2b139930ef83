// fingerprint.h: 128 bits that stand for a block of bytes, to tell whether it was seen before.
#pragma once
#include "base/common.h"

struct fingerprint {
	uint64_t low, high;
};

struct fingerprint fingerprint_of(const void *bytes, size_t size, uint64_t seed);

// The two builds that fingerprint_of chooses between. Only x86-64 has the second.
struct fingerprint fingerprint_portable(const void *bytes, size_t size, uint64_t seed);
struct fingerprint fingerprint_avx2(const void *bytes, size_t size, uint64_t seed);
