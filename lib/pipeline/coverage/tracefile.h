// tracefile.h: the job that sums tracefiles.
#pragma once
#include "merge/coverage/coverage.h"
#include "model/view.h"
#include "pipeline/job.h"

struct tracefile_job_options {
	struct source_rules rules;
	uint64_t dialect; // 0, 1 or 2.
	bool only_checks;
};

struct job *tracefile_job_new(const struct tracefile_job_options *options,
                              const struct context *context, struct error *err);

// Adds the files to a sum, which the caller then finishes. The result is the tally's verdict.
bool tracefiles_add(struct coverage_sum *sum, struct merge_source *files, size_t count,
                    struct merge_tally *tally, const struct context *context, struct error *err);

// The error for a report that needs functions with weights, which tracefiles do not give.
bool tracefiles_refuse_view(struct error *err);
