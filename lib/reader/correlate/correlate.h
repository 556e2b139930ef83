// correlate.h: completes raw profiles that hold only counters, from their binary.
#pragma once
#include "algo/table.h"
#include "base/arena.h"
#include "base/context.h"
#include "format/instr/instr.h"
#include "object/object.h"

// correlate.c: completes raw profiles that hold only counters, with the records in their binary.
// It lays the records out as the profile would have, so the rest of the reader, and its fast path
// for many runs of one binary, need not know of it. It reads local files only.

#define CORRELATE_DEFAULT_WARNINGS 5

enum correlate_source { CORRELATE_NONE, CORRELATE_DEBUG_INFO, CORRELATE_SECTIONS };

// The strings must outlive the correlator.
struct correlate_options {
	enum correlate_source source;
	// Of several binaries, each input takes the one with its build id. Without any, that id
	// finds the binary below the folders.
	const char *const *binaries, *const *folders;
	size_t num_binaries, num_folders;
	bool drops_bitmaps;     // As LLVM 22 and older do.
	uint64_t warning_limit; // For each binary; 0 for none.
};

// Threads share it.
struct correlator;

// NULL with an error if a named binary is bad.
struct correlator *correlator_new(const struct correlate_options *options, struct error *err);
void correlator_free(struct correlator *correlator);

// Points the module's records and names at the binary's, which last as long as the correlator.
// A failure sets the module's error.
bool correlator_complete(struct correlator *correlator, struct raw_module *module);

// Warns of the functions that the binaries describe badly. Call it after all reading.
void correlator_warn(const struct correlator *correlator, const struct context *context);

// probes.c: the function records that a binary holds in place of its raw profiles.

// A zeroed list is empty. It owns all that it points to.
struct probe_list {
	VECTOR(struct instr_probe) probes; // In the binary's order, repeats included.
	struct table offsets;              // One entry for each probe that is no repeat.
	enum object_format format;
	uint64_t counters_address, counters_size;
	VECTOR(const char *) skipped; // Why, for each probe that was left out.
	struct arena arena;
};

// Reads the probes of -profile-correlate=debug-info, with their places in the source.
bool probes_describe(struct probe_list *list, const char *path, struct error *err);

// program.c. Reads the name and hash of each function of any instrumented program, correlated
// or not.
bool probes_of_program(struct probe_list *list, const char *path, struct error *err);

// Warns of the first skipped probes, and counts the rest. A limit of 0 means all.
void probes_warn(const struct probe_list *list, const char *path, uint64_t limit,
                 const struct context *context);

void probes_free(struct probe_list *list);
