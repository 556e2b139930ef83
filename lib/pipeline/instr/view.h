// view.h: instrumentation profiles as a view. A function's weight is the sum of its counters.
#pragma once
#include "model/view.h"
#include "pipeline/driver.h"

struct instr_view_options {
	// An IR profile may hold a second, context-sensitive set of records for the same functions.
	bool context_sensitive, both_sets;
	bool names_values; // Otherwise call targets and vtables have only their numbers.
};

bool instr_view_load(struct view *view, struct merge_source *sources, size_t count,
                     const struct instr_view_options *options, const struct context *context,
                     struct error *err);
