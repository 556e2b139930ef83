#include "algo/counts.h"

// The counts in one register of NEON or AVX2. The same loops compile to either.
#define WIDTH ((size_t)(CPU_HAS_NEON ? 2 : 4))
#define STEP ((size_t)64)
#define SHORT 24 // For fewer counts, a second loop costs more in mispredictions than it saves.
#define INLINE static inline __attribute__((always_inline))
#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))
#else
#define AVX2
#endif

typedef uint64_t vector __attribute__((vector_size(8 * WIDTH), aligned(1), may_alias));

INLINE uint64_t join_lanes(const vector *bits)
{
	uint64_t result = 0;
#pragma GCC unroll 4
	for (size_t lane = 0; lane < WIDTH; lane++)
		result |= (*bits)[lane];
	return result;
}

INLINE uint64_t ceiling(const unaligned_u64 *counts, size_t size)
{
	vector bits = {0};
	size_t i = 0;
	for (; i + 2 * WIDTH <= size; i += 2 * WIDTH)
		bits |= *(const vector *)(counts + i) | *(const vector *)(counts + i + WIDTH);
	uint64_t result = join_lanes(&bits);
	for (; i < size; i++)
		result |= counts[i];
	return result;
}

INLINE uint64_t add(uint64_t *sums, const unaligned_u64 *counts, size_t size, uint64_t weight)
{
	vector bits = {0};
	size_t i = 0;
	// Most of a program does not run, and for its zeros the sums need not even be fetched.
	for (; weight == 1 && i + STEP <= size; i += STEP) {
		if (!ceiling(counts + i, STEP))
			continue;
		for (size_t k = i; k < i + STEP; k += WIDTH)
			bits |= *(vector *)(sums + k) += *(const vector *)(counts + k);
	}
	for (; size >= SHORT && i + WIDTH <= size; i += WIDTH)
		bits |= *(vector *)(sums + i) += *(const vector *)(counts + i) * weight;
	uint64_t result = join_lanes(&bits);
	for (; i < size; i++)
		result |= sums[i] += counts[i] * weight;
	return result;
}

uint64_t counts_ceiling_portable(const unaligned_u64 *counts, size_t size)
{
	return ceiling(counts, size);
}

uint64_t counts_add_portable(uint64_t *sums, const unaligned_u64 *counts, size_t size,
                             uint64_t weight)
{
	return add(sums, counts, size, weight);
}

AVX2 static uint64_t ceiling_avx2(const unaligned_u64 *counts, size_t size)
{
	return ceiling(counts, size);
}

AVX2 static uint64_t add_avx2(uint64_t *sums, const unaligned_u64 *counts, size_t size,
                              uint64_t weight)
{
	return add(sums, counts, size, weight);
}

uint64_t counts_ceiling(const unaligned_u64 *counts, size_t size)
{
	return (cpu_has_avx2() ? ceiling_avx2 : counts_ceiling_portable)(counts, size);
}

uint64_t counts_add(uint64_t *sums, const unaligned_u64 *counts, size_t size, uint64_t weight)
{
	return (cpu_has_avx2() ? add_avx2 : counts_add_portable)(sums, counts, size, weight);
}
