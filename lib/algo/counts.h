// counts.h: loops over long arrays of counts, with the vector instructions that the CPU has.
#pragma once
#include "base/common.h"

// The OR of all counts, which none of them exceeds.
uint64_t counts_ceiling(const unaligned_u64 *counts, size_t size);

// sums[i] += weight * counts[i], wrapping. Gives a ceiling of the sums that it changed.
uint64_t counts_add(uint64_t *sums, const unaligned_u64 *counts, size_t size, uint64_t weight);

// The same without the instructions that are chosen at run time.
uint64_t counts_ceiling_portable(const unaligned_u64 *counts, size_t size);
uint64_t counts_add_portable(uint64_t *sums, const unaligned_u64 *counts, size_t size,
                             uint64_t weight);
