// memprof.h: what `show` prints of a heap profile.
#pragma once
#include "io/output.h"
#include "model/memprof/memprof.h"

// All of it, in LLVM's words: a listing for a raw file, and otherwise YAML that merge reads back.
void memprof_show(const struct memprof_file *file, struct output *out);

// The part of that which follows a raw file's summary.
void memprof_show_raw(const struct memprof_file *file, struct output *out);

struct memprof_top_options {
	uint64_t count;
	const char *function; // If not NULL, only contexts with a frame whose name holds this.
	bool demangles;
};

// The allocation contexts with the most bytes, with their call stacks.
void memprof_show_top(const struct memprof_profile *profile,
                      const struct memprof_top_options *options, struct output *out);
