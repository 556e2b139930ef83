// summary.h: a sample profile's summary, and the hot and cold thresholds that it gives.
#pragma once
#include "model/sample/sample.h"

// A threshold is a count that was given outright, or else the least count within a cutoff.
struct sample_threshold {
	uint64_t cutoff, count;
	bool has_count;
};

// Replaces profile->summary. Contexts count as one function for each leaf, unless per_context.
void sample_summarize(struct sample_profile *profile, bool per_context, struct pool *pool);

uint64_t sample_threshold_of(const struct sample_summary *summary,
                             struct sample_threshold threshold);
