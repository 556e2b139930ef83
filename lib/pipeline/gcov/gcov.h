// gcov.h: does what gcov does: reports on objects, into files in the current folder.
#pragma once
#include "base/context.h"
#include "io/output.h"
#include "report/gcov/gcov.h"

struct gcov_options {
	struct gcov_details details;
	bool json, intermediate, function_summaries, progress;
	bool no_output, to_standard_output, relative_only;
	bool long_names, preserves_paths, hashes_names;
	const char *object_place, *source_prefix; // May be NULL.
};

// Summaries go to out. Each error goes to the context, and makes the result false; the other
// objects are still reported.
bool gcov_run(const struct gcov_options *options, const word_list *operands,
              const struct context *context, struct output *out);
