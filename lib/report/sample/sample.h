// sample.h: what show and overlap print about sample profiles. Profiles must be sorted, and have
// their summaries.
#pragma once
#include "format/sample/sample.h"
#include "io/output.h"
#include "model/sample/sample.h"

struct sample_show_options {
	const char *function; // If not NULL, the one to list.
	bool as_json, demangles;
	bool symbols, summary, hot_functions; // What follows the functions.
	uint64_t top_n;                       // If not 0, so many hot functions are listed.
};

// If it demangles, the profile's names are of no other use afterwards.
void sample_show(const struct sample_profile *profile, const struct sample_show_options *options,
                 struct pool *pool, struct output *out);

// There must be at least one.
void sample_show_sections(const sample_section_list *sections, struct output *out);

struct sample_overlap_options {
	const char *base_path, *test_path;
	struct sample_threshold hot;
	// A function gets a row of its own if its key holds this text, its similarity is below so
	// many millionths, or its largest count in the test reaches the value.
	const char *function;
	uint64_t similarity_cutoff, value_cutoff;
};

// The two must share their names, and be both hashed or both not.
void sample_overlap(const struct sample_profile *base, const struct sample_profile *test,
                    const struct sample_overlap_options *options, struct output *out);
