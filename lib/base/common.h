// common.h: what every module uses: a few macros, the processor's traits and integer helpers.
#pragma once
#include "os/os.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define PROFTOOL_VERSION_STRING "0.2.0"

#define CLEANUP(release) __attribute__((cleanup(release)))
#define PRINTF_LIKE(format_at, first_at) \
	__attribute__((format(OS_PRINTF_DIALECT, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define CACHE_LINE 64
#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

// Every 64-bit Arm processor has NEON. Our code for it takes little-endian bytes.
#if defined __aarch64__ && !HOST_IS_BIG_ENDIAN
#define CPU_HAS_NEON 1
#else
#define CPU_HAS_NEON 0
#endif

static inline bool cpu_has_avx2(void)
{
#ifdef __x86_64__
	return __builtin_cpu_supports("avx2");
#else
	return false;
#endif
}

static inline bool cpu_has_avx512(void)
{
#ifdef __x86_64__
	return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
#else
	return false;
#endif
}

// A u64 that may lie anywhere in a file's bytes.
#ifdef __arm__
// With may_alias, GCC for 32-bit Arm passes such a value in the wrong pair of registers.
typedef uint64_t unaligned_u64 __attribute__((aligned(1)));
#else
typedef uint64_t unaligned_u64 __attribute__((aligned(1), may_alias));
#endif

static inline uint16_t load_u16(const void *from, bool swap)
{
	uint16_t value;
	memcpy(&value, from, sizeof value);
	return swap ? __builtin_bswap16(value) : value;
}

static inline uint32_t load_u32(const void *from, bool swap)
{
	uint32_t value;
	memcpy(&value, from, sizeof value);
	return swap ? __builtin_bswap32(value) : value;
}

static inline uint64_t load_u64(const void *from, bool swap)
{
	uint64_t value;
	memcpy(&value, from, sizeof value);
	return swap ? __builtin_bswap64(value) : value;
}

static inline void store_u16(void *to, uint16_t value, bool swap)
{
	value = swap ? __builtin_bswap16(value) : value;
	memcpy(to, &value, sizeof value);
}

static inline void store_u32(void *to, uint32_t value, bool swap)
{
	value = swap ? __builtin_bswap32(value) : value;
	memcpy(to, &value, sizeof value);
}

static inline void store_u64(void *to, uint64_t value, bool swap)
{
	value = swap ? __builtin_bswap64(value) : value;
	memcpy(to, &value, sizeof value);
}

// GCC takes a function that only prefetches for one without effect, and drops the calls to it.
// The empty asm is an effect.
static inline void prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

// The zero bytes that round size up to a multiple of 8.
static inline size_t padding_to_8(uint64_t size)
{
	return (size_t)(-size & 7);
}

static inline size_t divide_up(size_t amount, size_t unit)
{
	return amount / unit + (amount % unit != 0);
}

static inline int compare_u64(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

// sum + weight * amount, held at limit. Sets *overflowed if so, and never clears it.
static inline uint64_t saturating_add(uint64_t sum, uint64_t amount, uint64_t weight,
                                      uint64_t limit, bool *overflowed)
{
	if (__builtin_mul_overflow(amount, weight, &amount) ||
	    __builtin_add_overflow(sum, amount, &sum) || sum > limit) {
		*overflowed = true;
		return limit;
	}
	return sum;
}

static inline uint64_t saturating_sum(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

// 0 if whole is.
static inline double share_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

// floor(amount * numerator / denominator) for numerator <= denominator, without a 128-bit type.
static inline uint64_t fraction_of(uint64_t amount, uint32_t numerator, uint32_t denominator)
{
	return amount / denominator * numerator + amount % denominator * numerator / denominator;
}
