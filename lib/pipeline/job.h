// job.h: one merge of one kind, from inputs to output.
// The stages (reader, merge, writer, report) do not know each other; a job joins them. Each kind
// has a constructor, and a struct that starts with struct job.
#pragma once
#include "io/output.h"
#include "pipeline/driver.h"

struct job {
	const struct job_type *type;
	const struct context *context;
};

struct job_type {
	struct merge_steps steps; // Their state is the job.
	// Ends the sum, and applies filters and transforms. No input may follow.
	bool (*finish)(struct job *job, struct error *err);
	// Puts the finished result into out. The caller commits it.
	bool (*write)(struct job *job, struct output *out, struct error *err);
	void (*free)(struct job *job);
};

// May be called several times before finish.
static inline bool job_add(struct job *job, struct merge_source *sources, size_t count,
                           struct merge_tally *tally, struct error *err)
{
	return merge_drive(job->context, &job->type->steps, job, sources, count, tally, err);
}

// Adds all sources and finishes, for a report on their sum. Any bad one is an error.
static inline bool job_sum(struct job *job, struct merge_source *sources, size_t count,
                           struct error *err)
{
	struct merge_tally tally = {.mode = FAIL_ON_ANY, .purpose = TALLY_FOR_REPORT};
	return job_add(job, sources, count, &tally, err) && job->type->finish(job, err);
}

// For CLEANUP on a pointer variable, which may be NULL.
static inline void job_release(struct job **job)
{
	if (*job)
		(*job)->type->free(*job);
}
