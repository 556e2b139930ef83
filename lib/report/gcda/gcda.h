// gcda.h: reports on .gcda files.
#pragma once
#include "io/output.h"
#include "model/gcda/gcda.h"

#define GCDA_DEFAULT_HOT_THRESHOLD 0.005

struct gcda_overlap_options {
	bool functions, objects; // Give a line to each.
	bool full_names, hot_only;
	double hot_threshold; // The share of the profile's sum that makes one counter hot.
};

// How alike the arc counters of two profiles are, in gcov-tool's words.
void gcda_overlap(const struct gcda_tree *first, const struct gcda_tree *second,
                  const struct gcda_overlap_options *options, struct buffer *out);

struct gcda_show_options {
	bool all_functions, counts;
	const char *function; // List those whose name, or "#IDENT" for want of one, holds this.
	uint64_t top_n;
};

void gcda_show(const struct gcda_tree *tree, const struct gcda_show_options *options,
               struct output *out);
