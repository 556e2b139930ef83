#include "format/llvm_release.h"

#define RELEASE(n, indexed)                                    \
	{                                                      \
		.number = (n),                                 \
		.indexed_version = (indexed),                  \
		.skips_largest_count = (n) >= 12 && (n) <= 15, \
		.has_pseudo_counts = (n) >= 16,                \
		.marks_byte_coverage = (n) >= 18,              \
		.has_vtable_sites = (n) >= 19,                 \
		.correlates_bitmaps = (n) >= 23,               \
		.cuts_traces_first = (n) >= 19,                \
		.samples_traces_in_bulk = (n) >= 22,           \
		.mixes_hashes = (n) >= 19,                     \
		.probes_linearly = (n) >= 23,                  \
	}

static const struct llvm_release releases[] = {
	RELEASE(9, 5),   RELEASE(10, 5),  RELEASE(11, 6),  RELEASE(12, 7),  RELEASE(13, 7),
	RELEASE(14, 7),  RELEASE(15, 8),  RELEASE(16, 9),  RELEASE(17, 10), RELEASE(18, 11),
	RELEASE(19, 12), RELEASE(20, 12), RELEASE(21, 12), RELEASE(22, 13), RELEASE(23, 14),
};

const struct llvm_release *llvm_release(uint64_t number)
{
	return number >= LLVM_OLDEST && number <= LLVM_NEWEST ? &releases[number - LLVM_OLDEST]
	                                                      : NULL;
}
