// raw_sum.h: raw profiles as they go into, and come out of, a sum that stays raw.
#pragma once
#include "algo/table.h"
#include "format/instr/instr.h"
#include "hash/fingerprint.h"
#include "model/instr/file.h"

// An object points some way into its vtable. The sites' values have lost that distance.
struct vtable_sighting {
	uint64_t name_ref, distance;
};

// One profile of an input, with the bytes that it was decoded from.
struct raw_profile {
	struct raw_module module;
	const struct instr_part *part;
	struct vtable_sighting *sightings;
	size_t num_sightings;
};

// The sites of one record.
struct raw_sites {
	uint32_t record;
	struct instr_extras extras;
};

// The sum of the profiles of one module.
struct raw_total {
	// The first of them, up to its value blocks. Its counters and bitmaps hold the sum, and its
	// addresses are the ones that the values are to refer to.
	uint8_t *bytes;
	size_t size;
	struct raw_module module; // Over those bytes.
	struct raw_sites *sited;  // One for each record that declares sites.
	size_t num_sited;
	struct table vtable_distances; // By name hash, as first seen.
};
