// overlap.h: how alike the arc counters of two profiles are, in gcov-tool's words.
#pragma once
#include "base/buffer.h"
#include "model/gcda/gcda.h"

#define GCDA_DEFAULT_HOT_THRESHOLD 0.005

struct gcda_overlap_options {
	bool functions, objects; // Give a line to each.
	bool full_names, hot_only;
	double hot_threshold; // The share of the profile's sum that makes one counter hot.
};

void gcda_overlap(const struct gcda_tree *first, const struct gcda_tree *second,
                  const struct gcda_overlap_options *options, struct buffer *out);
