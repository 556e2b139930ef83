// instr.h: the job that merges instrumentation profiles.
#pragma once
#include "merge/instr/instr.h"
#include "merge/sample/supplement.h"
#include "pipeline/job.h"
#include "pipeline/memprof/memprof.h"
#include "reader/correlate/correlate.h"
#include "reader/instr/instr.h"

// The strings must outlive the job, and may be NULL.
struct instr_job_options {
	const struct llvm_release *release; // NULL: the version that the inputs' compiler reads.
	const char *function, *no_function, *remapping_file;
	VECTOR(const char *) prefix_rules, subtracted; // Borrowed: "OLD=NEW", and paths.
	struct correlate_options correlation;
	uint64_t trace_capacity, longest_trace;
	bool text, sparse, keeps_vtable_names, previous_version;
	bool drops_wild_records;
	struct memprof_options memprof;
	struct supplement_options supplement;
	bool plain_path_only; // For the tests that hold the fast path equal to it.
};

#define INSTR_JOB_DEFAULTS \
	.trace_capacity = INSTR_DEFAULT_TRACES, .longest_trace = INSTR_DEFAULT_TRACE_LENGTH

// NULL with an error if a pattern, the remapping file or the binary is bad.
struct job *instr_job_new(const struct instr_job_options *options, const struct context *context,
                          struct error *err);

// The sum, once the job has finished. Changes to it reach the output.
struct instr_profile *instr_job_profile(struct job *job);
