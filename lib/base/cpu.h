// cpu.h: what the processor offers this process.
#pragma once
#include "base/common.h"

// The CPUs that affinity and control-group quotas leave us; at least 1.
size_t cpu_count(void);

// The lowest CPU quota, rounded up, of a control group and those above it, or SIZE_MAX.
// root is where the hierarchy (version 1 or 2) is mounted.
size_t cpu_quota(const char *root, const char *group);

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
