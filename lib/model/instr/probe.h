// probe.h: where a binary says that one function's counters lie.
#pragma once
#include "base/span.h"

struct instr_probe {
	struct span name;
	uint64_t name_ref, hash;
	uint64_t offset;         // In bytes, within the counter section.
	uint64_t bitmap_address; // Debug info tells of no bitmaps.
	uint32_t num_counters, bitmap_size;
	bool is_repeat; // An earlier probe has that offset, as inline functions do in every unit.

	// The function's place in the source. Each may be absent.
	const char *linkage_name, *file;
	uint64_t line;
};
