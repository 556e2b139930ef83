// internal.h: what the files of this folder share.
#pragma once
#include "base/cursor.h"
#include "format/memprof/memprof.h"
#include "reader/memprof/memprof.h"
#include <yaml.h>

// dump.c: the dumps of a raw MemProf file, with call stacks still as addresses.

struct dump_stack {
	const uint8_t *addresses; // In the file: little-endian, innermost first.
	size_t length;
};

struct dump_block {
	uint64_t stack_id;
	uint32_t stack;
	struct memprof_stats *stats;
};

// Where one dump of the file has its two large parts.
struct dump_parts {
	struct cursor blocks, stacks;
};

// A zeroed one is empty.
struct memprof_dump {
	const struct memprof_raw_version *version;
	VECTOR(struct dump_parts) parts;
	// One for each stack id, in the order of first appearance.
	VECTOR(struct dump_block) blocks;
	VECTOR(struct dump_stack) stacks;
	struct table stack_index;
	struct arena statistics;
	bool has_histograms;
};

// Reads the headers, and puts the segments into file.
bool memprof_dump_open(struct span bytes, struct memprof_dump *dump, struct memprof_file *file,
                       struct error *err);

// These two may run side by side.
bool memprof_dump_read_blocks(struct memprof_dump *dump, struct error *err);
bool memprof_dump_read_stacks(struct memprof_dump *dump, struct error *err);

// The last step: gives each block its stack.
bool memprof_dump_link(struct memprof_dump *dump, struct error *err);

void memprof_dump_free(struct memprof_dump *dump);

// yaml_input.c: reads one YAML document whose shape the caller knows, with a sticky error.
// The caller walks it: it enters a mapping or sequence, and takes keys or items until there are
// none, reading each one's value. After a failure there are no more of anything.

enum yaml_collection { COLLECTION_MAPPING, COLLECTION_SEQUENCE };

struct yaml_input {
	yaml_parser_t parser;
	yaml_event_t event;
	bool is_held;  // The event was only looked at, and is still to be taken.
	bool is_empty; // The collection just entered is a missing value.
	struct error *err;
};

void yaml_input_open(struct yaml_input *in, struct span text, struct error *err);

// Checks that no second document follows.
bool yaml_input_finish(struct yaml_input *in);
void yaml_input_close(void *input);

// what names the value in errors. A missing value is an empty collection.
void yaml_input_enter(struct yaml_input *in, enum yaml_collection sort, const char *what);
bool yaml_input_item(struct yaml_input *in);

// Spans last until the next call.
bool yaml_input_key(struct yaml_input *in, struct span *key);
struct span yaml_input_scalar(struct yaml_input *in, const char *what);

// The line of what was read last.
uint64_t yaml_input_line(const struct yaml_input *in);
