// dump.h: the dumps of a raw MemProf file, with call stacks still as addresses.
#pragma once
#include "base/error.h"
#include "format/memprof/memprof.h"
#include "model/memprof/file.h"

struct dump_stack {
	const uint8_t *addresses; // In the file: little-endian, innermost first.
	size_t length;
};

struct dump_block {
	uint64_t stack_id;
	uint32_t stack;
	struct memprof_stats *stats;
};

// A zeroed one is empty.
struct memprof_dump {
	const struct memprof_raw_version *version;
	VECTOR(struct dump_block)
	blocks; // One for each stack id, in the order of first appearance.
	VECTOR(struct dump_stack) stacks;
	struct table block_index, stack_index;
};

// The segments and the statistics go into file.
bool memprof_dump_read(struct span bytes, struct memprof_dump *dump, struct memprof_file *file,
                       struct error *err);
void memprof_dump_free(struct memprof_dump *dump);
