// Invented programs, and the raw profiles that their runs would write, for the property tests.
#pragma once
#include "algo/random.h"
#include "base/buffer.h"
#include "format/instr/instr.h"

struct function {
	uint32_t name, hash, num_counters, bitmap_size;
	uint16_t num_sites[2];
	bool has_address;
};

struct program {
	const struct raw_version *version;
	uint64_t flags;
	bool big_endian;
	size_t pointer_size;
	struct function *functions; // The caller frees them.
	size_t count;
};

// Programs share many of their functions, and now and then disagree on the shape of one.
struct program program_invent(struct random *random, size_t count, bool mismatches);

// Appends one run, loaded at a random address. No count passes largest.
void program_run(const struct program *program, struct random *random, uint64_t largest,
                 struct buffer *out);
