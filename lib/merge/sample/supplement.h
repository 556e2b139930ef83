// supplement.h: raises the functions that an instrumented run missed and sampling saw.
#pragma once
#include "base/context.h"
#include "model/instr/instr.h"
#include "model/sample/sample.h"

struct supplement_options {
	const char *path;  // Of the sample profile; NULL for no supplement.
	double zero_share; // With more zero counters than this, a function is marked, not scaled.
	uint64_t least_counters; // A smaller function is left to the inliner.
	uint64_t cold_count; // If not 0, it replaces the instrumentation profile's cold threshold.
};

// The profile must own its records, and the samples have their summary.
void sample_supplement(struct instr_profile *profile, const struct sample_profile *samples,
                       const struct supplement_options *options, const struct context *context);
