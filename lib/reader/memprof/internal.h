// internal.h: what the files of this folder share.
#pragma once
#include "base/cursor.h"
#include "base/error.h"
#include "base/span.h"
#include "format/memprof/memprof.h"
#include "model/memprof/file.h"
#include "model/memprof/memprof.h"

// data_access.c: reads the part of a MemProf section that says which globals were touched.

bool memprof_data_access_read(struct cursor *c, struct memprof_profile *profile);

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

// yaml.c: reads the YAML form of a heap profile.

bool memprof_yaml_read(struct span text, struct memprof_file *file, struct error *err);

// One attempt, with the quick scanner or with libyaml. The tests hold the two equal.
bool memprof_yaml_read_with(struct span text, bool quickly, struct memprof_file *file,
                            struct error *err);

// yaml_quick.c: the fast path of yaml_input, for the YAML that programs write: block and flow
// collections, comments, and scalars of printable ASCII on one line, without escapes.
// On anything else it gives up: then there are no more keys or items, and finishing fails.

#define YAML_QUICK_DEPTH 12

enum yaml_collection { COLLECTION_MAPPING, COLLECTION_SEQUENCE };

struct yaml_quick {
	const char *at, *end;
	const char *line;       // The start of the current one.
	const char *line_first; // Its first character that is no space, once that is reached.
	struct yaml_level {
		bool is_flow, is_sequence, has_entries;
		size_t column;
	} levels[YAML_QUICK_DEPTH];
	size_t depth;
	bool gave_up;
};

void yaml_quick_open(struct yaml_quick *q, struct span text);
bool yaml_quick_finish(struct yaml_quick *q);
void yaml_quick_enter(struct yaml_quick *q, enum yaml_collection sort);
bool yaml_quick_item(struct yaml_quick *q);
bool yaml_quick_key(struct yaml_quick *q, struct span *key);
struct span yaml_quick_scalar(struct yaml_quick *q);

// yaml_input.c: reads one YAML document whose shape the caller knows, with a sticky error.
// The caller walks it: it enters a mapping or sequence, and takes keys or items until there are
// none, reading each one's value. After a failure there are no more of anything.

// A zeroed one is safe to close.
struct yaml_input {
	struct yaml_quick quick;
	struct yaml_library *library; // NULL while the quick scanner reads.
	struct error *err;
};

// libyaml reads any style. The quick scanner, several times as fast, reads the usual ones and
// fails on the others without a useful error: then start again without it.
void yaml_input_open(struct yaml_input *in, struct span text, bool quickly, struct error *err);

// Checks that no second document follows.
bool yaml_input_finish(struct yaml_input *in);
void yaml_input_close(struct yaml_input *in);

// what names the value in errors. A missing value is an empty collection.
void yaml_input_enter(struct yaml_input *in, enum yaml_collection sort, const char *what);
bool yaml_input_item(struct yaml_input *in);

// Spans last until the next call.
bool yaml_input_key(struct yaml_input *in, struct span *key);
struct span yaml_input_scalar(struct yaml_input *in, const char *what);

// The line of what was read last.
uint64_t yaml_input_line(const struct yaml_input *in);
