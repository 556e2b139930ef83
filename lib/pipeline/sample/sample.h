// sample.h: the job that merges sample profiles.
#pragma once
#include "merge/sample/transform.h"
#include "model/sample/summary.h"
#include "pipeline/job.h"
#include "pipeline/sample/load.h"
#include "writer/sample/sample.h"

enum sample_layout { LAYOUT_AS_IT_IS, LAYOUT_NESTED, LAYOUT_FLAT };

// Zeroed, it gives the plain sum. The strings must outlive the job.
struct sample_job_options {
	struct sample_read_options read;
	const char *remapping_file, *symbol_file, *function, *no_function; // Each may be NULL.
	bool drop_symbols;                                                 // Those of the inputs.
	struct sample_cold_options cold;
	struct sample_threshold cold_threshold;
	enum sample_layout layout;
	bool keep_bases;
	struct sample_write_options write;
};

// NULL with an error if the options are wrong.
struct job *sample_job_new(const struct sample_job_options *options, const struct context *context,
                           struct error *err);

// The sum, after the job's finish: sorted, and valid until the job is freed. It has no summary
// until sample_summarize gives it one.
struct sample_profile *sample_job_profile(struct job *job);
