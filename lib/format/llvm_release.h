// llvm_release.h: what each LLVM release writes, and how its merge differs from the others.
#pragma once
#include "model/instr/instr.h"

#define LLVM_OLDEST 9
#define LLVM_NEWEST 23
#define LLVM_DEFAULT 22 // Whose rules hold when the user names none.

struct llvm_release {
	uint32_t number, indexed_version;
	bool skips_largest_count; // The summary leaves out counters of 2^64-1.
	bool has_pseudo_counts;
	bool marks_byte_coverage; // In text, and it accepts the loop-entries flag.
	bool has_vtable_sites;
	bool correlates_bitmaps;
	bool cuts_traces_first;
	bool samples_traces_in_bulk;
	bool mixes_hashes; // These two set the order of records that share a name.
	bool probes_linearly;
};

// NULL outside LLVM_OLDEST to LLVM_NEWEST.
const struct llvm_release *llvm_release(uint64_t number);

static inline const struct llvm_release *llvm_release_or_default(const struct llvm_release *release)
{
	return release ? release : llvm_release(LLVM_DEFAULT);
}

// Its readers reject the value kinds from this one up.
static inline enum instr_value_kind llvm_value_kinds(const struct llvm_release *release)
{
	return release->has_vtable_sites ? VALUE_KINDS : VALUE_VTABLE;
}
