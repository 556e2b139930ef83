#include "format/llvm_release.h"

#define RELEASE(n, raw, indexed)                               \
	{                                                      \
		.number = (n),                                 \
		.raw_version = (raw),                          \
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
	RELEASE(9, 4, 5),    RELEASE(10, 5, 5),   RELEASE(11, 5, 6),   RELEASE(12, 5, 7),
	RELEASE(13, 7, 7),   RELEASE(14, 8, 7),   RELEASE(15, 8, 8),   RELEASE(16, 8, 9),
	RELEASE(17, 8, 10),  RELEASE(18, 9, 11),  RELEASE(19, 10, 12), RELEASE(20, 10, 12),
	RELEASE(21, 10, 12), RELEASE(22, 10, 13), RELEASE(23, 11, 14),
};

const struct llvm_release *llvm_release(uint64_t number)
{
	return number >= LLVM_OLDEST && number <= LLVM_NEWEST ? &releases[number - LLVM_OLDEST]
	                                                      : NULL;
}
