// correlate.h: completes raw profiles that hold only counters, with the records in their binary.
// It lays the records out as the profile would have, so the rest of the reader, and its fast path
// for many runs of one binary, need not know of it. It reads local files only.
#pragma once
#include "base/context.h"
#include "format/instr/raw.h"

#define CORRELATE_DEFAULT_WARNINGS 5

enum correlate_source { CORRELATE_NONE, CORRELATE_DEBUG_INFO, CORRELATE_SECTIONS };

// The strings must outlive the correlator.
struct correlate_options {
	enum correlate_source source;
	const char *binary;         // The one for all inputs, or NULL.
	const char *const *folders; // Otherwise each input's build id finds its own below these.
	size_t num_folders;
	uint64_t warning_limit; // For each binary; 0 for none.
};

// Threads share it.
struct correlator;

// NULL with an error if the one binary is bad.
struct correlator *correlator_new(const struct correlate_options *options, struct error *err);
void correlator_free(struct correlator *correlator);

// Points the module's records and names at the binary's, which last as long as the correlator.
// A failure sets the module's error.
bool correlator_complete(struct correlator *correlator, struct raw_module *module);

// Warns of the functions that the binaries describe badly. Call it after all reading.
void correlator_warn(const struct correlator *correlator, const struct context *context);
