// instr_view.h: instrumentation profiles as a view. A function's weight is the sum of its counters.
#pragma once
#include "model/view.h"
#include "pipeline/instr.h"

// The sum of some files. A zeroed one is safe to free.
struct instr_total {
	struct instr_file file; // Its records are listed in file.profile.
	struct instr_loaded loaded;
	struct job *job;
};

// Any bad file is an error.
bool instr_total_load(struct instr_total *total, struct merge_source *sources, size_t count,
                      const struct context *context, struct error *err);
void instr_total_free(struct instr_total *total);

struct instr_view_options {
	// An IR profile may hold a second, context-sensitive set of records for the same functions.
	bool context_sensitive, both_sets;
	bool names_values; // Otherwise call targets and vtables have only their numbers.
};

bool instr_view_load(struct view *view, struct merge_source *sources, size_t count,
                     const struct instr_view_options *options, const struct context *context,
                     struct error *err);
