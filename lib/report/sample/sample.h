// sample.h: what show and overlap print about sample profiles. Profiles must be sorted, and have
// their summaries.
#pragma once
#include "format/sample/sample.h"
#include "io/output.h"
#include "model/sample/summary.h"

// Every root; or, if only is not NULL, that one, which may be zeroed.
void sample_show_functions(const struct sample_profile *profile, struct sample_root *only,
                           struct pool *pool, struct output *out);
void sample_show_json(const struct sample_profile *profile, struct pool *pool, struct output *out);
void sample_show_symbols(const struct sample_profile *profile, struct output *out);
void sample_show_summary(const struct sample_summary *summary, struct output *out);

// The roots with a hot line. If most is not 0, it lists only that many.
void sample_show_hot(const struct sample_profile *profile, uint64_t most, struct output *out);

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
